import math
from dataclasses import replace

import pytest

from pcd_ros.envelope.types import Envelope, Estimate, Sector, Status
from pcd_ros.messages import Packet
from pcd_ros.outputs import diagnostics, pack, topics
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.tools.watch.heard import Heard
from pcd_ros.tools.watch.screen import Style, screen

ESTIMATE = Estimate("vehicle", "braking", 0.5, 0.8, Status.OK, 50, 42, 12, 30, 900, 5, 80, 60, "measured quality")
ENVELOPE = Envelope(
    Status.OK, "vehicle: measured quality", 42, 12, 0, (ESTIMATE,), ("vehicle",), "", (0, 0), True, 9, 1, False
)
EDGES = (-math.pi, -0.5, 0.0, 0.5, math.pi)
SECTORS = [
    Sector(right, left, "vehicle", "/front" if seen else "", Status.OK, 42.0 * seen, "")
    for right, left, seen in zip(EDGES, EDGES[1:], (0, 1, 1, 0), strict=False)
]
INPUTS = (InputHealth("lidar", "/points", 0.05, 0.1), InputHealth("tf_static", "/tf_static", 90, 0))


def chain(envelope=ENVELOPE, inputs=INPUTS):
    heard = Heard("/pcd", 0.0)
    messages = {
        topics.ENVELOPE: pack.envelope_message(envelope, 1.0, "base_link"),
        topics.COVERAGE: pack.coverage_message(SECTORS, 1.0, "base_link"),
        topics.SAMPLES: pack.report_message(QualityReport(1.0, inputs=inputs), "base_link"),
    }
    for topic, message in messages.items():
        heard.add(Packet.of(topic, 1.0, message), 1.0)
    return heard


def text(heard, now=1.1, *size):
    return "\n".join(" ".join(line.text.split()) for line in screen(heard, now, *size))


def test_the_screen_has_the_limit_the_speed_the_classes_the_sectors_and_the_inputs():
    shown = text(chain())
    for part in ("OK assured range 42.0 m", "limit 12.0 m/s 43 km/h", "speed 9.0 m/s", "vehicle OK 42 m measured"):
        assert part in shown
    assert "29° left to 29° right 42 m /front\n29° right to 180° right 0 m none" in shown
    assert "lidar 10.0 Hz ok /points\ntf_static - ok" in shown


def test_outrunning_stands_out_in_words_too():
    (line,) = (
        each for each in screen(chain(replace(ENVELOPE, speed=20, outrunning=True)), 1.1) if "speed" in each.text
    )
    assert (line.text.endswith("OUTRUNNING"), line.style) == (True, Style.BAD)


def test_a_chain_that_fell_silent_shows_no_old_range():
    shown = text(chain(), now=6.0)
    assert shown.startswith("NO ENVELOPE for 5.0 s")
    assert "42" not in shown
    assert "silent for 5.0 s" in shown
    assert text(Heard("/pcd", 0.0)).startswith("Waiting for the envelope of /pcd")


def test_only_this_chains_current_complaints_are_shown():
    heard = chain()
    for node in ("/pcd/planner_node", "/other/planner_node"):
        message = diagnostics.diagnostics_message(node, {"limit": (diagnostics.ERROR, "nobody listens", {})}, 1.0)
        heard.add(Packet.of(topics.DIAGNOSTICS, 1.0, message), 1.0)
    assert (text(heard).count("nobody listens"), text(heard, 9.0).count("nobody listens")) == (1, 0)


@pytest.mark.parametrize(("width", "height"), [(80, 24), (40, 14), (5, 1)])
def test_a_small_window_keeps_the_trouble_and_no_name_steers_the_terminal(width, height):
    many = tuple(InputHealth("image", f"/camera{n}", 0, 0.1) for n in range(30))
    heard = chain(replace(ENVELOPE, reason="\x1b[2J"), (*many, InputHealth("radar", "/radar", 0, 0, "no tf")))
    lines = screen(heard, 1.1, width, height)
    assert len(lines) <= height
    assert all(len(line.text) <= width and line.text.isprintable() for line in lines)
    assert height < 24 or "no tf /radar\n30 inputs are ok" in text(heard, 1.1, width, height)
