"""The stages of the live solver, which know only the past."""
