"""Audio through real PortAudio, from a PulseAudio sink that has no hardware behind it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from livebody.engine.takes.reader import read_take
from livebody.engine.takes.soundtrack import soundtrack_or_none

pytestmark = pytest.mark.real_time

FRAME_S = 1 / 30


@pytest.fixture
def virtual_sound(tmp_path):
    """An environment whose default input hears the sink "room"; "speakers" is a second sink."""
    if not shutil.which("pulseaudio") or not shutil.which("pacat"):
        pytest.skip("needs PulseAudio as a virtual sound device")
    socket = tmp_path / "pulse"
    (tmp_path / ".asoundrc").write_text("pcm.!default { type pulse }\n")
    environment = os.environ | {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path / "run")}
    environment |= {"PULSE_SERVER": f"unix:{socket}", "PULSE_SOURCE": "room.monitor"}
    environment |= {"PULSE_SINK": "speakers"}
    (tmp_path / "run").mkdir(mode=0o700)
    modules = [
        f"module-null-sink sink_name={name} rate=48000 norewinds=1" for name in ("room", "speakers")
    ]
    modules.append(f"module-native-protocol-unix auth-anonymous=1 socket={socket}")
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={each}" for each in modules)]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        while not socket.exists():
            assert server.poll() is None
            time.sleep(0.05)
        yield environment
        server.terminate()


def record_clicks(environment, **audio):
    script = Path(__file__).with_name("record_clicks.py")
    command = [sys.executable, script, json.dumps(audio)]
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=60, check=False
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_sound_is_in_step_with_the_take_within_a_frame(virtual_sound):
    result = record_clicks(virtual_sound, channels="stereo", volume=0.5)
    rate, samples = wavfile.read(soundtrack_or_none(read_take(Path(result["take"]))))
    loud = np.flatnonzero(np.abs(samples[:, 0]) > 2000)
    onsets_s = loud[np.diff(loud, prepend=-rate) > rate / 10] / rate
    assert (rate, samples.shape[1]) == (48000, 2)
    # On a busy machine a click can break in two, so each is paired with the nearest one heard.
    assert len(onsets_s) >= 4
    assert np.median(np.abs(onsets_s[:, None] - result["clicks_s"]).min(axis=1)) < FRAME_S
    assert samples.max() / 32767 == pytest.approx(0.25, abs=0.03)
    assert result["highest_level"] == pytest.approx(0.25, abs=0.05)
    assert result["loudest_on_speakers"] == 0


def test_pass_through_reaches_the_speakers(virtual_sound):
    assert record_clicks(virtual_sound, pass_through=True)["loudest_on_speakers"] > 0.4
