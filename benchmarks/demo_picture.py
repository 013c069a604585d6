"""Draws the README's picture after `pcd demo`: `python -m benchmarks.demo_picture out/demo docs/demo.jpg`."""

import sys
from pathlib import Path

import cv2
import numpy as np

from pcd_ros.simulation.scenario import load_scenario
from pcd_ros.tools.drive.journey import DRIVE, UNLIMITED
from pcd_ros.tools.drive.text import IGNORED, OBEYED
from pcd_ros.tools.replay.finished import read_finished
from pcd_ros.tools.replay.frames import overlays_at

CLEAR_AT = 6.0  # s, the first frame
GAP = 14.0  # m to what stands in the lane, in the second frame
CROP = np.s_[150:450]  # the rows of a picture where the road users are
FARTHEST = 55.0  # m; captions for more objects would hide the picture
WIDTH, HEIGHT = 1280, 240  # of the chart
LEFT, TOP, BOTTOM = 76, 14, 206  # of its axes
TOP_SPEED = 19.0  # m/s
INK, GREY, BLUE, AMBER, RED = (40, 40, 40), (150, 140, 135), (178, 114, 0), (0, 159, 230), (30, 38, 179)
WET = (238, 230, 228)


def chart(figures, obeyed, ignored, rain):
    picture = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
    length = max(obeyed["x"][-1], ignored["x"][-1])

    def at(metres, speed):
        return round(LEFT + metres / length * (WIDTH - LEFT - 8)), round(BOTTOM - speed / TOP_SPEED * (BOTTOM - TOP))

    def write(text, x, y, colour=INK):
        cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)

    def plot(table, column, colour, thickness):
        line = np.array([at(*point) for point in zip(table["x"], table[column], strict=True)], np.int32)
        cv2.polylines(picture, [line], False, colour, thickness, cv2.LINE_AA)

    cv2.rectangle(picture, at(rain, TOP_SPEED), at(length, 0), WET, cv2.FILLED)
    plot(obeyed, "max_speed", GREY, 1)
    plot(ignored, "speed", AMBER, 2)
    plot(obeyed, "speed", BLUE, 2)
    cv2.polylines(picture, [np.array([at(0, TOP_SPEED), at(0, 0), at(length, 0)], np.int32)], False, INK)
    for hit in figures["hit"] + figures["unlimited"]["hit"]:
        cv2.circle(picture, at(hit["x"], hit["speed"]), 7, RED, cv2.FILLED, cv2.LINE_AA)
    for speed in range(0, int(TOP_SPEED), 5):
        write(f"{speed} m/s", 4, at(0, speed)[1] + 5)
    for metres in range(0, int(length), 50):
        write(f"{metres} m", at(metres, 0)[0] - 10, BOTTOM + 22)
    write("clear", LEFT + 10, TOP + 20)
    write("rain", at(rain, 0)[0] + 10, TOP + 20)
    write("The limit", 420, BOTTOM - 52, GREY)
    for row, (title, each, colour) in enumerate([(OBEYED, figures, BLUE), (IGNORED, figures["unlimited"], AMBER)]):
        fate = (
            f"hit at {each['hit'][0]['speed']:.1f} m/s" if each["hit"] else f"stopped {each['least_gap']:.1f} m short"
        )
        write(f"{title}: {fate}, {each['duration']:.0f} s for the route", 420, BOTTOM - 32 + 20 * row, colour)
    return picture


def main(out, target):
    scenario, (summary, samples) = load_scenario("demo"), read_finished(out)
    obeyed, ignored = (np.genfromtxt(out / name, delimiter=",", names=True) for name in (DRIVE, UNLIMITED))
    seconds = obeyed["time"] - summary["start"]
    shown = CLEAR_AT, round(seconds[obeyed["gap"] < GAP][0] * scenario.camera.rate) / scenario.camera.rate
    frames = [(summary["cameras"][0]["image"], summary["start"] + each) for each in shown]
    overlays = dict(overlays_at(summary, samples[samples.distance < FARTHEST], out / "envelope", frames))
    below = chart(summary["drive"], obeyed, ignored, np.interp(scenario.weather["rain"].start, seconds, obeyed["x"]))
    above = np.hstack([overlays[frame][CROP] for frame in frames])
    above = cv2.resize(above, (WIDTH, len(above) * WIDTH // above.shape[1]), interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(target), np.vstack([above, below]), (cv2.IMWRITE_JPEG_QUALITY, 88))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
