"""A vehicle's computer with `pcd run` on it, its sensors, and what can happen to them."""

from __future__ import annotations

import os
import shutil
import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from autoware_internal_planning_msgs.msg import VelocityLimit
from pcd_ros.msg import QualityReport, SafetyEnvelope
from support.ros import Domain, children_of, wait_for

from pcd_ros.nodes import wire
from pcd_ros.nodes.hang_timer import HUNG_AFTER
from pcd_ros.nodes.player import Player
from pcd_ros.nodes.supervisor import RESPAWN_DELAY
from pcd_ros.places import IN_MEMORY
from pcd_ros.recordings.bag import Bag
from pcd_ros.settings import Settings
from pcd_ros.settings.file import parameters_of, write_parameters

ENVELOPE, SAMPLES = "/pcd/envelope", "/pcd/samples"
LIMIT = "/planning/scenario_planning/max_velocity_candidates"
NODES = ("detector_node", "quality_node", "envelope_node", "planner_node")
SILENCE = 3.0  # s
FILLED_FOR = 3.0  # s before the fault, so that the journal meets the full disk


@dataclass(frozen=True)
class Fault:
    """One that has happened. Times are steady."""

    name: str
    on_a_full_disk: bool
    began: float
    must_stop_until: float  # the fault lasts at least so long; `began` if nothing is left that could send a limit
    recovered: float


class Vehicle:
    """Plays a bag to the nodes from when it is entered."""

    def __init__(self, domain: Domain, disk: Path, bag: Path) -> None:
        self.profile = disk / "own.yaml"
        self.settings = Settings(
            required_classes=["vehicle"],
            inputs={"detections": "/camera/detections"},
            envelope={"growing_profile": str(self.profile)},
            planner={"autoware": True},
        )
        self.heard = (
            domain.listen(LIMIT, VelocityLimit, wire.LATCHED),
            domain.listen(ENVELOPE, SafetyEnvelope),
            domain.listen(SAMPLES, QualityReport),
        )
        self._domain, self._disk, self._bag = domain, disk, bag
        self._silent: tuple[str, ...] = ()
        self._ended = threading.Event()
        self._stack = ExitStack()

    def __enter__(self) -> Vehicle:
        write_parameters(self._domain.folder / "settings.yaml", parameters_of(self.settings))
        self._start()
        wait_for(lambda: self._domain.received[SAMPLES], "the quality node, which may be compiling", patience=600)
        bag = self._stack.enter_context(Bag(self._bag))
        player = Player(self._domain.node, bag.topics)
        packets = takewhile(lambda _: not self._ended.is_set(), bag.packets())
        audible = (each for each in packets if not each.topic.startswith(self._silent))
        self._playing = threading.Thread(target=player.play, args=[audible])
        self.began = time.monotonic()
        self._playing.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._playing.join()
        self._stack.close()

    def suffer(self, name: str, on_a_full_disk: bool) -> Fault:
        """Return when the chain works again, or the drive is over."""
        # Evidence that is only in memory cannot outlast a power cut.
        if on_a_full_disk := on_a_full_disk and name != "power cut":
            with suppress(OSError), (self._disk / "ballast").open("wb", buffering=0) as ballast:
                while ballast.write(bytes(4096)):
                    pass
            time.sleep(FILLED_FOR)
        began = time.monotonic()
        lasts = FAULTS[name](self)
        ended = time.monotonic()
        wait_for(
            lambda: self._works(since=ended) or not self._playing.is_alive(),
            lambda: f"the recovery from {name}: {self._domain.received[ENVELOPE][-1][1].reason}",
        )
        (self._disk / "ballast").unlink(missing_ok=True)
        return Fault(name, on_a_full_disk, began, began + lasts, time.monotonic())

    def finish(self) -> None:
        """Drive to the end, and stop the nodes."""
        self._playing.join()
        time.sleep(1.0)
        self._stop()

    def _start(self) -> None:
        places = {"ROS_HOME": str(self._disk / "ros"), "TMPDIR": str(self._disk)}
        command = sys.executable, "-m", "pcd_ros", "run", "--config", "settings.yaml"
        self._supervisor = self._domain.start(*command, environment=places)

    def _stop(self) -> None:
        self._supervisor.send_signal(signal.SIGINT)
        assert self._supervisor.wait(60) == 0, self._supervisor.log.read_text()

    def _works(self, since: float) -> bool:
        (limit_at, _), (envelope_at, envelope) = (self._domain.received[topic][-1] for topic in (LIMIT, ENVELOPE))
        is_sound = envelope.status != SafetyEnvelope.FAULT and not any("silent" in each for each in envelope.warnings)
        return is_sound and min(limit_at, envelope_at) > since + 1.0

    def _signal(self, node: str, number: int, lasts: float) -> float:
        victim = children_of(self._supervisor)[node]
        os.kill(victim, number)
        wait_for(lambda: children_of(self._supervisor).get(node, victim) != victim, f"another {node}")
        return lasts

    def _silence(self, topics: tuple[str, ...]) -> float:
        self._silent = topics
        time.sleep(SILENCE)
        self._silent = ()
        return SILENCE

    def _cut_power(self) -> float:
        """Unlike a real one, it spares the page cache."""
        for pid in (*children_of(self._supervisor).values(), self._supervisor.pid):
            os.kill(pid, signal.SIGKILL)
        self._supervisor.wait()
        shutil.rmtree(IN_MEMORY / f"pcd_ros-{os.getuid()}", ignore_errors=True)
        self._start()
        return 0.0

    def _interrupt(self) -> float:
        self._stop()
        self._start()
        return RESPAWN_DELAY


FAULTS = {
    **{f"kill {n}": partial(Vehicle._signal, node=n, number=signal.SIGKILL, lasts=RESPAWN_DELAY) for n in NODES},
    **{f"hang {n}": partial(Vehicle._signal, node=n, number=signal.SIGSTOP, lasts=HUNG_AFTER) for n in NODES},
    "silent camera": partial(Vehicle._silence, topics=("/camera/",)),
    "silent detections": partial(Vehicle._silence, topics=("/camera/detections",)),
    "silent LiDAR and radar": partial(Vehicle._silence, topics=("/lidar/", "/radar/")),
    "power cut": Vehicle._cut_power,
    "Ctrl-C": Vehicle._interrupt,
}
