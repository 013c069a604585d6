"""The planner node against subscribers of the planners' own message types."""

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav2_msgs.msg import SpeedLimit
from std_srvs.srv import SetBool
from support.ros import Domain
from tier4_planning_msgs.msg import VelocityLimit, VelocityLimitClearCommand

from pcd_ros.nodes import wire

LIMIT = "/planning/scenario_planning/max_velocity_candidates"
CLEAR = "/planning/scenario_planning/clear_velocity_limit"


def test_a_limit_is_an_error_until_a_planner_takes_it_and_can_be_released(tmp_path):
    def all_are(level):
        return domain.next("/diagnostics", lambda d: [each.level for each in d.status] == [level] * 2)[1].status

    with Domain(tmp_path) as domain:
        domain.listen("/diagnostics", DiagnosticArray)
        domain.node_process("planner_node", planner__nav2=True, planner__autoware=True, planner__top_speed=4)
        assert "no planner subscribes to /speed_limit" in all_are(DiagnosticStatus.ERROR)[0].message

        domain.listen("/speed_limit", SpeedLimit)
        domain.listen(LIMIT, VelocityLimit, wire.LATCHED)
        domain.listen(CLEAR, VelocityLimitClearCommand, wire.LATCHED)
        all_are(DiagnosticStatus.OK)
        _, limit = domain.next(LIMIT)
        assert (limit.max_velocity, limit.use_constraints, limit.constraints.min_acceleration) == (0, True, -1)

        assert domain.call("/pcd/release_limit", SetBool, data=True).success
        assert domain.next(CLEAR, lambda clear: clear.command, after=0)[1].sender == limit.sender
        all_are(DiagnosticStatus.WARN)
        domain.next("/speed_limit", lambda limit: limit.speed_limit == 0, after=0)
        assert domain.received["/speed_limit"][-1][1].speed_limit == 0

        assert domain.call("/pcd/release_limit", SetBool, data=False).success
        assert domain.next("/speed_limit")[1].speed_limit == pytest.approx(0.01)
        assert domain.next(LIMIT, lambda limit: limit.max_velocity == 0)
