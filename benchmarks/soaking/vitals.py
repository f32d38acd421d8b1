"""Counting everything that a long session could leak. It reads Linux's /proc."""

import ctypes
import gc
import os
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from types import FunctionType

import bpy
from measure import report

_PROCESS = Path("/proc/self")
_LAST_WORDS_S = 5.0
_MEMORY_GROWTH = 1.03
_OBJECT_GROWTH = 1.01


@dataclass(frozen=True)
class Vitals:
    megabytes: float
    python_objects: int
    threads: int
    handles: int
    children: int
    data_blocks: int
    callbacks: int  # handlers, timers, draw callbacks, menu entries and shortcuts

    def __str__(self) -> str:
        return ", ".join(f"{getattr(self, name):.7g} {_words(name)}" for name in _NAMES)


_NAMES = [field.name for field in fields(Vitals)]


def can_read_vitals() -> bool:
    return (_PROCESS / "statm").exists()


def read_vitals() -> Vitals:
    _let_jobs_end()
    callbacks = _callbacks()
    gc.collect()
    with suppress(AttributeError):  # glibc keeps freed pages, which are no leak
        ctypes.CDLL(None).malloc_trim(0)
    # Pages that files back are left out: the system drops idle ones, which would hide a leak.
    _, resident, of_files, *_ = map(int, (_PROCESS / "statm").read_text().split())
    collections = (getattr(bpy.data, name) for name in dir(bpy.data))
    return Vitals(
        megabytes=round((resident - of_files) * os.sysconf("SC_PAGE_SIZE") / 1e6, 1),
        python_objects=sys.getallocatedblocks(),
        threads=len(list((_PROCESS / "task").iterdir())),
        handles=len(list((_PROCESS / "fd").iterdir())),
        children=_children(),
        data_blocks=sum(
            len(c) for c in collections if isinstance(c, bpy.types.bpy_prop_collection)
        ),
        callbacks=callbacks,
    )


def report_flat(what: str, last: Vitals, first: Vitals) -> None:
    """Memory may grow by a few per cent, as caches fill. No count may grow at all."""
    report(f"{what}, memory", last.megabytes, first.megabytes, "MB", at_most=_MEMORY_GROWTH)
    objects = last.python_objects, first.python_objects
    report(f"{what}, Python objects", *objects, "blocks", at_most=_OBJECT_GROWTH)
    counts = {name: (getattr(last, name), getattr(first, name)) for name in _NAMES[2:]}
    grown = {_words(name): now - then for name, (now, then) in counts.items() if now > then}
    held = sum(then for _, then in counts.values())
    kinds = ", ".join(grown or map(_words, counts))
    report(f"{what}, {kinds}", held + sum(grown.values()), held, "in all", at_most=1)


def _words(name: str) -> str:
    return name.replace("_", " ")


def _let_jobs_end() -> None:
    """A cancelled job ends when it next reports progress."""
    for thread in threading.enumerate():
        if thread.name.startswith("livebody job"):
            thread.join(_LAST_WORDS_S)


def _children() -> int:
    count = 0
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            count += f"\nPPid:\t{os.getpid()}\n" in status.read_text(errors="replace")
    return count


def _callbacks() -> int:
    events = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    count = sum(len(each) for each in events if isinstance(each, list))
    if keys := bpy.context.window_manager.keyconfigs.addon:
        count += sum(len(keymap.keymap_items) for keymap in keys.keymaps)
    # Blender lists neither timers nor draw callbacks. Of the latter, it keeps the call's arguments.
    viewport = bpy.types.SpaceView3D
    for each in gc.get_objects():
        if type(each) is FunctionType:
            count += bpy.app.timers.is_registered(each)
            count += max(len(getattr(each, "_draw_funcs", ())) - 1, 0)  # all but the menu's own
        elif type(each) is tuple:
            count += len(each) == 5 and each[0] is viewport and callable(each[1])
    return count
