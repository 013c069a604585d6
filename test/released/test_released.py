"""What the first release (e6eb73a) stored opens whole.

The files here are that release's own output, and are never to be written again: settings.yaml from `pcd doctor`, and
replay/ from `pcd replay`, both on two simulated seconds with one car and one pedestrian.
"""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from pcd_ros.msg import ImageHealth, QualityReport, SafetyEnvelope
from rosbags.highlevel import AnyReader
from support.bags import holds_all_of, read, write_sqlite
from support.ros import Domain

from pcd_ros.outputs import unpack
from pcd_ros.recordings.tables import read_samples
from pcd_ros.samples import Samples
from pcd_ros.settings.file import flatten, load_settings, read_parameters, settings_from
from pcd_ros.tools.replay.finished import cameras_of, read_finished

HERE = Path(__file__).parent
REPLAY = HERE / "replay"
SUMMARY = json.loads((REPLAY / "summary.json").read_text())


def test_a_sample_table_keeps_every_cell_and_counts_as_evidence():
    samples = read_samples(REPLAY / "samples.csv", need_time=True)
    with (REPLAY / "samples.csv").open() as file:
        rows = list(csv.DictReader(file))
    columns = (
        vars(samples) | {"class": samples.class_name} | dict(zip(("x1", "y1", "x2", "y2"), samples.box.T, strict=True))
    )
    for name in rows[0]:
        assert columns[name].tolist() == [row[name] if name == "class" else float(row[name]) for row in rows]
    assert samples.evidence.all()


@pytest.mark.parametrize("source", ["the doctor's file", "every setting, from a summary"])
def test_settings_keep_their_values(source):
    if source == "the doctor's file":
        stored, settings = read_parameters(HERE / "settings.yaml"), load_settings(HERE / "settings.yaml")
    else:
        stored = dict(flatten(SUMMARY["provenance"]["settings"]))
        settings = settings_from(stored)
    today = dict(flatten(settings.model_dump(mode="json")))
    for name, value in stored.items():
        assert today[name] in (value, [value] if value else []), name  # a topic has become a list of topics


def test_a_summary_opens_as_a_replays():
    summary, samples = read_finished(REPLAY)
    assert SUMMARY.items() <= summary.items()
    assert len(samples) == summary["samples"]
    assert set(samples.camera) == {camera["name"] for camera in cameras_of(summary)} == {"/camera/image_raw/compressed"}


@pytest.mark.parametrize("form", ["as written", "as Humble records it, without definitions"])
def test_an_envelope_bag_keeps_every_field(tmp_path, form):
    packets, warnings = read(REPLAY / "envelope")
    if form != "as written":
        packets, _ = read(write_sqlite(tmp_path / "bag.db3", packets))
    with AnyReader([REPLAY / "envelope"]) as reader:
        written = [reader.deserialize(raw, connection.msgtype) for connection, _, raw in reader.messages()]
    assert (len(packets), warnings) == (75, [])
    assert holds_all_of([packet.message for packet in packets], written)

    reports = [unpack.report_of(packet.message) for packet in packets if packet.topic == "/pcd/samples"]
    samples = Samples.join([report.samples for report in reports])
    assert all(report.has_images for report in reports)
    assert {len(column) for column in vars(samples).values()} == {SUMMARY["samples"]}
    assert (samples.evidence & np.isnan(samples.bearing)).all()


def test_an_envelope_bag_plays_to_todays_subscribers(tmp_path):
    with Domain(tmp_path) as domain:
        kinds = {"samples": QualityReport, "image_health": ImageHealth, "envelope": SafetyEnvelope}
        for topic, kind in kinds.items():
            domain.listen(f"/pcd/{topic}", kind)
        domain.pcd("play", REPLAY / "envelope", "--loop")
        _, report = domain.next("/pcd/samples", lambda report: len(report.samples.distance), after=0)
        _, health = domain.next("/pcd/image_health", after=0)
        _, envelope = domain.next("/pcd/envelope", lambda envelope: envelope.estimates, after=0)
    assert list(report.samples.evidence) == [True] * len(report.samples.distance)
    assert (health.width, health.camera) == (960, "")
    assert {estimate.class_name for estimate in envelope.estimates} == {"vehicle", "pedestrian"}
