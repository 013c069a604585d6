"""Point clouds as the reference, for vehicles within 60 m: python -m benchmarks.accuracy.clouds [FIRST_SEED]

The detector is made from the labels. One that finds all of them shows the share of labels that get a sample, and any
false fault. One that finds none shows the share of misses that are found. The simulated sensors and clutter vary.
"""

import sys

import numpy as np
from support.reference import run

from benchmarks.range_data import recorded, simulated
from benchmarks.timing import DATA
from pcd_ros.sensors.types import Detections
from pcd_ros.tools.evaluation.agreement import compare
from pcd_ros.tools.evaluation.labelled import score_labels

WITHIN = 60.0  # m
TRAFFIC = {"parked": 40, "oncoming": 25, "pedestrians": 30, "cyclists": 10, "hedges": 25, "walls": 12, "bollards": 10}
VEHICLES = {
    "64 beams": {},
    "32 beams, low and pitched": {"lidar": {"beams": 32, "position": [3.0, 0.0, 1.0], "pitch": 3}},
    "16 beams, no radar": {"lidar": {"beams": 16, "highest": 15}, "radar": {"rate": 0}},
    "high camera, pitched, in a bend": {"camera": {"position": [1.5, 0.3, 2.2], "pitch": 5}, "bend": 150},
    "hill, slow sweep": {"slope": 0.03, "lidar": {"sweep_time": 0.025, "point_times": True}},
    "fog of 50 m": {"weather": {"fog": {"kind": "fog", "visibility": 50}}},
}


def recordings(first_seed):
    for name in ("kitti_city", "lyft_street", "night_highway"):
        if (path := DATA / "bags" / name).exists():
            yield name, recorded(path)
    for seed, (title, vehicle) in enumerate(VEHICLES.items(), first_seed):
        scenario = {"duration": 14, "seed": seed, "traffic": TRAFFIC} | vehicle
        scenario["lidar"] = {"field_of_view": 66} | vehicle.get("lidar", {})
        scenario["camera"] = {"rate": 5} | vehicle.get("camera", {})
        yield f"simulated, {title}", simulated(scenario)


def figures(result):
    recording, samples = result.recording, result.samples
    labelled = score_labels(recording.labels, [data for _, _, data in recording.events if isinstance(data, Detections)])
    near = samples[samples.distance < WITHIN], labelled[labelled.distance < WITHIN]
    return compare(*near, recording.labels)["vehicle"]


if __name__ == "__main__":
    print("| Drive | Labels sampled | Misses found | False misses | Frames with a fault |\n|---|---|---|---|---|")
    for title, recording in recordings(int(sys.argv[1]) if sys.argv[1:] else 300):
        results = run(recording.seen()), run(recording.seen(within=0))
        for camera in recording.cameras:
            name = camera.name.split("/")[2] if recording.cameras[1:] else ""
            sound, blind = (each.of(name) if name else each for each in results)
            faults = np.mean(
                [bool(each.calibration_fault or any(i.problem for i in each.inputs)) for each in sound.frames]
            )
            cells = figures(sound)["coverage"], figures(blind)["misses_found"], figures(sound)["false_misses"], faults
            print(f"| {title} {name} | {' | '.join(f'{each:.0%}' for each in cells)} |", flush=True)
