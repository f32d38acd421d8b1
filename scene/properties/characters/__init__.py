"""What is stored of the cast, and with each armature."""
