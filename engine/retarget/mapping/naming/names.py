"""What a bone's name suggests. It is evidence only: the shape of the rig has the last word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Final

from . import vocabulary
from .vocabulary import Part

FINGER_PARTS: Final = (Part.THUMB, Part.INDEX, Part.MIDDLE, Part.RING, Part.PINKY)

_UPPER: Final = r"A-Z\u0410-\u042f"  # Latin and Cyrillic
_LOWER: Final = r"a-z\u0430-\u044f"
_WORD: Final = re.compile(
    rf"[{_UPPER}]+(?![{_LOWER}])|[{_UPPER}]?[{_LOWER}]+|[^\W\d_{_UPPER}{_LOWER}]+"
)
_ACCENTS: Final = re.compile("[\u0300-\u036f]")
_FIRST_UNSPACED_LETTER: Final = "\u2e80"  # Chinese, Japanese and Korean follow
_MIN_GLUED_LETTERS: Final = 3
_MAX_LETTERS: Final = 64
_PREFIX_SHARE: Final = 0.9
_MIN_BONES_WITH_PREFIX: Final = 6
_FORELEG: Final = {Part.THIGH: Part.UPPER_ARM, Part.SHIN: Part.FOREARM, Part.FOOT: Part.HAND}
_DIGITS: Final = frozenset({*FINGER_PARTS, Part.FINGER, Part.METACARPAL})


@dataclass(frozen=True)
class NameHint:
    parts: frozenset[Part]  # it may be any of these
    side: int  # 1 left, -1 right, 0 unsaid
    is_helper: bool
    is_tip: bool
    is_extra: bool
    words: tuple[str, ...]  # without the side, so that a pair has the same


def read_names(names: Sequence[str]) -> list[NameHint]:
    """A word that nearly every bone has, such as the character's own name, says nothing."""
    split = [_words(name) for name in names]
    counts = Counter(word for words in split for word in set(words))
    too_common = max(_MIN_BONES_WITH_PREFIX, _PREFIX_SHARE * len(names))
    return [_hint([word for word in words if counts[word] < too_common]) for words in split]


def _hint(words: list[str]) -> NameHint:
    left, right = (_listed(vocabulary.LEFT_WORDS), _listed(vocabulary.RIGHT_WORDS))
    side = int(not left.isdisjoint(words)) - int(not right.isdisjoint(words))
    words = [word for word in words if word not in left and word not in right]
    parts = _parts(words)
    if "front" in words:
        parts = frozenset(_FORELEG.get(part, part) for part in parts)
    if {Part.HIPS, Part.THIGH} <= parts:
        parts -= {Part.HIPS if side else Part.THIGH}
    return NameHint(
        parts=parts,
        side=side,
        # Character Creator calls its only neck bones twist bones.
        is_helper=Part.NECK not in parts and not _listed(vocabulary.HELPER_WORDS).isdisjoint(words),
        is_tip=not _listed(vocabulary.TIP_WORDS).isdisjoint(words),
        is_extra=not _listed(vocabulary.EXTRA_WORDS).isdisjoint(words),
        words=tuple(words),
    )


def _parts(words: list[str]) -> frozenset[Part]:
    """Two words together ("upper arm") say more than each, and later words more than earlier."""
    table = _parts_by_word()
    joined = [table[a + b] for a, b in pairwise(words) if a + b in table]
    single = [table[word] for word in words if word in table]
    digits = frozenset().union(*joined, *single) & _DIGITS
    last = (joined or single or [frozenset()])[-1]
    is_of_hand = all(parts <= _DIGITS | {Part.HAND} for parts in single)
    return digits if digits and is_of_hand else last - _DIGITS


def _words(name: str) -> list[str]:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.rpartition(":")[2]))
    plain = unicodedata.normalize("NFC", plain).replace("ß", "ss")
    return [
        part for word in _WORD.findall(plain[-_MAX_LETTERS:]) for part in _unglued(word.lower())
    ]


def _unglued(word: str) -> list[str]:
    """Split "leftforearm" or "左足首" into known words, the longest first."""
    known = _known_words()
    if word in known:
        return [word]
    is_unspaced = word[0] >= _FIRST_UNSPACED_LETTER
    for size in range(len(word) - 1, 0, -1):
        first, rest = word[:size], word[size:]
        if first in known and (is_unspaced or size >= _MIN_GLUED_LETTERS or first in "lr"):
            others = _unglued(rest)
            if is_unspaced or all(
                other in known and (len(other) >= _MIN_GLUED_LETTERS or other in "lr")
                for other in others
            ):
                return [first, *others]
    return _unglued(word[1:]) if is_unspaced and len(word) > 1 else [word]


@cache
def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def _parts_by_word() -> dict[str, frozenset[Part]]:
    table: dict[str, frozenset[Part]] = {}
    for part, words in vocabulary.PART_WORDS.items():
        for word in words.split():
            table[word] = table.get(word, frozenset()) | {part}
    return table


@cache
def _known_words() -> frozenset[str]:
    lists = (
        vocabulary.LEFT_WORDS,
        vocabulary.RIGHT_WORDS,
        vocabulary.TIP_WORDS,
        vocabulary.HELPER_WORDS,
        vocabulary.EXTRA_WORDS,
    )
    return frozenset(_parts_by_word()).union(*map(_listed, lists))
