"""A live tick on 65-bone rigs with no mesh: track, retarget, write the pose, update."""

import bpy
import numpy as np
from measure import finish, report, seconds_of
from rigs import add_65_bone_rig

import livebody
from livebody.engine.simulation.simulate import simulate
from livebody.engine.tracking.live import LiveTracker
from livebody.engine.tracking.settings import TrackingSettings
from livebody.scene.live.session import start_session, stop_session
from livebody.scene.puppets.cast import add_to_cast
from livebody.scene.puppets.live import puppeteer_or_none

TICKS, WARM_UP, FPS = 600, 90, 30


def bare_write_ms() -> np.ndarray:
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = add_65_bone_rig("Bare")
    values = np.tile(np.float32([1, 0, 0, 0]), len(rig.pose.bones))

    def write() -> None:
        rig.pose.bones.foreach_set("rotation_quaternion", values)
        rig.update_tag()
        bpy.context.view_layer.update()

    return 1000 * seconds_of(write, TICKS)


def tick_ms(people: int) -> tuple[np.ndarray, np.ndarray]:
    """Each tick in all, and its tracking alone. The sensor's frames are made beforehand."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.livebody.source.kind = "simulator"
    for number in range(people):
        add_to_cast(scene, add_65_bone_rig(f"Rig {number}"))
    recording = simulate((TICKS + WARM_UP) / FPS, people)
    frames = list(zip(recording.times, recording.frames(), strict=True))
    tracker, settings, now = LiveTracker(), TrackingSettings(), [0.0]
    session = start_session(scene, lambda: now[0])
    puppeteer, waiting = puppeteer_or_none(), iter(frames)
    tracking = []

    def track() -> None:
        now[0], frame = next(waiting)
        session.people = tracker.step(now[0], frame, settings)

    def tick() -> None:
        tracking.append(seconds_of(track, 1)[0])
        puppeteer.ticked(session, scene, [])
        bpy.context.view_layer.update()

    seconds = seconds_of(tick, TICKS + WARM_UP)
    stop_session()
    return 1000 * seconds[WARM_UP:], 1000 * np.array(tracking[WARM_UP:])


def main() -> None:
    livebody.register()
    bare, (one, tracking), (six, _) = np.median(bare_write_ms()), tick_ms(1), tick_ms(6)
    report("A live tick, against a bare pose write", np.median(one), bare, "ms", at_most=8)
    report("  of which tracking", np.median(tracking), bare, "ms")
    report("  and retargeting, writing and updating", np.median(one - tracking), bare, "ms")
    report("Its 99th percentile", np.percentile(one, 99), np.median(one), "ms", at_most=2)
    report("Six people and rigs, against one", np.median(six), np.median(one), "ms", at_most=3)
    finish()


if __name__ == "__main__":
    main()
