"""The maths of the stage tools: colliders, held props and a steady camera."""
