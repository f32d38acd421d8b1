"""Many jobs on all cores.

`multiprocessing` cannot start a function of an installed extension, so workers are plain child
processes. Each reads a job as a line of JSON, and answers with one.
"""

import json
import os
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import IO, Any, NoReturn, cast

Plain = dict[str, Any]


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_in_workers(
    command: Sequence[str], jobs: Sequence[Plain], workers: int
) -> Iterator[tuple[int, Plain | None]]:
    """Each job's index and answer, as they finish. None if its worker died; the rest go on."""
    own = threading.local()
    started: list[subprocess.Popen[str]] = []

    def ask(job: Plain) -> Plain | None:
        if getattr(own, "worker", None) is None:
            own.worker = _start(command)
            started.append(own.worker)
        with suppress(OSError, ValueError):
            print(json.dumps(job), file=own.worker.stdin, flush=True)
            return json.loads(own.worker.stdout.readline())
        own.worker = None
        return None

    pool = ThreadPoolExecutor(workers)
    try:
        indices = {pool.submit(ask, job): index for index, job in enumerate(jobs)}
        for future in as_completed(indices):
            yield indices[future], future.result()
    finally:
        pool.shutdown(cancel_futures=True)
        for worker in started:
            with suppress(OSError):
                cast("IO[str]", worker.stdin).close()
            cast("IO[str]", worker.stdout).close()
            worker.wait()


def serve_jobs(do: Callable[[Plain], Plain]) -> NoReturn:
    """A worker's life, which ends when its input closes."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Blender's chatter is no answer
    try:
        with suppress(KeyboardInterrupt, BrokenPipeError):
            for line in sys.stdin:
                print(json.dumps(do(json.loads(line))), file=answers, flush=True)
    except Exception:  # noqa: BLE001 - shown, and the parent reports the job as failed
        traceback.print_exc()
    os._exit(0)  # the bpy module can hang while Python shuts down, and the batch with it


def _start(command: Sequence[str]) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # the workers fill the cores already
    )
