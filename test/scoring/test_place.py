"""Where the vehicle is, from whatever a bag has."""

import math

import numpy as np
import pytest
from support.sensors import STAMP, street, tf, transform, vector

from pcd_ros.messages import Packet, build, header
from pcd_ros.pipeline import Pipeline
from pcd_ros.scoring.types import WGS84, QualityReport
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.settings import Settings

NORTH = (0, 0, math.sqrt(0.5), math.sqrt(0.5))
SPEED, METRE = 10.0, 1 / 111_319.5  # degrees of latitude


def twist(time, speed=SPEED):
    return build("geometry_msgs/msg/TwistStamped", header=header(time, "base_link"), twist={"linear": {"x": speed}})


def odometry(time, frame="odom"):
    pose = {"position": vector((5, SPEED * (time - STAMP), 0)), "orientation": vector(NORTH)}
    moving = {"child_frame_id": "base_link", "pose": {"pose": pose}, "twist": {"twist": {"linear": {"x": SPEED}}}}
    return build("nav_msgs/msg/Odometry", header=header(time, frame), **moving)


def fix(time, status=0):
    place = {"latitude": 48 + SPEED * (time - STAMP) * METRE, "longitude": 11.0, "status": {"status": status}}
    return build("sensor_msgs/msg/NavSatFix", header=header(time, "gnss"), **place)


def reckoned(time):
    return tf(transform("odom", "base_link", (SPEED * (time - STAMP), 0, 0), stamp=time))


def localised(time):
    return tf(transform("map", "odom", (100 + time - STAMP, 0, 0), NORTH, stamp=time))


def last_report(until=None, inputs=None, **sources):
    """After driving for 4 s. Each source is a topic's message at a time, and those in `until` stop early."""
    rows = [row for row in street(40) if row[0] != "/points"]
    times = STAMP + np.arange(40) / 10
    for name, message in sources.items():
        topic = "/tf" if name.startswith("tf") else f"/{name}"
        rows += [(topic, time, message(time)) for time in times if time - STAMP < (until or {}).get(name, 9)]
    rows += [
        ("/objects", time, build("vision_msgs/msg/Detection3DArray", header=header(time, "lidar"))) for time in times
    ]
    settings = Settings(inputs={"detections": "/boxes", "objects": "/objects"} | (inputs or {}))
    first = {topic: message for topic, _, message in rows}
    selection = choose_inputs({topic: each.__msgtype__ for topic, each in first.items()}, settings.inputs, first.get)
    assert not selection.problems
    packets = [Packet.of(*row) for row in sorted(rows, key=lambda row: row[1]) if row[0] in selection.roles]
    events = Pipeline(settings, selection, STAMP).run(packets)
    report = [each.data for each in events if isinstance(each.data, QualityReport)][-1]
    assert not any(each.problem or each.is_silent() for each in report.inputs)
    return report


def place(**sources):
    report = last_report(**sources)
    return report.place_frame, report.place


def test_without_a_source_it_is_unknown():
    assert place(twist=twist)[0] == ""
    assert place(twist=twist, fix=lambda time: fix(time, status=-1))[0] == ""
    assert place(twist=twist, inputs={"position": "/absent"})[0] == ""


def test_from_tf_the_map_comes_before_the_odometry_while_it_lasts():
    assert place(tf=reckoned) == ("odom", pytest.approx((39, 0, 0), abs=0.01))
    assert place(tf=reckoned, tf_map=localised) == ("map", pytest.approx((103.9, 39, math.pi / 2), abs=0.11))
    assert place(tf=reckoned, tf_map=localised, until={"tf_map": 1})[0] == "odom"
    assert place(tf=reckoned, until={"tf": 1})[0] == ""


@pytest.mark.parametrize(("frame", "named"), [("camera_init", "odom"), ("robot/map", "robot/map")])
def test_from_odometry_only_a_map_is_said_to_last(frame, named):
    found = place(odom=lambda time: odometry(time, frame))
    assert found == (named, pytest.approx((5, 39, math.pi / 2), abs=0.01))


@pytest.mark.parametrize("more", [{}, {"twist": twist, "tf": reckoned, "tf_map": localised, "until": {"fix": 1.5}}])
def test_satellites_come_first_and_our_own_motion_bridges_their_gaps(more):
    frame, (longitude, latitude, heading) = place(fix=fix, **more)
    assert (frame, heading) == (WGS84, pytest.approx(math.pi / 2))
    assert (longitude, latitude) == pytest.approx((11, 48 + 39 * METRE), abs=0.2 * METRE)


def test_in_reverse_the_heading_is_still_the_vehicles():
    assert place(fix=fix, twist=lambda time: twist(time, -SPEED))[1][2] == pytest.approx(-math.pi / 2)


def test_the_earth_frame_gives_longitude_and_latitude():
    # The map's origin is on the ellipsoid at 90 degrees east and 45 north, with x to the east and z up.
    up = math.radians(45) / 2
    earth = tf(transform("earth", "map", (0, 4_517_590.879, 4_487_348.409), (0, math.sin(up), math.cos(up), 0)))
    frame, found = place(tf=reckoned, tf_map=localised, tf_earth=lambda _: earth)
    assert frame == WGS84
    assert found[:2] == pytest.approx((90 + 103.9 * METRE * 2**0.5, 45 + 39 * METRE), abs=METRE)
    assert found[2] == pytest.approx(math.pi / 2, abs=1e-3)
