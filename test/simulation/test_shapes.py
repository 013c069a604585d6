import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcd_ros.simulation import scenery
from pcd_ros.simulation.backdrop import RoadMap, backdrop
from pcd_ros.simulation.body_styles import STYLES
from pcd_ros.simulation.materials import Material
from pcd_ros.simulation.road import Bend, Road
from pcd_ros.simulation.shape_bank import Placed, ShapeBank
from pcd_ros.simulation.shapes import Shape, block
from pcd_ros.simulation.vehicles import vehicle

COURSE = [
    Bend(start=40, radius=10, angle=90),
    Bend(start=90, radius=60, angle=-50),
    Bend(start=160, radius=12, angle=-80),
]


def surface_of(shape, origin, rays):
    bank, rays = ShapeBank([shape]), np.ascontiguousarray(rays, np.float32)
    placed = Placed(np.zeros(1, int), np.zeros((1, 3)), np.eye(3)[None], np.ones(1))
    return bank.surface(placed, origin, rays, bank.alone(placed, origin, rays))


@given(st.integers(0, 10_000))
def test_rays_meet_a_block_where_the_slab_method_says(seed):
    random = np.random.default_rng(seed)
    low, high = -random.uniform(0.2, 2, 3), random.uniform(0.2, 2, 3)
    origin = random.normal(size=3)
    origin *= random.uniform(4, 200) / np.linalg.norm(origin)
    rays = (random.uniform(-3, 3, (200, 3)) - origin) * random.choice((1, 1, 1, -1), (200, 1))
    crossings = np.sort([(low - origin) / rays, (high - origin) / rays], axis=0)
    enters, leaves = crossings[0].max(axis=1), crossings[1].min(axis=1)

    shape = Shape([block(*zip(low, high, strict=True), Material.STEEL)])
    surface = surface_of(shape, origin, rays.T)

    clear_cut = np.abs(leaves - enters) > 1e-4
    assert (np.isin(np.arange(200), surface.ray) == ((enters < leaves) & (enters > 0)))[clear_cut].all()
    assert surface.t == pytest.approx(enters[surface.ray], rel=1e-4)


@pytest.mark.parametrize("kind", STYLES)
def test_a_vehicle_stands_on_the_ground_and_shows_glass_lamps_and_tyres(kind):
    shape = vehicle(kind)
    targets = np.random.default_rng(0).uniform(shape.low, shape.high, (4000, 3))
    origin = np.float32((-12, 6, 1.5))
    seen = set(surface_of(shape, origin, (targets - origin).T).material.tolist())
    assert shape.low[2] == pytest.approx(0)
    assert shape.high[0] - shape.low[0] == pytest.approx(STYLES[kind].length, abs=0.05)
    assert {Material.PAINT, Material.GLASS, Material.TAIL_LAMP, Material.TYRE} <= seen


@given(st.floats(-0.1, 0.1), st.floats(-0.2, 0.2), st.floats(-0.5, 0.5))
def test_rays_meet_a_sloping_road_on_its_surface(slope, side_slope, left):
    origin, rays = np.float32((1, 0.8, 1.5)), np.array([np.ones(50), np.full(50, left), np.linspace(-0.4, 0.1, 50)])
    met = backdrop(origin, np.float32(rays), Road(slope, side_slope), 0)
    x, y, z = (origin[:, None] + met.t * rays)[:, met.on_ground]
    assert len(z) > 5
    assert z == pytest.approx(slope * x * x / 100 + side_slope * y * y / 20, abs=1e-3)


@given(st.floats(40, 5000) | st.floats(-5000, -40) | st.none(), st.floats(0, 200))
def test_level_rays_on_a_bend_or_at_a_junction_end_at_the_first_row_of_trees(radius, travelled):
    road, bearing = Road(radius=radius) if radius else Road(bends=COURSE), np.linspace(-3.1, 3.1, 90)
    origin, rays = np.float32((1, 0, 1.5)), np.float32([np.cos(bearing), np.sin(bearing), 0 * bearing])
    t = backdrop(origin, rays, road, travelled).t
    way = (origin[:, None, None] + t * rays[:, None] * np.linspace(0, 1, 30)[:, None])[:, :, t < scenery.FAR]
    across = RoadMap(road, travelled).coordinates(way[0], way[1])[1]
    assert across.shape[1] >= 89  # one may look down the last straight
    assert np.abs(across[-1, :, None] - scenery.ROWS).min(axis=1).max() < 0.01
    assert scenery.ROWS[0] < across[:-1].min() < across[:-1].max() < scenery.ROWS[1]


@given(st.floats(0, 200), st.floats(-50, 100), st.floats(-9, 9))
def test_road_coordinates_undo_the_placing_on_a_course(travelled, ahead, across):
    road = Road(bends=COURSE)
    place, _ = road.seen_from(travelled, np.array([complex(travelled + ahead, across)]))
    assert RoadMap(road, travelled).coordinates(place.real, place.imag).ravel() == pytest.approx(
        (ahead, across), abs=1e-3
    )
