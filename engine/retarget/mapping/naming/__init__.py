"""What names and stored roles say about bones."""
