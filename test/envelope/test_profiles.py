import json
import re
from dataclasses import replace

import numpy as np
import pytest
from support.envelope import CLEAR, FOG, TUNNEL, Vehicle, ranges, traffic, true_pcd, vehicles_only

from pcd_ros.cli.main import main
from pcd_ros.envelope.evidence.fit import fit
from pcd_ros.envelope.evidence.rows import OBJECT
from pcd_ros.envelope.profile import Profile, load_profile, pool, profile_of, save_profile
from pcd_ros.envelope.types import Status
from pcd_ros.errors import InputError
from pcd_ros.recordings.tables import write_samples
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.settings import DEFAULT_RULES, Settings


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A profile of a drive from a clear day into fog."""
    vehicle = Vehicle()
    vehicle.meet(80)
    vehicle.image = FOG
    vehicle.meet(50, seed=2, reach=30)
    path = tmp_path_factory.mktemp("profile") / "drive.yaml"
    save_profile(vehicle.stage.profile(), path)
    return path


def started(path, **options):
    return Vehicle(vehicles_only(profile=str(path)), **options)


def stored_range(path, condition=0):
    (conditions,) = load_profile(path).cameras.values()
    return assured(conditions[condition])


def assured(condition):
    return fit(condition.classes["vehicle"].evidence, [DEFAULT_RULES["braking"]]).result(0).assured_range


def only_condition(profile):
    ((condition,),) = profile.cameras.values()
    return condition


def table_profile(seed, seconds):
    return profile_of(traffic(seed, seconds, arrivals=0.5), Settings(), CLEAR)


def test_a_vehicle_starts_crosses_an_empty_road_and_stands(saved):
    vehicle = started(saved, step=0.5, detector_period=0.5)
    envelopes = vehicle.drive(300)
    vehicle.report = replace(vehicle.report, speed=0.0)
    envelopes += vehicle.drive(300)
    assert {each.status for each in envelopes} == {Status.PRIOR}
    assert ranges(envelopes) == pytest.approx(stored_range(saved))
    assert 0.8 < stored_range(saved) / true_pcd(60, 0.8) <= 1


def test_traffic_that_agrees_leaves_it_in_force(saved):
    vehicle = started(saved)
    assert ranges(vehicle.meet(40, seed=5) + vehicle.drive(10)).min() > 0


def test_each_condition_has_its_own_range_and_an_unknown_one_has_none(saved):
    vehicle = started(saved)
    vehicle.drive(2)
    for image, expected in [
        (FOG, stored_range(saved, 1)),
        (TUNNEL, 0),
        (CLEAR, stored_range(saved)),
    ]:
        vehicle.image = image
        envelope = vehicle.drive(3)[2]
        assert envelope.assured_range == pytest.approx(expected)
        assert expected or "no conditions like these" in envelope.reason
    assert 0 < stored_range(saved, 1) <= true_pcd(30, 0.8)


def test_it_gives_way_to_a_drop_and_is_back_when_the_drop_is_over(saved):
    vehicle = started(saved)
    vehicle.drive(1)
    assert ranges(vehicle.meet(10, reach=25)[10:] + vehicle.drive(60)).max() <= true_pcd(25, 0.8)
    envelope = vehicle.meet(20, seed=3)[-1]
    assert envelope.status == Status.PRIOR and envelope.assured_range > 0.8 * stored_range(saved)


def with_provisional_misses(saved):
    vehicle = started(saved)
    vehicle.drive(1)
    vehicle.report = replace(vehicle.report, provisional=Samples.of([20.0] * 18, 0, time=1.0, track=np.arange(18) % 6))
    return vehicle


def test_provisional_misses_shorten_it_at_once_and_only_while_they_last(saved):
    vehicle = with_provisional_misses(saved)
    assert vehicle.drive(0.2)[0].assured_range < 20
    vehicle.report = replace(vehicle.report, provisional=NO_SAMPLES)
    assert vehicle.drive(30)[-1].assured_range == pytest.approx(stored_range(saved))


def test_of_two_regimes_that_look_alike_the_poorer_is_saved():
    vehicle = Vehicle()
    vehicle.meet(60)
    vehicle.meet(30, seed=2, reach=30)
    evidence = only_condition(vehicle.stage.profile()).classes["vehicle"].evidence
    assert 0 < fit(evidence, [DEFAULT_RULES["nominal"]]).result(0).assured_range <= 30.5


@pytest.mark.parametrize("missed", [1, 6])
def test_neither_a_reset_nor_a_respawn_raises_the_range(saved, missed):
    vehicle = started(saved)
    time = np.repeat(np.arange(1, 4, 0.2), missed)
    last = vehicle.drive(8, Samples.of(np.full(len(time), 30.0), 0, time=time, track=np.arange(len(time)) % missed))[-1]
    assert last.assured_range < 30
    respawned = started(saved)
    respawned.stage.recall(json.loads(json.dumps(vehicle.stage.memory(), allow_nan=False)))
    vehicle.report = replace(vehicle.report, epoch=1)
    for each in (vehicle, respawned):
        envelopes = each.drive(1) + each.meet(2, seed=4, arrivals=0.2)
        assert ranges(envelopes).max() <= last.assured_range and envelopes[-1].regime == last.regime


@pytest.mark.parametrize(
    ("image", "view", "cause"),
    [
        (replace(CLEAR, detector="yolo 640x640"), 0.5, "detector 'detr 800x448', not 'yolo 640x640'"),
        (replace(CLEAR, width=1920, height=1080), 0.5, "camera 'camera 960x540', not 'camera 1920x1080'"),
        (CLEAR, 1.0, "field of view"),
    ],
)
def test_a_foreign_profile_is_refused_by_name(saved, image, view, cause):
    vehicle = started(saved)
    vehicle.image, vehicle.report = image, replace(vehicle.report, field_of_view=(-view, view))
    envelopes = vehicle.drive(1)
    assert ranges(envelopes).max() == 0
    assert envelopes[-1].warnings == (vehicle.stage.profile_refusal,)
    assert str(saved) in vehicle.stage.profile_refusal and cause in vehicle.stage.profile_refusal


def test_a_profile_of_bare_samples_is_for_tables_and_never_for_a_camera(tmp_path):
    path = tmp_path / "table.yaml"
    save_profile(profile_of(traffic(1, 60, class_name="Car"), Settings()), path)
    assert started(path, as_table=True).drive(1)[0].status == Status.PRIOR
    assert started(path).drive(1)[-1].assured_range == 0
    save_profile(profile_of(traffic(1, 60), Settings(), CLEAR), path)
    assert started(path).drive(1)[-1].status == Status.PRIOR


def test_it_serves_rules_that_it_was_not_saved_under(saved):
    settings = Settings(rules={"braking": {"quality": 0.6, "probability": 0.9}}, envelope={"profile": str(saved)})
    assert 0.7 < Vehicle(settings).drive(1)[-1].estimates[2].assured_range / true_pcd(60, 0.9, 0.6) <= 1


def test_a_vehicle_that_saves_each_day_adds_to_what_it_knew(saved, tmp_path):
    vehicle = started(saved)
    vehicle.meet(20, seed=7)
    vehicle.image = TUNNEL
    vehicle.meet(15, seed=8)
    (before,), (after,) = load_profile(saved).cameras.values(), vehicle.stage.profile().cameras.values()
    assert len(after) == 3 and after[0].objects > before[0].objects + 20 and after[1].objects == before[1].objects


def test_short_drives_assure_together_what_none_does_alone_in_any_order_and_however_often_repeated():
    drives = [table_profile(seed, 12) for seed in range(1, 9)]
    assert not any(assured(only_condition(each)) for each in drives)
    together = only_condition(pool(drives))
    assert together.objects == sum(only_condition(each).objects for each in drives)
    assert 0.8 < assured(together) / true_pcd(60, 0.8) <= 1
    again = only_condition(pool([pool(drives[3:]), *drives[::-1], pool(drives[:5])]))
    assert (again.objects, assured(again)) == (together.objects, pytest.approx(assured(together)))


def test_a_profile_stops_growing_and_keeps_the_same_objects_in_any_order(monkeypatch):
    monkeypatch.setattr("pcd_ros.envelope.evidence.rows.MAX_OBJECTS", 30)
    drives = [table_profile(seed, 40) for seed in range(1, 5)]
    one, other = (
        set(only_condition(pool(each)).classes["vehicle"].evidence[OBJECT]) for each in (drives, drives[::-1])
    )
    assert one == other and len(one) == 30


def test_two_detectors_of_one_camera_are_not_pooled():
    profiles = [profile_of(traffic(1, 10), Settings(), replace(CLEAR, detector=name)) for name in ("old", "new")]
    with pytest.raises(InputError, match="'old' and 'new'"):
        pool(profiles)


def test_neither_provisional_misses_nor_rows_that_are_no_evidence_are_saved():
    vehicle, samples = Vehicle(), traffic(1, 30)
    vehicle.drive(30, replace(samples, evidence=samples.track % 2 == 0))
    vehicle.report = replace(vehicle.report, provisional=Samples.of([20.0] * 9, 0, time=30.0, track=range(9)))
    vehicle.drive(0.2)
    profile = only_condition(vehicle.stage.profile())
    assert profile.objects == len(set(samples.track[samples.track % 2 == 0])) and assured(profile) > 20


def test_the_command_pools_replays_and_says_what_would_help(tmp_path, capsys):
    for seed in (1, 2):
        write_samples(tmp_path / f"{seed}.csv", traffic(seed, 5, arrivals=0.8))
        assert main(["replay", str(tmp_path / f"{seed}.csv"), "--out", str(tmp_path / str(seed))]) == 0
    out = str(tmp_path / "pooled.yaml")
    assert main(["profile", str(tmp_path / "1"), "--out", out]) == 0
    assert main(["profile", out, str(tmp_path / "1"), str(tmp_path / "2"), "--out", out]) == 0
    capsys.readouterr()
    assert main(["profile", out]) == 0
    said = capsys.readouterr().out
    objects = sum(len(set(traffic(seed, 5, arrivals=0.8).track)) for seed in (1, 2))
    assert re.search(rf"vehicle +braking +{objects} ", said) and "pedestrian: at least 14 more objects" in said
    (tmp_path / "empty").mkdir()
    assert main(["profile", str(tmp_path / "empty")]) == 2


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: text.index("        whereabouts:")], "cut short"),
        (lambda text: text.replace("objects: ", "objects: 1"), "changed after"),
        (lambda text: text.replace("objects: ", "objects: -"), "objects: Input should be greater"),
        (lambda text: text.replace("version: 3", "version: 4"), "version 4"),
        (lambda text: "base_frame: base_link", "not a profile"),
        (lambda text: "", "not a profile"),
        (lambda text: "{" + text, "not valid YAML"),
    ],
)
def test_a_damaged_file_is_refused_by_name(saved, tmp_path, damage, cause):
    path = tmp_path / "damaged.yaml"
    path.write_text(damage(saved.read_text()))
    with pytest.raises(InputError, match=rf"damaged\.yaml.*{cause}"):
        started(path)


def test_an_editor_may_add_a_comment_a_bom_and_other_line_ends(saved, tmp_path):
    path = tmp_path / "edited.yaml"
    path.write_text("# Test track, März\n" + saved.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert stored_range(path) == stored_range(saved)


def test_saving_replaces_only_a_profile_and_never_with_an_empty_one(saved, tmp_path):
    path, profile, text = tmp_path / "notes.yaml", load_profile(saved), saved.read_text()
    path.write_text("mine")
    with pytest.raises(InputError, match="not a profile"):
        save_profile(profile, path)
    with pytest.raises(InputError, match="no class has 5 objects"):
        save_profile(Profile(), saved)
    assert (path.read_text(), saved.read_text(), list(tmp_path.iterdir())) == ("mine", text, [path])


def test_a_reset_does_not_bring_it_back_to_a_camera_that_was_askew(saved):
    vehicle = started(saved)
    vehicle.drive(1)
    vehicle.report = replace(vehicle.report, calibration_fault="turned")
    assert vehicle.drive(1)[-1].status == Status.FAULT
    vehicle.report = replace(vehicle.report, calibration_fault="", epoch=1)
    assert ranges(vehicle.drive(5)).max() == 0
