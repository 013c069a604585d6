"""Whether a camera's conditions stay the same as the scenery changes, and how soon weather and mud show."""

import argparse
from copy import deepcopy
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from benchmarks.spoilt_views import COVERS, LOW_COVERS, STREETS, covered, exposed
from benchmarks.timing import DATA
from pcd_ros.detector.views import Views
from pcd_ros.envelope.conditions import ViewWatch, departure, difference
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.images import decode_image
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import Frame, Role
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import Fault
from pcd_ros.simulation.camera import Renderer
from pcd_ros.simulation.faults import inject
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import World

BAGS = ("kitti_city", "kitti_road", "night_highway", "lyft_street")
ROLES = {"Image": Role.IMAGE, "CameraInfo": Role.CAMERA_INFO, "PointCloud2": Role.LIDAR, "TFMessage": Role.TF_STATIC}
AUTO_EXPOSURE = "night, auto-exposure"
CHANGES = {
    **{f"fog of {metres} m": {"kind": "fog", "visibility": metres} for metres in (30, 60, 100, 200)},
    **{f"rain of {rate} mm/h": {"kind": "rain", "rate": rate} for rate in (16, 64)},
    "dusk": {"kind": "darkness", "daylight": 0.25},
    "night": {"kind": "darkness"},
    AUTO_EXPOSURE: {"kind": "darkness"},
    "blur of 2 px": {"kind": "blur", "sigma": 2},
}
FIRST, EVERY = 0.7, 4.0  # s into a drive at which something sets in
CHANGE_WITHIN, COVER_WITHIN = 0.5, 2.0  # s


class Camera:
    """A monitor and its watch."""

    def __init__(self, horizon):
        self.monitor, self.watch, self.horizon = ImageMonitor(""), ViewWatch(), horizon

    def see(self, time, bgr):
        self.watch.add(self.monitor.measure(Frame(time, "", bgr), horizon=self.horizon), time)
        return self.watch


class Drive:
    """One camera's clean pictures, as (time, BGR), and its state before each."""

    def __init__(self, shots, horizon=0.5):
        self.shots, self.before, camera = shots, {}, Camera(horizon)
        present, obscured = [], 0
        for time, bgr in shots:
            self.before[time] = deepcopy(camera)
            watch = camera.see(time, bgr)
            present.append(watch.present)
            obscured += bool(watch.obscured)
        self.present, self.usual, self.obscured = present, np.mean(present, axis=0), obscured

    def onsets(self, room):
        times = np.array([time for time, _ in self.shots])
        return times[times.searchsorted(np.arange(times[0] + FIRST, times[-1] - room, EVERY))].tolist()

    def reactions(self, picture, within, noticed):
        """From each onset, the seconds until `picture(time, bgr)` in place of the clean ones is noticed; else inf."""
        for onset in self.onsets(within):
            camera = deepcopy(self.before[onset])
            shots = ((time, bgr) for time, bgr in self.shots if onset <= time <= onset + within)
            yield next((time - onset for time, bgr in shots if noticed(camera.see(time, picture(time, bgr)))), np.inf)


def recorded(name):
    """(label, packets, roles by topic) of each camera of a bag, with the sweeps that give the fog its depth."""
    with Bag(DATA / "bags" / name) as bag:
        roles = {topic: role for topic, kind in bag.topics.items() for end, role in ROLES.items() if kind.endswith(end)}
        for image in [topic for topic, role in roles.items() if role is Role.IMAGE]:
            camera = image.rsplit("/", 2)[0] + "/"
            own = {t: role for t, role in roles.items() if t.startswith(camera) or role in (Role.LIDAR, Role.TF_STATIC)}
            yield f"{name} {camera.split('/')[-2]}", list(bag.packets(list(own))), own


