"""Privacy switches and the Kinect's microphone, as the Windows registry has them."""

import importlib
from collections.abc import Callable
from typing import Any, Final

_WINDOWS: Final = r"SOFTWARE\Microsoft\Windows\CurrentVersion"
_CONSENT: Final = rf"{_WINDOWS}\CapabilityAccessManager\ConsentStore"
_MICROPHONES: Final = rf"{_WINDOWS}\MMDevices\Audio\Capture"
_MACHINE, _USER = "HKEY_LOCAL_MACHINE", "HKEY_CURRENT_USER"
_ACTIVE: Final = 1  # a DeviceState


def is_denied(capability: str) -> bool:
    """Whether privacy settings keep desktop programs from the "microphone" or the "webcam"."""
    return any(
        _values(hive, rf"{_CONSENT}\{capability}{branch}").get("Value") == "Deny"
        for hive in (_MACHINE, _USER)
        for branch in ("", r"\NonPackaged")
    )


def is_microphone_disabled() -> bool | None:
    """Windows keeps an entry for each port that the Kinect has used; one active one is enough."""
    states = [
        _values(_MACHINE, rf"{_MICROPHONES}\{device}").get("DeviceState", 0)
        for device in _entries(_MACHINE, _MICROPHONES, "EnumKey")
        if "Xbox NUI Sensor" in str(_values(_MACHINE, rf"{_MICROPHONES}\{device}\Properties"))
    ]
    return _ACTIVE not in states if states else None


def _values(hive: str, path: str) -> dict[str, Any]:
    return {name: value for name, value, _ in _entries(hive, path, "EnumValue")}


def _entries(hive: str, path: str, lister: str) -> list[Any]:
    """A key's sub-keys or values; none if it is absent or closed to us."""
    winreg, found = importlib.import_module("winreg"), list[Any]()
    entry_at: Callable[[Any, int], Any] = getattr(winreg, lister)
    try:
        with winreg.OpenKey(getattr(winreg, hive), path) as key:
            while True:
                found.append(entry_at(key, len(found)))
    except OSError:  # which is also how the end of the list is told
        return found
