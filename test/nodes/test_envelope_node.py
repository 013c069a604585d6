"""The envelope node and its consumers, fed with reports by the test."""

import signal
import sys
import time
from pathlib import Path

import pytest
from autoware_internal_planning_msgs.msg import VelocityLimit
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav2_msgs.msg import SpeedLimit
from pcd_ros.msg import SafetyEnvelope
from rcl_interfaces.srv import SetParameters
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger
from support.feed import healthy_chain
from support.replays import profile_of_another_detector
from support.ros import Domain, wait_for

from pcd_ros.nodes import wire

ENVELOPE = "/pcd/envelope"
AUTOWARE = "/planning/scenario_planning/max_velocity_candidates"
VEHICLES = {"required_classes": "[vehicle]"}


@pytest.fixture
def domain(tmp_path):
    with Domain(tmp_path) as domain:
        domain.listen(ENVELOPE, SafetyEnvelope)
        yield domain


def test_lifecycle_and_parameters(domain):
    def change(transition):
        return domain.call("/pcd/envelope_node/change_state", ChangeState, transition=Transition(id=transition)).success

    def assign(name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return domain.call("/pcd/envelope_node/set_parameters", SetParameters, parameters=parameters).results[0]

    node = domain.node_process("envelope_node", autostart=False, envelope__deceleration=5)
    assert assign("envelope.reaction_time", 1).successful
    assert "envelope.deceleration" in assign("envelope.deceleration", -1.0).reason
    assert change(Transition.TRANSITION_CONFIGURE)
    assert "clean up" in assign("envelope.reaction_time", 2.0).reason
    assert not domain.received[ENVELOPE]
    assert change(Transition.TRANSITION_ACTIVATE)
    _, envelope = domain.next(ENVELOPE, lambda e: e.status == SafetyEnvelope.FAULT)
    assert (envelope.assured_range, len(envelope.estimates)) == (0, 9)
    assert "silent" in envelope.reason
    stamp, until = (t.sec + 1e-9 * t.nanosec for t in (envelope.header.stamp, envelope.valid_until))
    assert until - stamp == pytest.approx(0.3, abs=1e-5)
    assert "boat" in assign("required_classes", ["boat"]).reason
    assert assign("required_classes", ["vehicle"]).successful
    domain.next(ENVELOPE, lambda e: e.required_classes == ["vehicle"])
    assert change(Transition.TRANSITION_DEACTIVATE)
    wait_for(lambda: not domain.node.count_publishers(ENVELOPE), "the publisher to go")
    assert change(Transition.TRANSITION_ACTIVATE)
    domain.next(ENVELOPE)

    wait_for(lambda: '["vehicle"]' in next(domain.folder.rglob("memory-*.json")).read_text(), "the classes to be kept")
    node.kill()
    wait_for(lambda: not domain.received[ENVELOPE][-1][0] > time.monotonic() - 0.3, "the node to go")
    domain.node_process("envelope_node", envelope__deceleration=5, envelope__reaction_time=1)
    assert domain.next(ENVELOPE)[1].required_classes == ["vehicle"]


def test_a_misspelt_parameter_ends_the_node_with_one_line(domain):
    process = domain.node_process("envelope_node", envelope__decelaration=5)
    assert process.wait(60) == 2
    assert process.log.read_text().splitlines() == [
        "envelope_node: unknown setting envelope.decelaration; the nearest is envelope.deceleration"
    ]


def test_a_profile_of_another_detector_ends_the_node_as_it_does_a_replay(domain):
    with healthy_chain(domain):
        node = domain.node_process("envelope_node", envelope__profile=profile_of_another_detector(domain.folder / "p"))
        assert node.wait(60) == 2
    assert "last year's" in node.log.read_text().splitlines()[-1]


def test_the_envelope_goes_on_when_simulated_time_stands(domain):
    domain.node_process("envelope_node", use_sim_time=True)
    assert domain.next(ENVELOPE, lambda e: e.status == SafetyEnvelope.FAULT)[1].header.stamp.sec == 0


def test_consumers_follow_the_envelope_and_stop_when_its_node_dies(domain):
    events = []
    callbacks = SubscriptionEventCallbacks(
        deadline=lambda _: events.append("deadline"),
        liveliness=lambda event: events.append("alive" if event.alive_count else "lost"),
    )
    domain.node.create_subscription(SafetyEnvelope, ENVELOPE, lambda _: None, wire.ENVELOPE, event_callbacks=callbacks)
    domain.listen("/speed_limit", SpeedLimit)
    domain.listen(AUTOWARE, VelocityLimit, wire.LATCHED_NEWEST)
    node = domain.node_process("envelope_node", **VEHICLES)
    domain.node_process("planner_node", planner__nav2=True, planner__autoware=True, planner__top_speed=4)
    consumer = domain.start(sys.executable, Path(__file__).parents[2] / "examples" / "consumer.py")
    with healthy_chain(domain):
        domain.next(ENVELOPE, lambda e: e.status == SafetyEnvelope.OK and e.max_speed > 4)
        assert not domain.next("/speed_limit", lambda limit: 3.99 < limit.speed_limit < 4)[1].percentage
        assert domain.next(AUTOWARE, lambda limit: limit.max_velocity == 4)[1].sender == "/pcd/planner_node"
        wait_for(lambda: "m/s: vehicle" in consumer.log.read_text(), "the example to follow")
        events.clear()
        node.kill()
        domain.next("/speed_limit", lambda limit: 0 < limit.speed_limit < 0.1)
        domain.next(AUTOWARE, lambda limit: limit.max_velocity == 0)
        wait_for(lambda: {"deadline", "lost"} <= set(events), "the QoS events")
        wait_for(lambda: consumer.log.read_text().endswith("limit 0.0 m/s: no valid envelope\n"), "the example to stop")


def test_a_saved_profile_starts_the_next_drive_and_stays_contradicted_through_a_respawn(domain):
    with healthy_chain(domain) as quality:
        node = domain.node_process("envelope_node", **VEHICLES)
        domain.next(ENVELOPE, lambda e: e.estimates[0].objects > 40)
        reply = domain.call("/pcd/save_profile", Trigger)
        assert reply.success, reply.message
        node.send_signal(signal.SIGTERM)
        assert node.wait(60) == 0

        quality[0] = None
        node = domain.node_process("envelope_node", envelope__profile=reply.message, **VEHICLES)
        assert domain.next(ENVELOPE, lambda e: e.status == SafetyEnvelope.PRIOR)[1].assured_range > 40
        quality[0] = 0.0
        _, dropped = domain.next(ENVELOPE, lambda e: e.regime > 0)
        quality[0] = None
        memory = next(domain.folder.rglob("memory-*.json"))
        wait_for(lambda: '"regime": 0' not in memory.read_text(), "the drop to be remembered")
        domain.next(ENVELOPE, after=time.monotonic() + 0.5)
        node.kill()
        node.wait()

        respawned, last = time.monotonic(), domain.received[ENVELOPE][-1][1]
        domain.node_process("envelope_node", envelope__profile=reply.message, **VEHICLES)
        _, envelope = domain.next(ENVELOPE, lambda e: e.reason.startswith("vehicle"), after=respawned + 0.5)
        assert envelope.regime >= dropped.regime
        assert envelope.assured_range <= last.assured_range < 40
