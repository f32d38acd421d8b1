"""Runs in Windows Python: records a take with a cloud, with every stream on. Prints its memory."""

import sys
import time
from pathlib import Path

from livebody.engine.cloud.recorder import CloudRecorder
from livebody.engine.cloud.settings import CloudSettings, Compression
from livebody.engine.imaging.images import ImageKind, ImageRequest
from livebody.engine.tracking.settings import TrackingSettings
from livebody.engine.views.memory import resident_bytes
from livebody.sensor.capture import Capture
from livebody.sensor.kinect.source import KinectSource

CLOUD_FRAMES = 45


def main(target):
    source = KinectSource()
    source.want_images("test", ImageRequest(frozenset(ImageKind), in_step=True))
    with Capture(source, TrackingSettings()) as capture:
        while not (capture.step() and len(capture.people) and source.images().images):
            time.sleep(0.01)
        take, shown = capture.start_recording(Path(target)), None
        cloud = CloudRecorder(take.writer, CloudSettings(compression=Compression.LOSSLESS))
        while cloud.frames < CLOUD_FRAMES and not cloud.failure:
            time.sleep(0.01)
            capture.step()
            if (images := source.images()) is not shown:
                shown, joints = images, capture.newest
                ahead_s = images.images[ImageKind.DEPTH].stamp - joints.frame.stamp
                cloud.add(images, joints.time + ahead_s - take.origin)
        cloud.finish()
    print(resident_bytes())


if __name__ == "__main__":
    main(sys.argv[1])
