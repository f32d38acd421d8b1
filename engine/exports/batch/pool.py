"""Jobs on all cores, each in a worker process.

`multiprocessing` cannot start a function of an installed extension, so workers are plain child
processes that speak lines of JSON. worker.py is their end.
"""

import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, Any, Final, cast

from ...errors import OutputError
from ...progress import Progress, no_progress

Plain = dict[str, Any]

# The workers fill the cores already, and one solve gains nothing from more threads.
ONE_THREAD: Final = {
    f"{library}_THREADS": "1"
    for library in ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}

_PROGRESS_EVERY_S: Final = 0.1
_TIDYING_S: Final = 5.0


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_in_workers(
    command: Sequence[str], jobs: Sequence[Plain], workers: int, progress: Progress = no_progress
) -> Generator[tuple[int, Plain | None], None, None]:
    """Each job's index and answer, as they finish. None if its worker died; the rest go on.

    Closing the generator, or an error out of `progress`, stops the workers.
    """
    pool = _Pool(command, jobs)
    try:
        for _ in range(min(workers, len(jobs))):
            threading.Thread(target=pool.keep_a_worker_busy, daemon=True).start()
        for _ in jobs:
            yield pool.next_answer(progress)
    finally:
        pool.stop()


class _Worker:
    def __init__(self, command: Sequence[str]) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW
        # Out of Ctrl-C's reach, so that a worker is stopped once, and by us.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | ONE_THREAD,
            start_new_session=True,
            creationflags=flags,
        )
        self._input = cast("IO[str]", self._process.stdin)
        self._output = cast("IO[str]", self._process.stdout)

    def answer_or_none(self, job: Plain, progress: Progress) -> Plain | None:
        with suppress(OSError, ValueError):
            print(json.dumps(job), file=self._input, flush=True)
            while not isinstance(said := json.loads(self._output.readline()), dict):
                progress(said)
            return said
        return None

    def ask_to_stop(self) -> None:
        with suppress(OSError):
            self._input.close()

    def end(self) -> None:
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_TIDYING_S)
        self._process.kill()
        self._process.wait()
        self._output.close()


class _Pool:
    def __init__(self, command: Sequence[str], jobs: Sequence[Plain]) -> None:
        self._command, self._waiting = command, enumerate(jobs)
        self._shares = [0.0] * len(jobs)
        self._answers: queue.SimpleQueue[tuple[int, Plain | None] | OSError] = queue.SimpleQueue()
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()

    def keep_a_worker_busy(self) -> None:
        worker = None
        while True:
            with self._lock:
                index, job = next(self._waiting, (-1, None))
                if job is None:
                    return
                if worker is None:
                    try:
                        self._workers.append(worker := _Worker(self._command))
                    except OSError as error:
                        self._answers.put(error)
                        return
            answer = worker.answer_or_none(job, partial(self._shares.__setitem__, index))
            self._shares[index] = 1.0
            self._answers.put((index, answer))
            if answer is None:
                worker = None

    def next_answer(self, progress: Progress) -> tuple[int, Plain | None]:
        while True:
            progress(sum(self._shares) / len(self._shares))
            with suppress(queue.Empty):
                answer = self._answers.get(timeout=_PROGRESS_EVERY_S)
                if isinstance(answer, OSError):
                    raise OutputError(
                        f"Cannot start a process for the batch: {answer.strerror}. "
                        "Export the takes one at a time."
                    )
                return answer

    def stop(self) -> None:
        with self._lock:
            self._waiting = enumerate(())
        for worker in self._workers:
            worker.ask_to_stop()
        for worker in self._workers:
            worker.end()
