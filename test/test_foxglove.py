"""The layout has to name topics and fields that exist."""

import json
import re
from pathlib import Path

from pcd_ros.envelope.types import Status
from pcd_ros.messages import build
from pcd_ros.outputs import topics

TEXT = (Path(__file__).parents[1] / "config" / "foxglove.json").read_text(encoding="utf-8")
LAYOUT = json.loads(TEXT)


def test_every_path_leads_to_a_field_of_one_of_our_topics():
    types = {topics.absolute(topic): name for topic, name in topics.TYPES.items()}
    paths = re.findall(r'"(/[\w/]+)\.?(\w*)"', TEXT)
    assert len(paths) >= 8
    for topic, field in paths:
        assert hasattr(build(types[topic]), field or "__msgtype__"), (topic, field)


def test_every_panel_has_one_place():
    assert sorted(re.findall(r"\w+!\w+", json.dumps(LAYOUT["layout"]))) == sorted(LAYOUT["configById"])


def test_the_indicator_names_every_status():
    rules = LAYOUT["configById"]["Indicator!status"]["rules"]
    assert {int(rule["rawValue"]): rule["label"] for rule in rules} == {each.value: each.name for each in Status}
