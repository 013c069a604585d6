import numpy as np
import pytest
from support.envelope import traffic, true_pcd

from pcd_ros.metric import GRID, evaluate
from pcd_ros.recordings.tables import read_samples


def sweeps(objects, quality_at, distances=None):
    """Every object is seen at the same distances."""
    distances = np.arange(5.0, 100.5) if distances is None else distances
    distance, track = np.tile(distances, objects), np.repeat(np.arange(objects), len(distances))
    return evaluate(distance, quality_at(distance, track), track)


def of_traffic(seed, seconds):
    samples = traffic(seed, seconds, reach=45)
    return evaluate(samples.distance, samples.quality, samples.track)


def test_the_surface_is_close_to_the_truth():
    assert np.abs(of_traffic(1, 600).surface - true_pcd(45, GRID, GRID[:, None])).mean() < 1.2


def test_the_bound_and_the_interval_hold_about_as_often_as_they_say():
    results = [of_traffic(seed, 50) for seed in range(40)]
    assured = np.array([result.assured_range(0.5, 0.5) for result in results])
    apcd = true_pcd(45, GRID, GRID[:, None]).mean()
    assert (assured > 45).sum() <= 3
    assert np.median(assured) > 0.88 * 45
    assert sum(low <= apcd <= high for low, high in (result.apcd_interval for result in results)) >= 34


def test_a_level_curve_just_under_the_probability_assures_nothing():
    rng = np.random.default_rng(0)
    assured = [
        evaluate(rng.uniform(5, 100, 200), rng.random(200) < 0.45, np.arange(200)).assured_range(0.5, 0.5)
        for _ in range(100)
    ]
    assert np.count_nonzero(assured) <= 9


@pytest.mark.parametrize(("probability", "needed"), [(0.5, 5), (0.8, 14), (0.01, 2)])
def test_objects_are_counted_and_frames_are_not(probability, needed):
    def flawless(objects):
        return sweeps(objects, lambda distance, _: np.full(len(distance), 0.9))

    assert flawless(needed - 1).assured_range(0.5, probability) == 0
    assert flawless(needed - 1).pcd(0.5, probability) == 100
    assert flawless(needed).assured_range(0.5, probability) > 95
    assert flawless(needed).limited_by_evidence(0.5, probability)


def test_a_cliff_is_not_smoothed_over():
    result = sweeps(30, lambda distance, _: np.where(distance <= 40, 0.95, 0))
    assert (result.surface == 40).all()
    assert not result.limited.any()
    assert 39 <= result.assured_range(0.5, 0.8) <= 40


def test_nearer_evidence_does_not_vouch_for_a_gap_or_for_a_lone_far_object():
    gap = sweeps(30, lambda distance, _: 0.95 * (distance < 50), np.r_[5:31.0, 80:101.0])
    assert (gap.surface == 30).all()
    lone = evaluate(np.r_[np.full(50, 20.0), 90], np.full(51, 0.9), np.arange(51))
    assert lone.assured_range(0.5, 0.5) == 20


def test_farther_evidence_vouches_for_nearer_distances_unless_they_contradict_it():
    one_near_miss = sweeps(20, lambda distance, track: 0.9 * ((track > 0) | (distance > 10)))
    assert one_near_miss.assured_range(0.5, 0.8) > 95
    hole = sweeps(20, lambda distance, _: 0.9 * ((distance <= 20) | (distance > 28)))
    assert hole.pcd(0.5, 0.5) == hole.assured_range(0.5, 0.5) == 20
    blind_up_close = sweeps(1, lambda distance, _: 0.9 * (distance > 25), np.linspace(4, 200, 300))
    assert blind_up_close.pcd(0.5, 0.5) == 0


@pytest.mark.parametrize(("odd", "has_range"), [(2, True), (3, True), (8, False)])
def test_a_few_missed_objects_that_come_nearer_than_the_rest_do_not_make_their_band_worse(odd, has_range):
    distance, track = np.tile(np.arange(5.0, 60, 0.5), 150), np.repeat(np.arange(150), 110)
    seen = (track < odd) | (distance >= np.where(track < 20, 8, 13))
    result = evaluate(distance[seen], 0.9 * (track[seen] >= odd), track[seen])
    assert (result.assured_range(0.5, 0.8) > 50) == has_range


def test_one_object_that_stays_does_not_outvote_many():
    distance = np.r_[np.full(6000, 50.0), np.full(20, 50.0), np.full(20, 20.0)]
    quality = np.r_[np.full(6000, 0.9), np.zeros(20), np.full(20, 0.9)]
    assert evaluate(distance, quality, np.r_[np.zeros(6000), np.arange(1, 41)]).pcd(0.5, 0.5) == 20


def test_a_step_in_the_spread_is_one_change_point():
    rng = np.random.default_rng(2)
    distance = rng.uniform(5, 150, 600)
    result = evaluate(distance, np.clip(0.8 - distance / 400 + rng.normal(0, np.where(distance < 70, 0.02, 0.1)), 0, 1))
    assert result.change_points == pytest.approx([70], abs=4)
    assert result.sigma([30, 120]) == pytest.approx([0.02, 0.1], rel=0.2)
    assert result.mean([40, 120]) == pytest.approx([0.7, 0.5], abs=0.03)


@pytest.mark.parametrize("name", ["rrc_car", "yolov3_car", "yolox_pedestrian"])
def test_on_real_detectors_it_predicts_other_tracks_better_than_the_paper(data, name):
    samples = read_samples(data / "series" / f"{name}.csv")
    errors = dict.fromkeys(("calibrated", "published"), 0.0)
    for fold in range(5):
        known, held = samples[samples.track % 5 != fold], samples[samples.track % 5 == fold]
        for estimator in errors:
            result = evaluate(known.distance, known.quality, known.track, estimator)
            errors[estimator] += sum(
                ((result.probability(held.distance, q) - (held.quality > q)) ** 2).sum() for q in GRID
            )
    assert errors["calibrated"] < errors["published"]