def clean(packets, roles):
    """A recorded camera's drive, with the horizon that its calibration gives."""
    intake, views, shots = Intake(Settings()), Views(Settings()), []
    for packet in (packet for packet in packets if roles[packet.topic] is not Role.LIDAR):
        data = intake.decode(roles[packet.topic], packet)
        if isinstance(data, Frame):
            shots.append((packet.time, data))
        else:
            views.receive(data)
    return Drive([(time, frame.bgr) for time, frame in shots], views.of(shots[-1][1]).horizon)


def spoiler(name, drive, packets, roles):
    """A function that gives the pictures after each onset with one of `CHANGES` injected."""
    starts = [onset - packets[0].time - 1e-3 for onset in drive.onsets(CHANGE_WITHIN)]
    faults = {f"f{i}": Fault(start=at, end=at + CHANGE_WITHIN + 0.01, **CHANGES[name]) for i, at in enumerate(starts)}
    images = {p.time: p for p in inject(packets, Settings(faults=faults), roles) if roles[p.topic] is Role.IMAGE}

    def picture(time, original):
        bgr = decode_image(images[time].message).bgr
        return exposed(bgr, original.mean()) if name == AUTO_EXPOSURE else bgr

    return picture


def simulated(street):
    scenario = Scenario.model_validate({"duration": 20, "camera": {"width": 640, "height": 360}, **street})
    world, renderer, random = World(scenario), Renderer(scenario), np.random.default_rng(0)
    return Drive([(time, renderer.render(world.at(time), random)) for time in np.arange(0, 20, 0.2).tolist()])


def widest(conditions):
    return max(departure(*pair) for pair in combinations(conditions, 2))


def share(delays):
    noticed = [delay for delay in delays if delay < np.inf]
    return f"{len(noticed)}/{len(delays)}" + (f", {max(noticed):.1f} s" if noticed else "")


def column(drive, packets=None, roles=None):
    """One camera's figures, by row."""
    random = np.random.default_rng(0)
    cells = {
        "clean: two moments are at most this far apart": f"{widest(drive.present):.2f}",
        "clean: frames obscured": f"{drive.obscured}/{len(drive.shots)}",
    }
    for name in CHANGES if packets else ():
        picture = spoiler(name, drive, packets, roles)
        delays = drive.reactions(picture, CHANGE_WITHIN, lambda watch: departure(watch.present, drive.usual) >= 1)
        cells[name] = share(list(delays))
    for name in COVERS | LOW_COVERS:
        delays = drive.reactions(
            lambda _, bgr, name=name: covered(bgr, name, random),
            COVER_WITHIN,
            lambda watch: any(start < 0.5 < end for start, end in watch.obscured),
        )
        cells[name] = share(list(delays))
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=Path, help="a folder of PNG frames at 15 Hz, to hold against each camera")
    folder, columns, usual = parser.parse_args().frames, {}, {}
    for label, packets, roles in (camera for name in BAGS for camera in recorded(name)):
        drive = clean(packets, roles)
        columns[label], usual[label] = column(drive, packets, roles), drive.usual
    streets = {name: simulated(street) for name, street in STREETS.items()}
    columns["simulated town"] = column(streets["town"])

    print("Onsets that were noticed, and the longest delay. Conditions are the same below 1.\n")
    print("| |", *(f"{label} |" for label in columns))
    print("|---" * (1 + len(columns)) + "|")
    for row in next(iter(columns.values())):
        print(f"| {row} |", *(f"{cells.get(row, '')} |" for cells in columns.values()))
    apart = widest([conditions for drive in streets.values() for conditions in drive.present])
    obscured = sum(drive.obscured for drive in streets.values())
    print(f"\nAll {len(streets)} simulated streets: at most {apart:.2f} apart, {obscured} frames obscured")
    if folder:
        own = Drive([(index / 15, cv2.imread(str(path))) for index, path in enumerate(sorted(folder.glob("*.png")))])
        print(f"\n{folder}: at most {widest(own.present):.2f} apart, {own.obscured} frames obscured")
        for label, known in usual.items():
            print(f"- {departure(own.usual, known):.1f} from {label}: {difference(own.usual, known).value}")


if __name__ == "__main__":
    main()
