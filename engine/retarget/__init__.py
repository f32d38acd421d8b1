"""From poses of the unified skeleton to the bones of any rig."""
