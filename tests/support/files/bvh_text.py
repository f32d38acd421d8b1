"""A small BVH file of a whole figure, written apart from the product's own writer."""

import numpy as np


def _limb(side, sign, *joints):
    return [(side + name, (sign * x, y, z)) for name, (x, y, z) in joints]


def _chain(joints, branches=""):
    """Each joint within the one before."""
    opened = "".join(
        f"JOINT {name}\n{{\nOFFSET {x:.2f} {y:.2f} {z:.2f}\n"
        "CHANNELS 3 Zrotation Xrotation Yrotation\n"
        for name, (x, y, z) in joints
    )
    return opened + (branches or "End Site\n{\nOFFSET 0.00 0.00 8.00\n}\n") + "}\n" * len(joints)


def figure_hierarchy(extra=""):
    """19 joints with 60 channels, in centimetres. `extra` hangs from the hips."""
    arm = (("Arm", (18, 15, 0)), ("ForeArm", (28, 0, 0)), ("Hand", (25, 0, 0)))
    leg = (("UpLeg", (9, -5, 0)), ("Leg", (0, -42, 0)), ("Foot", (0, -41, 0)))
    arms, legs = (
        _chain(_limb("Left", 1, *limb)) + _chain(_limb("Right", -1, *limb))
        for limb in (arm, (*leg, ("ToeBase", (0, -6, 12))))
    )
    head = _chain([("Neck", (0, 20, 0)), ("Head", (0, 10, 0))])
    trunk = _chain([("Spine", (0, 10, 0)), ("Spine2", (0, 20, 0))], head + arms)
    return (
        "HIERARCHY\nROOT Hips\n{\nOFFSET 0.00 0.00 0.00\n"
        "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
        f"{trunk}{legs}{extra}}}\n"
    )


def figure_values(frames):
    values = 20 * np.sin(np.arange(frames)[:, None] / 9 + np.arange(60))
    values[:, 1] = 95
    return values.round(3)


def figure_bvh(frames=12, frame_time="0.0333333", values=None, extra=""):
    values = figure_values(frames) if values is None else values
    rows = "".join(" ".join(f"{value:.3f}" for value in row) + "\n" for row in values.tolist())
    return f"{figure_hierarchy(extra)}MOTION\nFrames: {frames}\nFrame Time: {frame_time}\n{rows}"
