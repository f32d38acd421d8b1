"""JSON as people edit it: with comments, stray or missing commas, and any kind of quotes."""

import json
import re
from contextlib import suppress
from typing import Any, Final

MAX_NESTING: Final = 32

GAP: Final = r"(?:[\s,;`]+|(?://|\#)[^\n]*|/\*.*?(?:\*/|\Z))*+"
# Its \t is no tab. A name such as L:\u8155 is no path.
TYPED_WINDOWS_PATH: Final = re.compile(r"\b[A-Za-z]:\\(?!\\|u[0-9A-Fa-f]{4})")

_TOKEN: Final = re.compile(
    GAP
    + r"""(?:(?P<mark>[][{}:])
        | "(?P<double>(?:[^"\\\n]|\\.)*+)"
        | '(?P<single>(?:[^'\\\n]|\\.)*+)'
        | [\u201c\u201d\u201e](?P<curly>[^"\u201c\u201d\n]*+)["\u201c\u201d]
        | (?P<word>[-+.\w\u2212]+)(?P<comma>,\d+(?=\s*[,}\n]))?)?""",
    re.DOTALL | re.VERBOSE,
)
_MORE_STRUCTURE: Final = re.compile(r"[]}]")
_WORDS: Final = {"true": True, "false": False, "null": None, "none": None}


class JsonError(ValueError):
    """What is wrong, in words for the user."""

    def __init__(self, cause: str, place: int) -> None:
        super().__init__(cause)
        self.place = place


class CutOffError(JsonError):
    """The text ends within a value."""


def value_at(text: str, place: int) -> tuple[Any, int]:
    """The value that begins at or after `place`, and the place after it."""
    return _value(text, _token(text, place), 0)


def is_only_gap(text: str, place: int) -> bool:
    token = _token(text, place)
    return token.lastgroup is None and token.end() == len(text)


def _token(text: str, place: int) -> re.Match[str]:
    token = _TOKEN.match(text, place)
    assert token is not None  # the pattern matches the empty text
    return token


def _value(text: str, token: re.Match[str], depth: int) -> tuple[Any, int]:
    if token["mark"] in ("[", "{"):
        if depth == MAX_NESTING:
            raise JsonError(f"it is nested deeper than the limit of {MAX_NESTING}", token.end())
        return (_list if token["mark"] == "[" else _object)(text, token.end(), depth + 1)
    if token["word"]:
        return _word(text, token), token.end("word")
    return _string(text, token), token.end()


def _list(text: str, place: int, depth: int) -> tuple[list[Any], int]:
    values = []
    while (token := _token(text, place))["mark"] != "]":
        value, place = _value(text, token, depth)
        values.append(value)
    return values, token.end()


def _object(text: str, place: int, depth: int) -> tuple[dict[str, Any], int]:
    values: dict[str, Any] = {}
    while (token := _token(text, place))["mark"] != "}":
        name = token["word"] or _string(text, token)
        if (colon := _token(text, token.end()))["mark"] != ":":
            raise _fault(f"a colon is missing after {name!r:.40}", text, token.end())
        first = _token(text, colon.end())
        if first["comma"] and first["word"].lstrip("-").isdecimal():  # "height": 1,68
            value, place = float(f"{first['word']}.{first['comma'][1:]}"), first.end()
        else:
            value, place = _value(text, first, depth)
        if name in values and values[name] != value:
            raise _fault(f"{name!r:.40} is given twice", text, token.end())
        values[name] = value
    return values, token.end()


def _word(text: str, token: re.Match[str]) -> Any:
    word = token["word"].replace("\N{MINUS SIGN}", "-").lower()
    if word in _WORDS:
        return _WORDS[word]
    for number in (int, float):
        with suppress(ValueError):
            return number(word)
    raise _fault(f"{token['word']!r:.40} lacks its quotes", text, token.end())


def _string(text: str, token: re.Match[str]) -> str:
    if token.lastgroup not in ("double", "single", "curly"):
        place = token.end() - len(token["mark"] or "")
        raise _fault(f"{text[place : place + 1]!r} is out of place", text, place)
    content = token[token.lastgroup]
    if "\\" in content and not TYPED_WINDOWS_PATH.match(content):
        with suppress(ValueError):
            return json.loads('"{}"'.format(content.replace("\\'", "'")), strict=False)
    return content


def _fault(cause: str, text: str, place: int) -> JsonError:
    if _MORE_STRUCTURE.search(text, place):
        return JsonError(cause, place)
    return CutOffError("it is cut off", place)
