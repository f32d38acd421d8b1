"""A worker's end of the pipes: jobs come in, and shares done and answers go out."""

import _thread
import json
import os
import queue
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn

from ...progress import Progress
from .pool import Plain


def serve_jobs(do: Callable[[Plain, Progress], Plain]) -> NoReturn:
    """When the input closes, even by the parent's death, a job is interrupted and tidies up."""
    # Both pipes move off the standard streams. Blender prints, and on Windows a DLL that looks at
    # standard input while loading waits for a read that is pending there.
    lines, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell job ignores it
    jobs: queue.SimpleQueue[str] = queue.SimpleQueue()

    def say(message: object) -> None:
        print(json.dumps(message), file=answers, flush=True)

    try:
        with suppress(KeyboardInterrupt, BrokenPipeError):
            threading.Thread(target=_listen, args=(lines, jobs), daemon=True).start()
            for line in iter(jobs.get, ""):
                say(do(json.loads(line), say))
    except Exception:  # noqa: BLE001 - shown, and the parent reports the job as failed
        traceback.print_exc()
    finally:
        os._exit(0)  # the bpy module can hang while Python shuts down, and the batch with it


def _listen(lines: IO[str], jobs: "queue.SimpleQueue[str]") -> None:
    for line in lines:
        jobs.put(line)
    _thread.interrupt_main()
    jobs.put("")
