"""What is shown while live: capture, tracking, performers and the large signs."""
