"""Which encoding a text file has."""

import codecs
import locale
import re
from typing import Final

_BYTE_ORDER_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WIDE: Final = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_SAMPLE_BYTES: Final = 4096
_ASCII: Final = re.compile(r"[\t-~]")
_JAPANESE: Final = re.compile("[\u3041-\u30fc]{2}|[左右]")  # kana, or left and right


def encoding_of(beginning: bytes) -> str:
    """The name of a codec, which leaves a byte order mark in the text."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if beginning.startswith(mark):
            return encoding
    sample = beginning[:_SAMPLE_BYTES].rstrip(b"\0")
    if sample.count(0) > len(sample) / 4:
        return max((*_WIDE, "utf-8"), key=lambda encoding: _ascii_share(sample, encoding))
    if _decoded_or_none(beginning, "utf-8") is not None:
        return "utf-8"
    if _JAPANESE.search(_decoded_or_none(beginning, "cp932") or ""):
        return "cp932"  # its second bytes include braces and backslashes, so a wrong guess breaks
    own = locale.getencoding()  # on Windows, what Notepad and Excel call ANSI
    return own if _decoded_or_none(beginning, own) is not None else "cp1252"


def _ascii_share(sample: bytes, encoding: str) -> float:
    text = sample.decode(encoding, errors="replace")
    return len(_ASCII.findall(text)) / len(text)


def _decoded_or_none(beginning: bytes, encoding: str) -> str | None:
    """The last character may be incomplete."""
    try:
        return codecs.getincrementaldecoder(encoding)().decode(beginning)
    except (UnicodeError, LookupError):
        return None
