"""All the maths, and all file and wire formats. Needs no Blender and no device."""
