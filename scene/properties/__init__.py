"""What a .blend file stores: `scene.livebody` and `object.livebody`."""
