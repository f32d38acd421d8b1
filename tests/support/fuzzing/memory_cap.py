"""Running Python in a child process whose memory the system really limits."""

import os
import subprocess
import sys

import pytest

_PROLOGUE = """
import resource
resource.setrlimit(resource.RLIMIT_AS, ({0} << 20, {0} << 20))
resource.setrlimit(resource.RLIMIT_CPU, ({1}, {1}))
"""


def run_capped(code, *arguments, megabytes=600, processor_seconds=30):
    """What `code` printed. Fails the test if it ends badly, as it does past either cap."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on a process's address space")
    child = subprocess.run(
        [sys.executable, "-c", _PROLOGUE.format(megabytes, processor_seconds) + code, *arguments],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert child.returncode == 0, f"exit code {child.returncode}\n{child.stderr[-3000:]}"
    return child.stdout
