"""Giving every control its role: the trunk, the limbs with their twist bones, and the fingers."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Final

import numpy as np

from ....arrays import Floats, Ints
from ....body.names import BODY_JOINT_COUNT
from ....body.skeleton import JOINT_COUNT, joints
from ....maths import quaternions
from ....maths.vectors import dot, length, unit_or_zero
from ..settings import BoneSettings, SpineSettings
from .controls import AT_ALL, MOSTLY, Controls
from .figure import HIPS, SPINE
from .linkage import IkChain
from .loose_flesh import find_loose_flesh
from .roles import LIMB_COUNT, SEGMENT_ENDS, SEGMENTS, Role, blend_along

_NECK: Final = joints("Spine2", "Neck", "Head")
_SINGLE: Final = joints("Shoulder", "Hand", "Foot", "ToeBase")
_FOREARMS: Final = joints("ForeArm")
_FINGERS: Final = np.arange(BODY_JOINT_COUNT, JOINT_COUNT).reshape(-1, 3)
# With fewer than three bones, each points about as the part of the finger that it stands for.
_SHORT_FINGER_PLACES: Final = {1: [0.6], 2: [0.0, 1.5]}
_MOST_FINGER_BONES: Final = 8
_BIAS_STRENGTH: Final = 3.0
_BENT_BY_ANOTHER: Final = 0.2
_TWIST_NAME: Final = re.compile(r"twist|roll|捩", re.IGNORECASE)
_SAME_AXIS: Final = 1e-4
_ON_THE_AXIS: Final = 0.15  # of the segment's length, as are the next two
_NEAR_THE_START: Final = 0.15
_NEAR_THE_END: Final = 0.95


class Casting:
    """`roles` by node. Those in `unkeyed` are the parts of an IK chain that Blender poses."""

    def __init__(
        self, controls: Controls, spine: SpineSettings, bones: Mapping[int, BoneSettings]
    ) -> None:
        self.controls, self.figure, self._bones = controls, controls.figure, bones
        self.roles: dict[int, Role] = {}
        self.unkeyed: set[int] = set()
        self.ik_chains: list[IkChain] = []
        self.hinges = np.zeros((LIMB_COUNT, 3))  # in the T-pose; zero for a limb that bends any way
        self.body = self._cast_hips() if self.figure.has(HIPS) else None
        self._cast_trunk(np.append(HIPS, SPINE), spine.bias)
        self._cast_trunk(_NECK, spine.neck_bias)
        for joint in _SINGLE.tolist():
            if self.figure.has(joint):
                self._cast(Role(int(self.figure.bones[joint]), joint, {joint: 1.0}))
        for limb in range(LIMB_COUNT):
            self._cast_limb(limb)
        for finger in _FINGERS:
            self._cast_finger(finger)
        self.ik_chains += [
            chain
            for chain in controls.linkage.ik_chains
            if chain not in self.ik_chains and self._is_on_the_body(chain)
        ]
        targets = [chain.target for chain in self.ik_chains]
        self.loose_flesh = find_loose_flesh(controls, self.roles, targets)
        self.roles |= self.loose_flesh

    def match_rotation(self, control: int, target: int, bone: int) -> None:
        """Turn `control` so that an IK target has the axes that a cast bone is to have."""
        if control not in self.roles and self.controls.is_posable(control):
            self.roles[control] = replace(self.roles[bone], shown_by=target)

    def _cast(self, role: Role) -> None:
        for node in self.controls.turners(role.bone, role.joint, self.roles):
            self.roles[node] = role

    def _is_on_the_body(self, chain: IkChain) -> bool:
        return any(node in self.roles for node in chain.bones)

    def _cast_hips(self) -> int | None:
        hips = Role(int(self.figure.bones[HIPS]), HIPS, {HIPS: 1.0})
        body, pelvis = self.controls.body(), self.controls.pelvis()
        if body is None:
            return None
        self.roles[body] = hips
        if pelvis is not None:
            self.roles[body] = replace(hips, blend=blend_along(SPINE, 0.5))
            self.roles[pelvis] = hips
        elif self.controls.linkage.turns[hips.bone, body] < MOSTLY:
            self._cast(hips)
        return body

    def _chain(self, wanted: Ints) -> list[int]:
        """The bones of some joints in a row, and the bones between them."""
        mapped = self.figure.mapped(wanted)
        links = ([*self.figure.between(a, b), b] for a, b in pairwise(mapped))
        return mapped[:1] + [bone for link in links for bone in link]

    def _cast_trunk(self, sources: Ints, bias: float) -> None:
        """Share the bend from the first of `sources` to the last among the bones that can."""
        linkage, thighs = self.controls.linkage, self.figure.mapped(joints("UpLeg"))
        found: list[tuple[int, list[int]]] = []
        for bone in self._chain(sources[1:])[::-1]:
            later = [node for _, nodes in found for node in nodes]
            carries_legs = self.controls.is_posable(bone) and linkage.shifts[thighs, bone].any()
            if not carries_legs and not (linkage.turns[bone, later] > _BENT_BY_ANOTHER).any():
                joint = int(self.figure.carriers[bone])
                if nodes := self.controls.turners(bone, joint, [*self.roles, *later]):
                    found.insert(0, (bone, nodes))
        weights = np.array([self._bones.get(bone, BoneSettings()).weight for bone, _ in found])
        weights = weights * np.exp(_BIAS_STRENGTH * bias * np.linspace(0, 1, len(found)))
        places = np.cumsum(weights) / (weights.sum() or 1) * (len(sources) - 1)
        for (bone, nodes), place in zip(found, places.tolist(), strict=True):
            role = Role(bone, int(self.figure.carriers[bone]), blend_along(sources, place))
            self.roles |= dict.fromkeys(nodes, role)

    def _cast_finger(self, finger: Ints) -> None:
        chain, rig = self._chain(finger), self.figure.rig
        while chain and len(chain) < _MOST_FINGER_BONES:
            further = np.flatnonzero((rig.parents == chain[-1]) & (rig.skin > 0))
            if len(further) != 1 or further[0] in self.figure.bones:
                break
            chain.append(int(further[0]))
        if len(chain) > 1 and rig.skin[chain[-1]] < AT_ALL * rig.skin[chain[-2]]:
            chain.pop()  # a marker for the tip
        places = _SHORT_FINGER_PLACES.get(len(chain), np.linspace(0, 2, len(chain)).tolist())
        for bone, place in zip(chain, places, strict=True):
            self._cast(Role(bone, int(self.figure.carriers[bone]), blend_along(finger, place)))

    def _cast_limb(self, limb: int) -> None:
        upper = int(self.figure.bones[SEGMENTS[limb]])
        linkage = self.controls.linkage
        chains = [
            chain
            for chain in linkage.ik_chains
            if upper >= 0 and len(chain.bones) > 1 and self._bends(chain, upper)
        ]
        for chain in chains:
            self.hinges[limb] += quaternions.rotate(self.figure.turns[upper], chain.hinge)
        lower = int(self.figure.bones[SEGMENTS[limb + LIMB_COUNT]])
        if not chains and min(upper, lower) >= 0:
            hinge = linkage.nodes.hinges[lower]
            self.hinges[limb] = quaternions.rotate(self.figure.turns[upper], hinge)
        roles = [
            role
            for segment in (limb, limb + LIMB_COUNT)
            if self.figure.has(int(SEGMENTS[segment]))
            for role in self._segment_roles(segment)
        ]
        for role in roles:
            self._cast(role)
        end = int(SEGMENT_ENDS[limb + LIMB_COUNT])
        roles += [Role(bone, end, {end: 1.0}) for bone in self.figure.mapped(np.array([end]))]
        by_bone = {role.bone: role for role in roles if role.bone in self.figure.bones}
        for node in {node for chain in chains for node in chain.bones} - set(self.roles):
            if self.figure.carriers[node] < 0 or not self.controls.is_posable(node):
                self.roles[node] = by_bone[
                    self.controls.nearest_bone(linkage.nodes.heads[node], list(by_bone))
                ]
                if not self.controls.is_posable(node):
                    self.unkeyed.add(node)
        self.ik_chains += [chain for chain in chains if chain not in self.ik_chains]

    def _bends(self, chain: IkChain, bone: int) -> bool:
        """False for the IK chain of a limb that is switched to FK."""
        return bool(self.controls.linkage.turns[bone, chain.bones[0]] > AT_ALL)

    def _segment_roles(self, segment: int) -> list[Role]:
        """The main bone of an upper or lower limb segment first, then its twist bones."""
        figure, joint = self.figure, int(SEGMENTS[segment])
        main, end = int(figure.bones[joint]), int(figure.bones[SEGMENT_ENDS[segment]])
        is_lower = segment >= LIMB_COUNT
        axis = unit_or_zero(figure.segments(SEGMENT_ENDS[segment]))
        inside = figure.between(main, end) if end >= 0 else []
        beside = self._beside(main, end, inside, is_lower) if end >= 0 else {}

        def role(bone: int, share: float, about: Floats) -> Role:
            twists = dict.fromkeys((segment, segment + LIMB_COUNT)[: 1 + is_lower], share)
            if length(about - axis) > _SAME_AXIS:
                return Role(bone, joint, {JOINT_COUNT + segment: 1.0}, twists, about)
            return Role(bone, joint, {joint: 1.0}, twists | {segment: share - 1}, axis)

        # Turning about the line to the next joint, an offset twist bone leaves that joint in place.
        driven = [bone for bone in inside if self.controls.is_posable(bone)]
        towards_end = unit_or_zero(figure.heads[end] - figure.heads[driven])
        axes = quaternions.rotate(figure.turns[main], towards_end)
        twist_roles = [role(bone, (n + 1) / len(driven), axes[n]) for n, bone in enumerate(driven)]
        twist_roles += [
            role(bone, share, axis)
            for bone, share in beside.items()
            if self.controls.is_posable(bone) and self.controls.nodes.is_free[bone]
        ]
        is_hinged = self.hinges[segment % LIMB_COUNT].any()
        if (inside or beside or is_hinged) if is_lower else (driven and not is_hinged):
            return [role(main, 0.0, axis), *twist_roles]
        if joint in _FOREARMS:
            return [role(main, 1.0, axis)]
        whole = Role(main, joint, {joint: 1.0})
        return [whole, *(twist for twist in twist_roles if twist.bone not in driven)]

    def _beside(self, main: int, end: int, inside: list[int], is_lower: bool) -> dict[int, float]:
        """The twist bones that branch off a segment, each with its share of the twist."""
        figure, rig = self.figure, self.figure.rig
        span = figure.heads[end] - figure.heads[main]
        size = float(dot(span, span)) or 1.0
        shares: dict[int, float] = {}
        for bone in np.flatnonzero((figure.carriers == figure.carriers[main]) & rig.deforms):
            offset = figure.heads[bone] - figure.heads[main]
            along = float(dot(offset, span)) / size
            is_named = bool(_TWIST_NAME.search(rig.names[bone]))
            hangs_here = rig.parents[bone] in (main, *inside, *shares)
            if bone not in (main, *inside) and hangs_here:
                on_axis = length(offset - along * span) < _ON_THE_AXIS * np.sqrt(size)
                is_midway = _NEAR_THE_START < along < _NEAR_THE_END and rig.skin[bone] > 0
                if on_axis and (is_named or is_midway):
                    shares[int(bone)] = min(max(along, 0.0), 1.0)
        furthest = max(shares.values(), default=0.0)
        if not is_lower:
            return shares
        if furthest < _NEAR_THE_START:
            return {bone: (n + 1) / len(shares) for n, bone in enumerate(shares)}
        return {bone: share / furthest for bone, share in shares.items()}
