"""Recognising poses and short movements, whatever the performer's size, place and facing."""
