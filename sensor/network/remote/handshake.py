"""The records that open a livebody:// connection, before the feed begins.

The sensor sends HELLO with its version and a challenge. The receiver answers PROOF, made from
the pairing code, or from no code. The sensor says WELCOME, or REFUSAL and hangs up.
"""

from typing import Final

from ....engine.takes.format.records import Record, pack_record

VERSION: Final = "1"
HELLO, PROOF, WELCOME, REFUSAL = b"HELO", b"PAIR", b"WELC", b"DENY"
HEARTBEAT_SECONDS: Final = 1.0  # each end speaks this often, so that silence means a lost link
MAX_HANDSHAKE_BYTES: Final = 1024


def pack_step(kind: bytes, payload: bytes = b"") -> bytes:
    return pack_record(Record(kind, VERSION, 0.0, payload))
