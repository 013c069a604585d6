import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reference import obstacles_among, rings

TERRAINS = {
    "flat": lambda x, y: 0 * x,
    "tilted sensor": lambda x, y: 0.06 * x - 0.05 * y,
    "hill": lambda x, y: 0.08 * np.logaddexp(0, (x - 22) / 5) * 5,
    "dip": lambda x, y: -0.0004 * x**2,
    "camber and kerb": lambda x, y: -0.02 * np.abs(y) + 0.14 * (np.abs(y) > 5),
}


def rear_of_a_car(x, y, ground, columns=12, rows=6):
    across, up = np.meshgrid(np.linspace(-0.85, 0.85, columns), np.linspace(0.35, 1.45, rows))
    return np.array([np.full(across.size, x), y + across.ravel(), ground + up.ravel()], np.float32)


@pytest.mark.parametrize("beams", [16, 128])
@pytest.mark.parametrize("name", TERRAINS)
def test_the_ground_is_removed_and_a_car_keeps_its_height(name, beams):
    terrain = TERRAINS[name]
    points = np.hstack([rings(beams, terrain), rear_of_a_car(28, 2, terrain(np.array(28.0), np.array(2.0)) - 1.8)])
    clusters = obstacles_among(points)[1]
    tall = clusters["height"] > 0.5
    assert clusters["centre"][tall] == pytest.approx([28 + 2j], abs=0.2)
    assert clusters["height"][tall] == pytest.approx([1.45], abs=0.25)


def test_a_dozen_points_at_110_m_are_one_object():
    points = np.hstack([rings(64), rear_of_a_car(110, -4, -1.8, columns=4, rows=3)])
    clusters = obstacles_among(points)[1]
    assert clusters["centre"] == pytest.approx([110 - 4j], abs=0.3)
    assert clusters["height"] == pytest.approx([1.45], abs=0.3)


@pytest.mark.parametrize("bearing", [90, 180, -135])
def test_a_car_is_one_object_at_any_bearing(bearing):
    points, turn = np.hstack([rings(64), rear_of_a_car(28, 0, -1.8)]), np.exp(1j * np.radians(bearing))
    turned = (points[0] + 1j * points[1]) * turn
    _, clusters = obstacles_among(np.array([turned.real, turned.imag, points[2]]))
    assert clusters["centre"] == pytest.approx([28 * turn], abs=0.2)


def test_mirror_images_under_a_wet_road_do_not_lower_the_ground():
    car = rear_of_a_car(20, 0, -1.8)
    mirrored = car * np.float32([[1], [1], [-1]]) - np.float32([[0], [0], [3.6]])
    clusters = obstacles_among(np.hstack([rings(64), car, mirrored]))[1]
    assert clusters["height"] == pytest.approx([1.45], abs=0.1)


def test_a_tree_does_not_join_the_cars_under_it():
    crown = np.array(np.meshgrid([20.0], np.linspace(-3, 3, 60), [1.2, 1.5]), np.float32).reshape(3, -1)
    points = np.hstack([rings(64), rear_of_a_car(20, 1.6, -1.8), rear_of_a_car(20, -1.6, -1.8), crown])
    assert obstacles_among(points)[1]["height"] == pytest.approx([1.45, 1.45], abs=0.1)


@given(st.integers(1, 300), st.floats(0.01, 400), st.integers(0, 99))
def test_any_points_give_finite_obstacles(count, scale, seed):
    distance, bearing, rise = np.random.default_rng(seed).uniform([0, -3.2, -0.3], [scale, 3.2, 0.3], (count, 3)).T
    points = np.array([distance * np.cos(bearing), distance * np.sin(bearing), distance * rise], np.float32)
    obstacles, clusters = obstacles_among(points)
    assert clusters["points"].sum() == obstacles.cells["points"].sum() <= count
    assert np.isfinite([*clusters["centre"], *clusters["height"], *obstacles.reach, *obstacles.ground.plane]).all()
