"""Frames from all over a recording."""

from pathlib import Path

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Frame, Role
from pcd_ros.sensors.video import is_video
from pcd_ros.settings import Settings


def spread_frames(path: Path, settings: Settings, count: int) -> list[Frame]:
    """Up to `count` frames, and at least 2, evenly spaced over the bag's first camera."""
    with Bag(path) as bag:
        selection = choose_inputs(bag.topics, settings.inputs, bag.peek)
        if not (topics := selection.topics(Role.IMAGE)):
            raise InputError(f"{path}: {selection.problems.get(Role.IMAGE, 'no camera is in use')}")
        wanted = set(np.linspace(0, bag.counts[topics[0]] - 1, count).astype(int).tolist())
        intake, frames = Intake(settings), []
        for index, packet in enumerate(bag.packets(topics[:1])):
            # A video's frames build on those before them.
            frame = intake.decode(Role.IMAGE, packet) if index in wanted or is_video(packet) else None
            if index in wanted and isinstance(frame, Frame):
                frames.append(frame)
    if len(frames) < 2:
        raise InputError(f"{path} has {len(frames)} usable images; calibrating and checking need at least 2")
    return frames
