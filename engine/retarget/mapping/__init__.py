"""Finding which bones of a rig play which joints."""
