"""The Stage panel and its parts."""
