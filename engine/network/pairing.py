"""The code that a remote sensor asks for. It never crosses the network: a proof of it does."""

import hashlib
import hmac
import secrets
from pathlib import Path
from typing import Final

from ..errors import InputError
from ..files import read_text, replacing
from ..user_folder import user_folder
from .address import is_loopback
from .settings import OutputSettings

_LETTERS: Final = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"  # none that is misread as another
_GROUPS, _GROUP_LETTERS = 3, 4  # 60 bits: too many to try out against an overheard proof
_MAX_FILE_BYTES: Final = 256


def needs_pairing(output: OutputSettings) -> bool:
    return output.pairing or not is_loopback(output.host)


def pairing_code() -> str:
    """This computer's code. It lasts, so that a paired Blender finds back after a restart."""
    try:
        code = read_text(_code_file(), _MAX_FILE_BYTES).strip()
    except InputError:
        return renew_pairing_code()
    return code if len(_bare(code)) >= _GROUPS * _GROUP_LETTERS else renew_pairing_code()


def renew_pairing_code() -> str:
    code = "-".join(
        "".join(secrets.choice(_LETTERS) for _ in range(_GROUP_LETTERS)) for _ in range(_GROUPS)
    )
    with replacing(_code_file()) as draft:
        draft.chmod(0o600)
        draft.write_text(f"{code}\n", encoding="ascii")
    return code


def new_challenge() -> bytes:
    return secrets.token_bytes(hashlib.sha256().digest_size)


def proof_of(code: str, challenge: bytes) -> bytes:
    return hmac.digest(_bare(code).encode(), challenge, "sha256")


def is_proof_of(code: str, challenge: bytes, proof: bytes) -> bool:
    return hmac.compare_digest(proof_of(code, challenge), proof)


def _bare(code: str) -> str:
    """Letter case, dashes and spaces are the typist's choice."""
    return "".join(filter(str.isalnum, code)).upper()


def _code_file() -> Path:
    return user_folder() / "pairing-code.txt"
