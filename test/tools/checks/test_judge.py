import math
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from pcd_ros.envelope.types import Sector, Status
from pcd_ros.errors import InputError
from pcd_ros.outputs import topics
from pcd_ros.settings import Settings
from pcd_ros.tools.checks import outputs
from pcd_ros.tools.checks.judge import Judge
from pcd_ros.tools.checks.result import Result
from pcd_ros.tools.checks.transport import Transport

FOG = {"fog": {"kind": "fog", "start": 4, "end": 8}}


def verdict(ranges, transport=None, **expectation):
    """Judge a range for each tenth of a second: None is a lost envelope, and 0 a FAULT."""
    judge = Judge(Settings(faults=FOG, expectations={"it": expectation}))
    for tick, metres in enumerate(ranges):
        if metres is not None:
            status = Status.OK if metres else Status.FAULT
            nominal = SimpleNamespace(class_name="vehicle", rule="nominal", assured_range=2 * metres, status=status)
            judge.add(tick / 10, SimpleNamespace(assured_range=metres, status=status, estimates=[nominal]))
    return judge.results(transport)[0]


@given(st.integers(0, 99), st.integers(0, 40), st.integers(1, 50))
def test_one_short_envelope_fails_a_check_exactly_when_it_is_inside_the_window(short, start, length):
    ranges = [29.9 if tick == short else 30 for tick in range(100)]
    result = verdict(ranges, at_least=30, start=start / 10, end=(start + length) / 10)
    assert result.outcome == ("fail" if start <= short < start + length else "pass")


@pytest.mark.parametrize(("within", "outcome"), [(1.2, "pass"), (1.25, "pass"), (1.19, "fail"), (0.5, "fail")])
def test_a_reaction_must_come_by_its_deadline_and_is_timed(within, outcome):
    result = verdict([40] * 52 + [10] * 28 + [40] * 20, below=20, after="fog", within=within)
    assert result.outcome == outcome
    assert "met after 1.20 s" in result.measured


def test_a_reaction_must_last_as_long_as_its_fault():
    assert verdict([40] * 42 + [0] * 38 + [40] * 20, status="FAULT", after="fog", within=0.5).outcome == "pass"
    relapse = verdict([40] * 42 + [0] * 20 + [40] * 38, status="FAULT", after="fog", within=0.5)
    assert (relapse.outcome, relapse.measured) == ("fail", "40.0 m, OK at 6.2 s")


def test_a_class_and_rule_pick_their_estimate():
    assert verdict([20] * 10, at_least=30).outcome == "fail"
    assert verdict([20] * 10, at_least=30, class_name="vehicle", rule="nominal").outcome == "pass"
    assert "no such estimate" in verdict([20] * 10, below=30, class_name="pedestrian").measured


@pytest.mark.parametrize(
    ("ranges", "times", "cause"),
    [
        ([], {}, "no envelope"),
        ([5] * 20 + [None] * 3 + [5] * 20, {}, "no envelope from 1.9 s to 2.3 s"),
        ([None] * 10 + [5] * 20, {}, "no envelope from 0.0 s to 1.0 s"),
        ([5] * 10 + [None] * 50 + [5], {"start": 2, "end": 3}, "no envelope from 0.9 s to 3.0 s"),
        ([5] * 20, {"start": 1, "end": 9}, "the run ends at 1.9 s"),
        ([5] * 20, {"start": 5}, "the run ends at 1.9 s"),
    ],
)
def test_nothing_passes_for_want_of_envelopes(ranges, times, cause):
    result = verdict(ranges, below=20, **times)
    assert result.outcome == "fail"
    assert result.measured.startswith(cause)


def test_two_lost_envelopes_are_tolerated_but_not_nodes_that_die_in_a_live_run():
    assert verdict([5] * 20 + [None] * 2 + [5] * 20, below=20).outcome == "pass"
    assert verdict([5] * 20, Transport(duration=5), below=20).measured == "no envelope from 1.9 s to 5.0 s"


def test_latency_and_losses_are_judged_live_and_skipped_on_a_replay():
    transport = Transport(duration=1, envelopes=10)
    for frame in range(10):
        transport.sent(1.7e9 + frame / 10, frame / 10)
    for frame in range(8):
        transport.answered(topics.IMAGE_HEALTH, 1.7e9 + frame / 10, frame / 10 + 0.01)
        transport.answered(topics.SAMPLES, 1.7e9 + frame / 10 + 2e-7, frame / 10 + 0.25)
    limits = ({"max_latency": 0.3}, {"max_latency": 0.2}, {"min_delivered": 0.8}, {"min_delivered": 0.9})
    assert [verdict([], transport, **limit).outcome for limit in limits] == ["pass", "fail", "pass", "fail"]
    assert verdict([], Transport(duration=1), max_latency=9).outcome == "fail"
    assert verdict([], max_latency=0.3).outcome == "skip"
    assert "Lost: 2 of 10 images, 0 of 10 envelopes" in outputs.transport_table(transport)


@pytest.mark.parametrize(
    "expectation",
    [
        {},
        {"at_least": 30, "below": 20},
        {"below": 20, "start": 5, "end": 4},
        {"below": 20, "rule": "nominal"},
        {"below": 20, "class_name": "tram"},
        {"below": 20, "class_name": "vehicle", "rule": "norminal"},
        {"below": 20, "after": "rain"},
        {"below": 20, "after": "fog", "within": 5},
        {"status": "BROKEN"},
    ],
)
def test_an_expectation_that_cannot_be_judged_is_refused(expectation):
    with pytest.raises((InputError, ValidationError)):
        verdict([], **expectation)


def test_verdicts_become_a_table_junit_and_an_exit_status(tmp_path):
    results = [Result("<a & b>", "x", "y", "pass"), Result("b", "x", "y", "skip"), Result("c", "near", "far", "fail")]
    outputs.write_junit(results, tmp_path / "new" / "checks.xml")
    suite = ElementTree.parse(tmp_path / "new" / "checks.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [(case.get("name"), case[0].tag) for case in suite] == [
        ("<a & b>", "system-out"),
        ("b", "skipped"),
        ("c", "failure"),
    ]
    assert outputs.table(results).splitlines()[3].split() == ["c", "FAIL", "near", "far"]
    assert (outputs.exit_status(results[:2]), outputs.exit_status(results)) == (0, 1)


@pytest.mark.parametrize(
    ("subject", "measured"),
    [
        ({"bearing": 10}, "20.0 m, OK"),
        ({"bearing": 10, "class_name": "vehicle"}, "50.0 m, OK"),
        ({"bearing": -180}, "0.0 m, FAULT at 0.0 s"),
        ({"bearing": -90}, "the envelope has no such estimate at 0.0 s"),
    ],
)
def test_a_bearing_is_judged_on_its_sector_and_the_worst_required_class(subject, measured):
    ranges = {"vehicle": 50, "pedestrian": 20, "cyclist": 5}
    coverage = [Sector(-0.5, 0.5, name, "front", Status.OK, metres, "") for name, metres in ranges.items()]
    coverage.append(Sector(2.5, math.pi, "vehicle", "rear", Status.FAULT, 0, ""))
    judge = Judge(Settings(expectations={"it": subject | {"at_least": 10}}))
    judge.add(0, SimpleNamespace(required_classes=("vehicle", "pedestrian")), coverage)
    assert judge.results()[0].measured == measured
