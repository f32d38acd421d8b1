"""Writing motion into actions."""
