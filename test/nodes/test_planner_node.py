"""The planner node against subscribers of the planners' own message types."""

from pathlib import Path

import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav2_msgs.msg import SpeedLimit
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_srvs.srv import SetBool
from support.ros import Domain, wait_for
from tier4_planning_msgs.msg import VelocityLimit, VelocityLimitClearCommand

from pcd_ros.nodes import wire

LIMIT = "/planning/scenario_planning/max_velocity_candidates"
CLEAR = "/planning/scenario_planning/clear_velocity_limit"
MONITOR = yaml.safe_load((Path(__file__).parents[2] / "config" / "nav2.yaml").read_text())
PERMIT = MONITOR["collision_monitor"]["ros__parameters"]["pcd"]["topic"]
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


def test_a_limit_is_an_error_until_a_planner_takes_it_and_can_be_released(tmp_path):
    def levels_are(*levels):
        return domain.next("/diagnostics", lambda d: tuple(each.level for each in d.status) == levels)[1].status

    with Domain(tmp_path) as domain:
        domain.listen("/diagnostics", DiagnosticArray)
        domain.node_process("planner_node", planner__nav2=True, planner__autoware=True, planner__top_speed=4)
        nav2, _, monitor = levels_are(ERROR, ERROR, ERROR)
        assert "no planner subscribes to /speed_limit" in nav2.message
        assert PERMIT in monitor.message

        domain.listen("/speed_limit", SpeedLimit)
        domain.listen(LIMIT, VelocityLimit, wire.LATCHED)
        domain.listen(CLEAR, VelocityLimitClearCommand, wire.LATCHED)
        permits = domain.listen(PERMIT, LaserScan, qos_profile_sensor_data)
        levels_are(OK, OK, OK)
        assert not permits
        _, limit = domain.next(LIMIT)
        assert (limit.max_velocity, limit.use_constraints, limit.constraints.min_acceleration) == (0, True, -1)

        assert domain.call("/pcd/release_limit", SetBool, data=True).success
        assert domain.next(CLEAR, lambda clear: clear.command, after=0)[1].sender == limit.sender
        levels_are(WARN, WARN, OK)
        assert not domain.next(PERMIT)[1].ranges
        domain.next("/speed_limit", lambda limit: limit.speed_limit == 0, after=0)
        assert domain.received["/speed_limit"][-1][1].speed_limit == 0

        assert domain.call("/pcd/release_limit", SetBool, data=False).success
        assert domain.next("/speed_limit")[1].speed_limit == pytest.approx(0.01)
        assert domain.next(LIMIT, lambda limit: limit.max_velocity == 0)

        speed_filter = domain.node.create_publisher(SpeedLimit, "/speed_limit", 10)
        wait_for(lambda: speed_filter.get_subscription_count() == 2, "the node to hear the speed filter")
        speed_filter.publish(SpeedLimit(percentage=True, speed_limit=0.1))
        domain.next("/speed_limit", lambda limit: limit.speed_limit == pytest.approx(0.004))
