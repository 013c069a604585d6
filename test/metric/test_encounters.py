import numpy as np
import pytest
from scipy import stats

from pcd_ros.metric.encounters import Outcome, Tracker, encounters
from pcd_ros.metric.risk import Risk

USUAL = Tracker(3, 5)


def met(frames, stopping=20.0, tracker=USUAL):
    """One object that closes in from 30 m by a metre a frame; `#` is a good frame."""
    step = np.arange(len(frames))
    found = encounters(0 * step, step / 10, 30.0 - step, np.array([*frames]) == "#", stopping, tracker)
    return found.confirmed_at[0], round(found.longest_gap[0], 6), found.outcome[0]


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ("##############", (28, 0, Outcome.IN_TIME)),
        ("..#.#.#...####", (24, 0.3, Outcome.IN_TIME)),
        ("........######", (20, 0, Outcome.IN_TIME)),
        (".........#####", (19, 0, Outcome.LATE)),
        ("#..#..#..#..#.", (0, 0, Outcome.LATE)),
        ("###.......####", (28, 0.7, Outcome.LOST)),
        ("###.....######", (28, 0.5, Outcome.IN_TIME)),
        ("###....", (28, 0.4, Outcome.STAYED_FAR)),
    ],
)
def test_an_object_is_in_time_if_the_tracker_holds_it_at_the_stopping_distance(frames, expected):
    assert met(frames) == expected


def test_an_object_that_no_detector_could_confirm_in_time_is_not_judged():
    assert [met(frames, 28.5)[2] for frames in ("######", "......")] == [Outcome.TOO_NEAR] * 2
    assert met("######", 28.5, Tracker(1, 1))[2] == Outcome.IN_TIME


@pytest.mark.parametrize("is_found", [True, False])
def test_an_object_that_comes_out_from_behind_another_too_near_is_not_judged_whether_it_is_found_or_not(is_found):
    def outcome(in_sight):
        step, in_sight = np.arange(14), np.array([*in_sight]) == "#"
        return encounters(0 * step, step / 10, 30.0 - step, np.full(14, is_found), 20.0, USUAL, in_sight).outcome[0]

    assert outcome("............##") == outcome(".........#####") == outcome("###.........##") == Outcome.TOO_NEAR
    assert outcome("........######") == outcome("#########...##") == (Outcome.IN_TIME if is_found else Outcome.LATE)
    assert outcome("##########....") == Outcome.STAYED_FAR


def test_the_time_for_which_an_object_was_hidden_is_no_gap():
    time = np.array([0, 0.1, 0.2, 0.3, 5.0, 5.1])
    found = encounters(np.zeros(6), time, np.full(6, 30.0), np.array([1, 1, 1, 0, 0, 1], bool), 0.0, USUAL)
    assert found.longest_gap == pytest.approx([0.2])


@pytest.mark.parametrize("seed", range(5))
def test_objects_do_not_affect_each_other_whatever_the_order_of_the_rows(seed):
    random = np.random.default_rng(seed)
    texts = ["".join(random.choice(["#", "."], random.integers(1, 25))) for _ in range(40)]
    objects, step = np.array([(at, step) for at, text in enumerate(texts) for step in range(len(text))]).T
    order, good = random.permutation(len(step)), np.array([*"".join(texts)]) == "#"
    found = encounters(objects[order], step[order] / 10, 30.0 - step[order], good[order], 20.0, USUAL)
    assert list(zip(found.confirmed_at, found.longest_gap.round(6), found.outcome, strict=True)) == [*map(met, texts)]


def test_no_frames_give_no_risk():
    found = encounters(np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(0, bool), 20.0, USUAL)
    figures = Risk.of(found.outcome, found.judged_at).figures(0.01, 1.0)
    assert [figures[key] for key in ("judged", "late_share_bound", "late_per_100_km_bound", "more_km")] == [
        0,
        *[None] * 3,
    ]


def test_independent_objects_get_the_exact_bounds():
    figures = Risk.of((np.arange(200) % 50 == 0) * 1, 100.0 * np.arange(200)).figures(0.01, km=50)
    exact = stats.binomtest(4, 200, alternative="less").proportion_ci(0.95).high
    assert figures["late_share_bound"] == pytest.approx(exact)
    assert figures["late_per_100_km_bound"] == pytest.approx(2 * stats.chi2.ppf(0.95, 10) / 2)
    assert figures["more_km"] is None  # 2 % are late


def test_one_in_a_hundred_takes_299_flawless_encounters():
    figures = Risk(100, 0, 0, 0, 1.0).figures(0.01, km=10)
    assert (figures["more_encounters"], figures["more_km"]) == pytest.approx((199, 19.9), rel=0.02)
    assert Risk.pooled([Risk(100, 0, 0, 0, 1.0)] * 3).more_needed(0.01) == 0


def test_the_bound_holds_when_groups_are_late_together():
    random, groups = np.random.default_rng(0), 40
    time = np.repeat(10.0 * np.arange(groups), 4)
    bounds = [Risk.of(np.repeat(random.random(groups) < 0.05, 4) * 1, time).upper_share() for _ in range(400)]
    assert np.mean(np.array(bounds) >= 0.05) >= 0.94
