"""The scene's swarm."""

from typing import Any, Final

import bpy
from bpy.types import Context, Object, PropertyGroup, Scene

from ...engine.swarm.settings import SwarmSettings
from .declared import read_settings, with_settings

_SOLID_TYPES: Final = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


def _restyle(settings: Any, _context: Context) -> None:
    from ..swarm.objects import restyle_swarm

    restyle_swarm(settings.id_data)


def _can_fly(settings: Any, model: Object) -> bool:
    from ..swarm.objects import swarm_objects

    has_shape = model.type in _SOLID_TYPES or model.instance_collection is not None
    return has_shape and model not in swarm_objects(settings.id_data)


@with_settings(SwarmSettings, _restyle)
class LivebodySwarm(PropertyGroup):
    model: bpy.props.PointerProperty(
        type=Object,
        name="Object",
        description="What flies, front towards -Y. If empty, a bee",
        poll=_can_fly,
        update=_restyle,
    )


def swarm_settings(scene: Scene) -> SwarmSettings:
    return read_settings(scene.livebody.swarm, SwarmSettings)


SCENE_GROUPS = {"swarm": LivebodySwarm}
