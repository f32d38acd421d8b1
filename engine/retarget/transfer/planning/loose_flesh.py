"""Skinned bones that nothing would move, such as the face of a control rig that was exported."""

from collections.abc import Mapping, Sequence
from typing import Final

import numpy as np

from ....body.skeleton import INDEX
from ....maths.vectors import cross, length, unit_or_zero
from ...mapping.search.repair import anatomies
from .controls import AT_ALL, Controls
from .figure import Figure
from .roles import Role

_NECK, _HEAD = INDEX["Neck"], INDEX["Head"]
_WITHIN_THE_NECK: Final = 0.25  # of its length
_FURTHEST: Final = 0.3  # of the figure's size: anything further from the body is scenery


def find_loose_flesh(
    controls: Controls, roles: Mapping[int, Role], ik_targets: Sequence[int]
) -> dict[int, Role]:
    """The top bone of each loose part, with the role of the bone that it sits on."""
    figure, linkage = controls.figure, controls.linkage
    count, driven = len(figure.heads), [*roles, *ik_targets]
    follows = np.abs(linkage.shifts) + np.abs(linkage.turns) > AT_ALL
    is_loose = ~(follows[:, driven].any(axis=1) | follows[driven].any(axis=0))[:count]
    is_loose &= (figure.rig.skin > 0) & (linkage.nodes.is_free & linkage.nodes.can_move)[:count]
    if not is_loose.any():
        return {}
    on_the_body = anatomies(figure.rig)[-1].parents
    by_bone = {role.bone: role for role in reversed(list(roles.values()))}
    head = by_bone.get(int(figure.bones[_HEAD]))
    found: dict[int, Role] = {}
    for bone in np.flatnonzero(is_loose).tolist():
        above = int(on_the_body[bone])
        gap = length(figure.heads[bone] - figure.heads[above])
        while above >= 0 and above not in by_bone:
            above = int(on_the_body[above])
        is_carried_already = follows[bone, list(found)].any()
        if above >= 0 and gap < _FURTHEST * controls.size and not is_carried_already:
            found[bone] = by_bone[above]
            if head and found[bone].joint == _NECK and _is_off_the_neck(figure, bone):
                found[bone] = head
    return found


def _is_off_the_neck(figure: Figure, bone: int) -> bool:
    """Jaw and lips are often nearer to the neck's bone than to the head's, but are not in it."""
    base, top = figure.heads[figure.bones[[_NECK, _HEAD]]]
    off_line = length(cross(figure.heads[bone] - base, unit_or_zero(top - base)))
    return bool(off_line > _WITHIN_THE_NECK * length(top - base))
