"""Draws the README's picture after `pcd demo`: `python -m benchmarks.demo_picture out/demo docs/demo.jpg`."""

import csv
import sys
from pathlib import Path

import cv2
import numpy as np

from pcd_ros.files import scratch_folder
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import load_scenario
from pcd_ros.tools.replay.finished import read_finished
from pcd_ros.tools.replay.frames import overlays_at

SHOWN = (14.0, 35.0)  # s, the two frames
CROP = np.s_[150:450]  # the rows of a picture where the road users are
FARTHEST = 55.0  # m; captions for more objects would hide the picture
WIDTH, HEIGHT = 1280, 220  # of the chart
LEFT, TOP, BOTTOM = 60, 14, 186  # of its axes
TOP_RANGE = 50.0  # m
INK, LINE, FILL, WET = (40, 40, 40), (170, 105, 35), (238, 220, 200), (238, 230, 228)


def chart(time, metres, rain):
    picture = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)

    def at(seconds, value):
        return round(LEFT + seconds / time[-1] * (WIDTH - LEFT - 8)), round(BOTTOM - value / TOP_RANGE * (BOTTOM - TOP))

    def write(text, x, y):
        cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.55, INK, 1, cv2.LINE_AA)

    line = np.array([at(*point) for point in zip(time, metres, strict=True)], np.int32)
    cv2.rectangle(picture, at(rain, TOP_RANGE), at(time[-1], 0), WET, cv2.FILLED)
    cv2.fillPoly(picture, [np.vstack([at(0, 0), line, at(time[-1], 0)]).astype(np.int32)], FILL)
    cv2.polylines(picture, [line], False, LINE, 2, cv2.LINE_AA)
    cv2.polylines(picture, [np.array([at(0, TOP_RANGE), at(0, 0), at(time[-1], 0)], np.int32)], False, INK)
    for value in range(0, int(TOP_RANGE), 20):
        write(f"{value} m", 8, at(0, value)[1] + 5)
    for seconds in range(0, int(time[-1]), 10):
        write(f"{seconds} s", at(seconds, 0)[0] - 10, BOTTOM + 22)
    write("clear", LEFT + 10, TOP + 20)
    write("rain", at(rain, 0)[0] + 10, TOP + 20)
    write("The range that the planner gets, with default settings and no labels", 700, TOP + 20)
    return picture


def main(out, target):
    scenario, (summary, samples) = load_scenario("demo"), read_finished(out)
    frames = [(summary["cameras"][0]["image"], summary["start"] + seconds) for seconds in SHOWN]
    with scratch_folder() as folder:  # the demo keeps no bag, and the same scenario gives the same one
        write_bag(scenario, folder / "demo", labels=False)
        summary |= {"input_path": str(folder / "demo")}
        overlays = dict(overlays_at(summary, samples[samples.distance < FARTHEST], out / "envelope", frames))
    with (out / "planner.csv").open(encoding="utf-8", newline="") as file:
        time, metres = np.array([(row["time"], row["assured_range"]) for row in csv.DictReader(file)], float).T
    below = chart(time - summary["start"], metres, scenario.weather["rain"].start)
    above = np.hstack([overlays[frame][CROP] for frame in frames])
    above = cv2.resize(above, (WIDTH, len(above) * WIDTH // above.shape[1]), interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(target), np.vstack([above, below]), (cv2.IMWRITE_JPEG_QUALITY, 88))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
