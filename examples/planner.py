"""A planner for `pcd drive --live`: it cruises, and keeps under the limit. It does not brake for what it sees."""

import contextlib

import rclpy
from geometry_msgs.msg import Twist
from pcd_ros.msg import SafetyEnvelope
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.time import Time

CRUISE = 14.0  # m/s


class Planner(Node):
    def __init__(self) -> None:
        super().__init__("example_planner")
        self.envelope = SafetyEnvelope()
        self.commands = self.create_publisher(Twist, "/cmd_vel", 1)
        self.create_subscription(SafetyEnvelope, "/pcd/envelope", self.on_envelope, 1)
        self.create_timer(0.05, self.plan)

    def on_envelope(self, envelope: SafetyEnvelope) -> None:
        self.envelope = envelope

    def plan(self) -> None:
        command = Twist()
        if self.get_clock().now() <= Time.from_msg(self.envelope.valid_until):
            command.linear.x = min(CRUISE, self.envelope.max_speed)
        self.commands.publish(command)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Planner())
