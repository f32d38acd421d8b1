"""What the user sees: panels, lists and viewport overlays."""
