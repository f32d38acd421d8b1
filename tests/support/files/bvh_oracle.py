"""A BVH reader and forward kinematics on SciPy, which share nothing with the product."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation


@dataclass
class Skeleton:
    """By joint name, parents first. An End Site is a joint called "<parent> end"."""

    parents: dict = field(default_factory=dict)
    offsets: dict = field(default_factory=dict)

    def add(self, parent, *links):
        """A chain of (name, offset) below `parent`."""
        for name, offset in links:
            self.parents[name], self.offsets[name] = parent, np.array(offset, float)
            parent = name

    def pose(self, rotations, root):
        """World positions (frames, 3) and rotations by name. A joint without angles stays put."""
        places, turns = {}, {}
        for name, parent in self.parents.items():
            own = rotations.get(name, Rotation.identity(len(root)))
            turns[name] = turns[parent] * own if parent else own
            places[name] = (
                places[parent] + turns[parent].apply(self.offsets[name]) if parent else root
            )
        return places, turns

    def rest(self):
        return {name: place[0] for name, place in self.pose({}, np.zeros((1, 3)))[0].items()}


class Bvh:
    def __init__(self, path):
        hierarchy, motion = path.read_text().split("MOTION")
        self.skeleton, self.channels = Skeleton(), {}
        words, stack, name = iter(hierarchy.split()), [None], None
        for word in words:
            if word in ("ROOT", "JOINT", "End"):
                name = next(words)
                name = f"{stack[-1]} end" if word == "End" else name
            elif word == "OFFSET":
                self.skeleton.add(stack[-2], (name, [float(next(words)) for _ in "xyz"]))
            elif word == "CHANNELS":
                self.channels[name] = [next(words) for _ in range(int(next(words)))]
            elif word in "{}":
                stack = [*stack, name] if word == "{" else stack[:-1]
        _, frames, _, _, frame_time, *numbers = motion.split()
        self.frames, self.frame_time = int(frames), float(frame_time)
        columns = iter(np.array(numbers, float).reshape(self.frames, -1).T)
        self.positions, self.angles, self.orders = {}, {}, {}
        for name, channels in self.channels.items():
            values = np.array([next(columns) for _ in channels]).T
            self.angles[name] = values[:, -3:]
            self.orders[name] = "".join(channel[0] for channel in channels[-3:])
            if len(channels) == 6:
                self.positions[name] = values[:, :3]
        self.root = next(iter(self.positions.values()))

    @property
    def seconds(self):
        return (self.frames - 1) * self.frame_time

    def rotations(self):
        return {
            name: Rotation.from_euler(self.orders[name], angles, degrees=True)
            for name, angles in self.angles.items()
        }

    def places(self):
        return self.skeleton.pose(self.rotations(), self.root)[0]


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))
