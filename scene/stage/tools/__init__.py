"""Things that follow a character. Each is added and removed without touching the rig."""
