"""A BVH file's skeleton and frames, in the file's own units and axes."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..maths import quaternions
from ..maths.euler import from_euler


@dataclass(frozen=True, eq=False)
class BvhClip:
    """Parents come before their children."""

    names: tuple[str, ...]
    parents: Ints  # (joints,) -1 for a root
    offsets: Floats  # (joints, 3)
    end_sites: dict[int, Floats]  # joint to the (3,) offset of its End Site
    channels: tuple[tuple[str, ...], ...]  # by joint, spelled as "Xposition" and "Zrotation"
    values: Floats  # (frames, channels) with angles in degrees; there may be no frames
    frame_seconds: float

    def rotation_order(self, joint: int) -> str:
        """As on the CHANNELS line, such as "ZXY"."""
        return "".join(name[0] for name in self.channels[joint] if name.endswith("rotation"))

    def rest_positions(self) -> Floats:
        """(joints, 3) with every channel left out."""
        positions = self.offsets.copy()
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                positions[joint] += positions[parent]
        return positions

    def world_poses(self) -> tuple[Floats, Floats]:
        """Positions (frames, joints, 3) and rotations (frames, joints, 4).

        A position channel replaces that part of the joint's offset.
        """
        positions = np.tile(self.offsets[:, None], (1, len(self.values), 1))
        rotations = np.empty((*positions.shape[:2], 4))
        start = 0
        for joint, parent in enumerate(self.parents):
            turning = []
            for column, name in enumerate(self.channels[joint], start):
                if name.endswith("rotation"):
                    turning.append(column)
                elif name.endswith("position"):
                    positions[joint, :, "XYZ".index(name[0])] = self.values[:, column]
            start += len(self.channels[joint])
            angles = np.radians(self.values[:, turning])
            rotations[joint] = from_euler(angles, self.rotation_order(joint))
            if parent >= 0:
                offset = quaternions.rotate(rotations[parent], positions[joint])
                positions[joint] = positions[parent] + offset
                rotations[joint] = quaternions.multiply(rotations[parent], rotations[joint])
        return positions.swapaxes(0, 1), rotations.swapaxes(0, 1)
