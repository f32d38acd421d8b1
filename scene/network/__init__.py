"""The network inside Blender: outputs, record triggers and props."""
