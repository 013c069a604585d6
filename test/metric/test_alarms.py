import numpy as np
import pytest

from pcd_ros.metric.alarms import RARITY, alarms


def fails(shares, usual=0.95):
    shares = np.atleast_2d(np.asarray(shares, float))
    return alarms(shares, np.ones(shares.shape), 0.8, usual).onset


@pytest.mark.parametrize("share", [0.8, 0.87, 0.95])
def test_objects_that_are_as_usual_seldom_raise_an_alarm(share):
    """Found always or never is the worst case. Two bets begin at each of 100 objects."""
    drives = np.random.default_rng(0).random((4000, 100)) < share
    assert np.mean(fails(drives, share) >= 0) <= 4 * 100 * np.exp(-RARITY)


def test_three_missed_objects_are_none_and_five_are_one_from_where_they_began():
    assert fails([1] * 50 + [0] * 3) < 0
    assert fails([1] * 50 + [0] * 5) == 50


def test_it_ends_only_when_objects_have_shown_the_rule_again_however_long_it_lasted():
    assert fails([1] * 50 + [0] * 5 + [1] * 15) >= 0
    assert fails([1] * 50 + [0] * 500 + [1] * 22) < 0


def test_many_objects_that_are_each_a_little_under_the_rule_raise_one():
    shares = np.random.default_rng(0).binomial(22, 0.72, (200, 60)) / 22
    assert np.mean(fails(shares) >= 0) > 0.97
