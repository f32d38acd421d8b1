import bpy
import pytest

import livebody
from livebody.engine.tracking.settings import BodyMode, FloorSettings, TrackingSettings
from livebody.scene.properties.capture import tracking_settings
from livebody.scene.properties.declared import write_settings


def handler_count():
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    return sum(len(each) for each in lists if isinstance(each, list))


def own_properties(struct, seen):
    for member in struct.properties:
        if member.is_runtime:
            yield struct.identifier, member
            group = getattr(member, "fixed_type", None)
            if isinstance(group, bpy.types.PropertyGroup) and group.identifier not in seen:
                seen.add(group.identifier)
                yield from own_properties(group, seen)


def test_disabling_leaves_nothing_behind(empty_blend):
    handlers = handler_count()
    for _ in range(3):
        livebody.register()
        livebody.unregister()
    assert handler_count() == handlers
    assert not [name for name in dir(bpy.types) if name.startswith("LIVEBODY_")]
    assert not hasattr(bpy.context.scene, "livebody")


def test_every_operator_and_shown_property_has_a_tooltip(addon):
    operators = [getattr(bpy.ops.livebody, name).get_rna_type() for name in dir(bpy.ops.livebody)]
    groups = [
        each.bl_rna.properties["livebody"].fixed_type
        for each in (bpy.types.Scene, bpy.types.Object)
    ]
    seen = set()
    silent = [
        each.identifier
        for each in operators
        if "undocumented" in (each.description or "undocumented")
    ]
    silent += [
        f"{owner}.{member.identifier}"
        for struct in operators + groups
        for owner, member in own_properties(struct, seen)
        if not (member.description or member.is_hidden)
        and member.type not in {"POINTER", "COLLECTION"}
        and member.identifier != "name"
    ]
    assert len(seen) > 10
    assert silent == []


@pytest.mark.parametrize(
    "settings",
    [
        TrackingSettings(),
        TrackingSettings(BodyMode.SITTING, floor=FloorSettings(position=(1, 2, 0.3))),
    ],
)
def test_settings_come_back_from_a_saved_blend(addon, tmp_path, settings):
    write_settings(bpy.context.scene.livebody.tracking, settings)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert tracking_settings(bpy.context.scene) == settings
