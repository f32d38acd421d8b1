"""Ways to damage an input, for `support.fuzzing.fuzzer`. Each takes a Random and bytes."""

import json
import re
import struct

_NUMBER = re.compile(rb"(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?")
_WORD = re.compile(rb"[A-Za-z_][\w.]*")
_NAN, _INFINITY = float("nan"), float("inf")
_ODD_PACKED = [
    *(struct.pack(f"{end}{kind}", value) for end in "<>" for kind in "fd"
      for value in (_NAN, _INFINITY, -_INFINITY, 3e38, -1e-40, 1e9, 0)),
    *(struct.pack(f"{end}i", value) for end in "<>" for value in (-1, 2**31 - 1, -(2**31), 65536)),
    b"\0", b"\xff", b"\x80", b"\xff\xff",
]  # fmt: skip
_ODD_NUMBERS = [
    *b"0 -0 1 -1 2 7 90 180 1e-320 1e-30 1e-7 1e4 9e8 -9e8 1e19 1e38 1e300 1e999 nan inf".split(),
    *b"NaN -Infinity 1,5 1.2.3 1_0 0x10 1e 4294967296 12:30:05 #REF! true null".split(),
    b"", b"9" * 400, b"9" * 5000, "²".encode(), "٣".encode(),
]  # fmt: skip
_ODD_TEXT = [
    *(bytes([code]) for code in b"\"',;\t |\n\r{}[]:#\\/-.\0\x1a\x0b\x0c\x1c\x85\xff"),
    *(text.encode() for text in ("\ufeff", "\u2028", "\xa0", "İ", "\u017f", "走", "//", "/*")),
    b"\\ud800", b"\\u0000", b"\xff\xfe",
]  # fmt: skip
_ODD_VALUES = [
    None, True, False, 0, -1, 2, 0.0, 1e-300, 1e-5, 9e5, 1e300, 10**400, _NAN, _INFINITY,
    "", " ", "x", "1", "\0", "\ud800", "a\nb", "../x", "{|}", "x" * 5000,
    [], [[]], [0, 0, 0], [0, 0, 0, 0], [1e300] * 4, [None], ["a"], {}, {"": {}},
]  # fmt: skip


def _span(random, size):
    start = random.randint(0, size)
    return start, min(start + int(2 ** random.uniform(0, 9)), size)


def flip_bit(random, data):
    changed = bytearray(data or b"\0")
    changed[random.randrange(len(changed))] ^= 1 << random.randrange(8)
    return bytes(changed)


def cut_off(random, data):
    return data[: random.randint(0, len(data))]


def drop_span(random, data):
    start, end = _span(random, len(data))
    return data[:start] + data[end:]


def repeat_span(random, data):
    start, end = _span(random, len(data))
    return data[:start] + data[start:end] * random.choice((2, 2, 5, 200)) + data[end:]


def overwrite_with_packed_number(random, data):
    start, packed = random.randint(0, len(data)), random.choice(_ODD_PACKED)
    return data[:start] + packed + data[start + len(packed) :]


def insert_odd_text(random, data):
    start = random.randint(0, len(data))
    return data[:start] + random.choice(_ODD_TEXT) + data[start:]


def replace_number(random, data):
    """Often the first of a line, which is a time, a count or a root's position."""
    found = list(_NUMBER.finditer(data))
    leading = [each for each in found if data[each.start() - 1 : each.start()] in b"\n:"]
    if not found:
        return data
    chosen = random.choice(random.choice((found, leading or found)))
    return data[: chosen.start()] + random.choice(_ODD_NUMBERS) + data[chosen.end() :]


def change_many_numbers(random, data):
    """Scale or flatten a column, or all numbers, in a run of lines. The syntax stays sound."""
    lines = data.split(b"\n")
    start, end = random.choice(((0, len(lines)), _span(random, len(lines))))
    first, width = random.choice((0, random.randrange(100))), random.choice((1, 3, 12, 10**6))
    factor = random.choice((0, 0, -1, 1e-9, 1e-3, 0.4, 2.5, 100, 1e3, 1e6))
    shift = random.choice((0, 0, 0, 1, 1e3, 1e8))

    def changed(line):
        columns = iter(range(-first, len(line)))
        return _NUMBER.sub(
            lambda n: (
                b"%.9g" % (float(n[0]) * factor + shift) if 0 <= next(columns) < width else n[0]
            ),
            line,
        )

    return b"\n".join([*lines[:start], *map(changed, lines[start:end]), *lines[end:]])


def swap_word(random, data):
    words = _WORD.findall(data) or [b"x"]
    old, new = random.choice(words), random.choice((random.choice(words), b"", b"x"))
    return data.replace(old, new, random.choice((1, -1)))


def move_lines(random, data):
    lines = data.split(b"\n")
    start, end = _span(random, len(lines))
    end = random.choice((start + 1, end))
    moved = lines[start:end] * random.choice((0, 1, 1, 3))
    if random.random() < 0.7:
        del lines[start:end]
    place = random.randint(0, len(lines))
    return b"\n".join(lines[:place] + moved + lines[place:])


def change_json_value(random, data):
    """Replace, remove or repeat one value at any depth. The syntax stays sound."""
    try:
        holder = [json.loads(data)]
        parent, key = holder, 0
        while isinstance(child := parent[key], dict | list) and child and random.random() < 0.9:
            keys = list(child) if isinstance(child, dict) else range(len(child))
            parent, key = child, random.choice(keys)
        way = random.random()
        if way < 0.2 and parent is not holder:
            del parent[key]
        elif way < 0.3 and isinstance(parent, list):
            parent.append(parent[key])
        elif way < 0.5 and isinstance(parent[key], float):
            parent[key] *= random.choice((0, -1, 0.5, 2, 1e3))
        else:
            parent[key] = random.choice(_ODD_VALUES)
        return json.dumps(holder[0]).encode()
    except (ValueError, RecursionError):
        return data


_ANY = (flip_bit, cut_off, drop_span, repeat_span)
BINARY_MUTATIONS = (*_ANY, flip_bit, *[overwrite_with_packed_number] * 3)
TEXT_MUTATIONS = (
    *_ANY,
    *[insert_odd_text, replace_number, change_many_numbers, swap_word, move_lines] * 2,
)
JSON_MUTATIONS = (*_ANY, insert_odd_text, replace_number, swap_word, *[change_json_value] * 10)
