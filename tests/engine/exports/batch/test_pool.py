import sys

import pytest

from livebody.engine.errors import CancelledError, OutputError
from livebody.engine.exports.batch.pool import run_in_workers

WORKER = """
import os, pathlib, threading, time
from livebody.engine.exports.batch.worker import serve_jobs
threading.Thread(target=threading.Event().wait).start()  # like bpy, it would never shut down
serve_jobs(lambda job, progress: exec(job["do"], globals() | locals(), job) or job)
"""
COMMAND = [sys.executable, "-c", WORKER]


def test_a_worker_that_dies_or_fails_costs_only_its_own_job():
    jobs = [{"do": code} for code in ("os._exit(9)", "print('chatter')", "1 / 0", "pass")]
    assert dict(run_in_workers(COMMAND, jobs, 1)) == {0: None, 1: jobs[1], 2: None, 3: jobs[3]}


def test_workers_run_side_by_side_with_one_maths_thread_each(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    meet = (
        "pathlib.Path(folder, str(os.getpid())).touch()\n"
        "while len(os.listdir(folder)) < 2: time.sleep(0.01)\n"
        "threads = os.environ['OPENBLAS_NUM_THREADS']"
    )
    answers = dict(run_in_workers(COMMAND, [{"do": meet, "folder": str(tmp_path)}] * 2, 2))
    assert [answer["threads"] for answer in answers.values()] == ["1", "1"]


def test_progress_comes_from_within_a_job_and_cancelling_lets_it_tidy_up(tmp_path):
    endless = "try:\n progress(0.5)\n while True: time.sleep(0.01)\nfinally: os.mkdir(mark)"
    jobs = [{"do": endless, "mark": str(tmp_path / name)} for name in ("begun", "waiting")]

    def cancel_at_a_quarter(share):
        if share == 0.25:
            raise CancelledError

    with pytest.raises(CancelledError):
        list(run_in_workers(COMMAND, jobs, 1, cancel_at_a_quarter))
    assert [path.name for path in tmp_path.iterdir()] == ["begun"]


def test_a_python_that_cannot_start_is_named(tmp_path):
    with pytest.raises(OutputError, match="one at a time"):
        list(run_in_workers([str(tmp_path / "python")], [{}, {}], 2))
