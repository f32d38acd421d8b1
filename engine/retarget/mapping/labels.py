"""What the joints are called where users read them."""

from typing import Final

from ...body.names import SIDES

_LABELS: Final = {
    "Spine": "Lower Spine",
    "Spine1": "Middle Spine",
    "Spine2": "Chest",
    "Shoulder": "Clavicle",
    "Arm": "Upper Arm",
    "ForeArm": "Forearm",
    "UpLeg": "Thigh",
    "Leg": "Shin",
    "ToeBase": "Toes",
}


def side_of(joint: str) -> str:
    """One of SIDES, or empty for the trunk."""
    return next((side for side in SIDES if joint.startswith(side)), "")


def part_label(joint: str) -> str:
    """Without the side: "Upper Arm", "Index 2"."""
    kind = joint.removeprefix(side_of(joint))
    if kind.startswith("Hand") and kind[-1].isdigit():
        return f"{kind.removeprefix('Hand')[:-1]} {kind[-1]}"
    return _LABELS.get(kind, kind)


def joint_label(joint: str) -> str:
    return f"{side_of(joint)} {part_label(joint)}".strip()
