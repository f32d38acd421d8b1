"""What is stored of takes, and of how they are baked and exported."""
