"""The livebody command."""
