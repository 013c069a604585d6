import numpy as np
import pytest
from support.reference import obstacles_among, record

from pcd_ros.sensors.types import Cloud
from pcd_ros.simulation.road import ground_height


@pytest.mark.parametrize("slope", [0.0, 0.03])
def test_a_dip_is_followed_beyond_the_last_returns_from_the_road(slope):
    drive = record(f"{{duration: 0.2, slope: {slope}, lidar: {{beams: 64, lowest: -15}}}}")
    sweep = next(data for _, _, data in drive.events if isinstance(data, Cloud))
    under_us, ahead = obstacles_among(sweep.points.T)[0].ground.at(np.array([0j, 100]))
    assert ahead - under_us == pytest.approx(ground_height(100, slope), abs=0.7)
