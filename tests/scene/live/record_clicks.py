"""Records a take while clicks sound in the room. PortAudio finds its devices once a process."""

import json
import os
import subprocess
import sys
import threading
import time

import bpy
import numpy as np

import livebody
from livebody.scene.live.audio import input_level_or_none
from livebody.scene.live.session import notices, start_session, stop_session, tick_session

RATE = 48000
RAW = ["--raw", "--format=float32le", "--channels=1", f"--rate={RATE}", "--latency-msec=5"]


def listen(sink, heard):
    """A witness apart from the product: the host time and the peak of each 5 ms."""
    ear = subprocess.Popen(["parec", f"--device={sink}.monitor", *RAW], stdout=subprocess.PIPE)

    def read():
        while data := ear.stdout.read(4 * RATE // 200):
            heard.append((time.perf_counter(), float(np.frombuffer(data, np.float32).max())))

    threading.Thread(target=read, daemon=True).start()


def tick_until(condition):
    levels = []
    while not condition():
        tick_session()
        assert not notices, notices
        levels.append(input_level_or_none(session) or 0)
        time.sleep(0.01)
    return max(levels, default=0)


sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))  # bpy can hang at exit
livebody.register()
scene = bpy.context.scene
scene.livebody.source.kind, scene.livebody.audio.enabled = "simulator", True
for name, value in json.loads(sys.argv[1]).items():
    setattr(scene.livebody.audio, name, value)
room, speakers = [], []
listen("room", room)
listen("speakers", speakers)
session = start_session(scene)
tick_until(lambda: len(room) > 100 and len(speakers) > 100 and session.capture.newest)
session.recording.begin(scene, delay_s=0)
recorder = session.capture.recorder

sound = np.zeros((24, RATE // 10), np.float32)
sound[[3, 5, 9, 12, 18], :960] = 0.5  # unevenly, so that no shift can line them up again
player = subprocess.Popen(["pacat", "--device=room", *RAW], stdin=subprocess.PIPE)
threading.Thread(target=player.communicate, args=(sound.tobytes(),)).start()
highest_level = tick_until(lambda: player.poll() is not None)
stop_session()

times, peaks = np.array(room).T
result = {
    "take": str(recorder.path),
    "clicks_s": (times[1:][(peaks[1:] > 0.2) & (peaks[:-1] <= 0.2)] - recorder.origin).tolist(),
    "highest_level": highest_level,
    "loudest_on_speakers": max(peak for _, peak in speakers),
}
print(json.dumps(result), flush=True)
os._exit(0)
