"""Packets laid out and read offset by offset, with nothing of the product's own codecs."""

import struct

import numpy as np

# Axis: bone numbers, and a Neuron skeleton in centimetres with the hips 95 high.
AXIS_LEFT_ARM, AXIS_LEFT_FOREARM, AXIS_LEFT_THUMB2 = 37, 38, 41


def axis_rows():
    """(59, 6): position, then rotation, of an actor in a T-pose."""
    rows = np.zeros((59, 6))
    rows[0, 1] = 95
    rows[[1, 4], 0] = -9, 9
    rows[[2, 3, 5, 6], 1] = -42
    rows[7:13, 1] = 14, 10, 10, 10, 11, 9
    for first, outward in ((13, -1), (36, 1)):
        rows[first : first + 23, 0] = 3 * outward
        rows[first + 1 : first + 4, 0] = np.array([13, 27, 26]) * outward
        rows[first, 1] = 5
        rows[first + np.array([4, 7, 11, 15, 19]), 2] = 3, 2, 0.7, -0.7, -2
    return rows


def without_displacement(rows):
    return np.concatenate([rows[0, :3], rows[:, 3:].ravel()])


def axis_frame(values, actor=0, name=b"Char00", index=0, old=False):
    values = np.ravel(values)
    displacement, reference = len(values) >= 354, len(values) in (186, 360)
    header = bytearray(64)
    header[0:2], header[62:64] = b"\xff\xdd", b"\xff\xee"
    if old:
        header[2:6] = bytes([2, 0, 0, 1])
        struct.pack_into("<4I32s", header, 6, len(values), displacement, reference, actor, name)
    else:
        header[2:6] = bytes([0, 0, 1, 1])
        struct.pack_into("<HBBI", header, 6, len(values), displacement, reference, actor)
        struct.pack_into("<32sI", header, 14, name, index)
    return bytes(header) + struct.pack(f"<{len(values)}f", *values)


def axis_text(values, actor=0, name=b"Char00"):
    numbers = " ".join(f"{value:.3f}" for value in np.ravel(values))
    return b"%d %s %s ||\r\n" % (actor, name, numbers.encode())


BREKEL_BYTES = 12371


def brekel_packet(slot=0, unit=1.0, time=0.0, start=0x02):
    """One person, 2 m from the sensor and 0.5 m to screen right, left arm raised by 60 degrees."""
    packet = bytearray(BREKEL_BYTES)
    packet[:3] = bytes([start, 0x50, 0x30])

    def put(offset, form, *values):
        struct.pack_into(f"<{form}", packet, 3 + offset, *values)

    put(0, "2i", 6, 70)
    put(8 + 4 * slot, "i", 1)
    put(56 + 4 * slot, "f", time)
    put(176 + 4 * slot, "i", 1)  # clipped at the top
    put(224 + 8 * slot, "2f", 0.25, -0.5)
    put(296 + 4 * slot, "i", 3)
    put(320 + 4 * slot, "i", 4)
    put(368 + 4 * slot, "f", 1)
    put(12152 + 4 * slot, "i", 1)
    put(12296 + 4 * slot, "f", 0.5)  # mouth open
    offsets = {
        0: (0.5, 0.9, -2),
        1: (0, 0.25, 0),
        2: (0, 0.18, 0),
        3: (0, 0.01, 0),
        4: (0, 0.06, 0),
    }
    for leg, arm, fingers, x in ((6, 14, 30, 1), (10, 22, 50, -1)):
        offsets |= {leg: (0.08 * x, 0, 0), leg + 1: (0, -0.4, 0), leg + 2: (0, -0.43, 0)}
        offsets |= {leg + 3: (0, 0, 0.1), arm: (0.02 * x, 0, 0)}
        offsets |= {arm + link: (0.2 * x, 0, 0) for link in (1, 2, 3)}
        offsets |= {fingers + link: (0.03 * x, 0, 0) for link in range(20)}
        offsets |= {fingers + 4 * n: (0.09 * x, 0, 0.04 - 0.02 * n) for n in range(5)}
    for joint, offset in offsets.items():
        put(392 + 4 * (70 * slot + joint), "f", 0.5 if joint == 16 else 1)
        put(2072 + 12 * (70 * slot + joint), "3f", *np.multiply(offset, unit))
    put(7112 + 12 * (70 * slot + 15), "3f", 0, 0, 60)
    return bytes(packet)


def brekel_field(packet, offset, form):
    return struct.unpack_from(f"<{form}", packet, 3 + offset)


def _padded(text):
    return text.encode() + b"\0" * (4 - len(text.encode()) % 4)


def osc_message(address, types="", *values):
    parts = [
        _padded(value) if kind == "s" else struct.pack(f">{kind}", value)
        for kind, value in zip(types, values, strict=True)
    ]
    return _padded(address) + _padded(f",{types}") + b"".join(parts)


def osc_bundle(*elements):
    sized = (struct.pack(">i", len(element)) + element for element in elements)
    return b"#bundle\0" + bytes(7) + b"\1" + b"".join(sized)


def read_osc(data):
    """Each message as (address, types, values)."""
    if data.startswith(b"#bundle\0" + bytes(7) + b"\1"):
        messages, at = [], 16
        while at < len(data):
            (size,) = struct.unpack_from(">i", data, at)
            messages += read_osc(data[at + 4 : at + 4 + size])
            at += 4 + size
        return messages
    address, data = _text_and_rest(data)
    types, data = _text_and_rest(data)
    values = []
    for kind in types[1:]:
        if kind == "s":
            value, data = _text_and_rest(data)
        elif kind in "TF":
            value = kind == "T"
        else:
            (value,), data = struct.unpack(f">{kind}", data[:4]), data[4:]
        values.append(value)
    assert not data
    return [(address, types[1:], values)]


def _text_and_rest(data):
    end = data.index(0)
    return data[:end].decode(), data[end + 4 - end % 4 :]


def vmc_pose(address, name, position, xyzw=(0, 0, 0, 1)):
    return osc_message(f"/VMC/Ext/{address}", "sfffffff", name, *position, *xyzw)


def vmc_bones(**xyzw):
    """A model with no UpperChest, shoulders, toes or fingers. Its right is +X."""
    offsets = {"Hips": (0, 0.9, 0), "Spine": (0, 0.1, 0), "Chest": (0, 0.15, 0)}
    offsets |= {"Neck": (0, 0.2, 0), "Head": (0, 0.08, 0)}
    for side, x in (("Left", -1), ("Right", 1)):
        offsets |= {f"{side}UpperLeg": (0.08 * x, -0.04, 0), f"{side}UpperArm": (0.15 * x, 0.15, 0)}
        offsets |= {side + name: (0, -0.39, 0) for name in ("LowerLeg", "Foot")}
        offsets |= {side + name: (0.24 * x, 0, 0) for name in ("LowerArm", "Hand")}
    return [
        vmc_pose("Bone/Pos", name, offset, xyzw.get(name, (0, 0, 0, 1)))
        for name, offset in offsets.items()
    ]
