"""Livebody: markerless motion capture for Blender with a Kinect v2."""

__version__ = "0.1.0"


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
