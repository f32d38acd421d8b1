"""Drawing off screen, and reading the pixels back."""

from functools import cache

import numpy as np
import pytest


@cache
def _why_not():
    import gpu

    if not hasattr(gpu, "init"):
        return "this Blender cannot draw without a window; 5.3 can"
    try:
        gpu.init()
    except (RuntimeError, SystemError) as error:
        return f"there is no graphics driver: {error}"
    return ""


def need_gpu():
    if reason := _why_not():
        pytest.skip(reason)


def pixels_of(draw, size, projection=None, view=None):
    """(height, width, 3) from the top down, drawn on black. With no matrices, units are pixels."""
    import gpu
    from mathutils import Matrix

    width, height = size
    flat = [[2 / width, 0, 0, -1], [0, 2 / height, 0, -1], [0, 0, 1, 0], [0, 0, 0, 1]]
    screen = gpu.types.GPUOffScreen(width, height)
    with screen.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        target = gpu.state.active_framebuffer_get()
        gpu.state.depth_mask_set(True)
        target.clear(color=(0, 0, 0, 1), depth=1.0)
        gpu.matrix.load_matrix(Matrix((np.eye(4) if view is None else view).tolist()))
        gpu.matrix.load_projection_matrix(Matrix(flat if projection is None else projection))
        draw()
        read = target.read_color(0, 0, width, height, 4, 0, "UBYTE")
    screen.free()
    read.dimensions = width * height * 4
    return np.array(read, np.uint8).reshape(height, width, 4)[::-1, :, :3].astype(int)
