"""What our lifecycle nodes share: parameters, transitions, steady timers and serialised topics."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType  # type: ignore[attr-defined]  # Humble has ClockType only here
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import QoSProfile

from pcd_ros.definitions import installed
from pcd_ros.errors import InputError, one_line
from pcd_ros.messages import Packet, serialize
from pcd_ros.nodes import wire
from pcd_ros.nodes.hang_timer import HUNG_AFTER, LOADING, HangTimer
from pcd_ros.outputs import diagnostics, topics
from pcd_ros.settings import Settings
from pcd_ros.settings.file import NODE_PARAMETERS, declared, flatten, settings_from

SIGNAL_LATENCY = 0.1  # s: Python sees a signal only when rcl's wait returns
SIGN_OF_LIFE = 0.5  # s between two of them
CHANGEABLE = {"required_classes"}  # the settings that a configured node takes


class Shell(LifecycleNode):
    """A node that loads its stage on configure, and has topics and timers only while it is active."""

    LOAD_TIME = LOADING  # s that `load` may take
    settings: Settings

    def __init__(self, name: str) -> None:
        super().__init__(name, namespace=topics.NAMESPACE, automatically_declare_parameters_from_overrides=True)
        self.while_active = ExitStack()
        self._outlets: dict[str, Any] = {}
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._configured = False
        self._failure: Exception | None = None
        self._declare_settings()
        self.add_on_set_parameters_callback(self._on_set_parameters)

    def load(self) -> None:
        """Do what is slow or can fail on bad settings."""

    def unload(self, for_good: bool) -> None:
        """Put away what `load` made: `for_good` on a lifecycle transition, and otherwise on a stop signal."""

    def start(self) -> None:
        """Open topics and timers."""
        raise NotImplementedError

    def change(self, settings: Settings) -> None:
        """Take settings that differ from the present ones in what is CHANGEABLE."""
        self.settings = settings

    def is_stuck(self) -> bool:
        """Whether work on another thread has hung."""
        return False

    def run(self, hang_timer: HangTimer) -> None:
        """Spin until interrupted. With `autostart` the node activates itself, which a respawned one must."""
        self._hang_timer, executor = hang_timer, SingleThreadedExecutor()
        executor.add_node(self)
        try:
            if self.get_parameter("autostart").value:
                for trigger in (self.trigger_configure, self.trigger_activate):
                    trigger()
                    if self._failure:
                        raise self._failure
            gc.freeze()  # a full collection over all that was imported would stall the node for 20 to 60 ms
            while True:
                if not self.is_stuck():
                    hang_timer.allow(HUNG_AFTER)
                until = time.monotonic() + SIGN_OF_LIFE
                while time.monotonic() < until:
                    executor.spin_once(SIGNAL_LATENCY)
        except KeyboardInterrupt:
            hang_timer.allow(LOADING)
            self.while_active.close()
            self._unload(for_good=False)
        finally:
            self.while_active.close()
            self.destroy_node()

    def ros_time(self) -> float:
        """Seconds on the ROS clock, which stamps follow. Watchdogs use steady time instead."""
        return self.get_clock().now().nanoseconds * 1e-9

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """A timer on steady time, which runs on when a simulated clock stops."""
        self.while_active.callback(self.destroy_timer, self.create_timer(period, callback, clock=self._steady))

    def offer(self, topic: str, qos: QoSProfile = wire.RELIABLE) -> None:
        """Open a topic for `send`, unless it is open."""
        if topic not in self._outlets:
            self._outlets[topic] = self.create_publisher(wire.ros_type(topics.type_of(topic)), topic, qos)

    def send(self, topic: str, message: Any) -> None:
        """Publish a message of pcd_ros.messages."""
        self._outlets[topic].publish(serialize(message))

    def wanted(self, topic: str) -> bool:
        """Whether anybody listens to a topic that we offer."""
        return self._outlets[topic].get_subscription_count() > 0

    def listen(self, topic: str, type_name: str, qos: QoSProfile, callback: Callable[[Packet, float], None]) -> Any:
        """Subscribe. The callback gets each packet with its steady time of receipt."""
        definition = installed(type_name)

        def receive(raw: bytes) -> None:
            callback(Packet(topic, type_name, self.ros_time(), raw, definition), time.monotonic())

        return self.create_subscription(wire.ros_type(type_name), topic, receive, qos, raw=True)

    def follow(
        self,
        topic: str,
        callback: Callable[[Packet, float], None],
        type_name: str = "",
        qos: QoSProfile = wire.RELIABLE,
    ) -> None:
        """Subscribe to one of our own topics while the node is active. One that was remapped needs its type."""
        subscription = self.listen(topic, type_name or topics.TYPES[topic], qos, callback)
        self.while_active.callback(self.destroy_subscription, subscription)

    def serve(self, kind: Any, name: str, callback: Callable[[Any, Any], Any]) -> None:
        """Offer a service while the node is active. A callback that awaits holds up no timer."""
        service = self.create_service(kind, name, callback, callback_group=MutuallyExclusiveCallbackGroup())
        self.while_active.callback(self.destroy_service, service)

    def diagnose(self, components: Callable[[], Mapping[str, diagnostics.Component]]) -> None:
        """Publish the state of these components regularly."""
        name = self.get_fully_qualified_name()
        self.offer(topics.DIAGNOSTICS)
        self.every(
            diagnostics.PERIOD,
            lambda: self.send(topics.DIAGNOSTICS, diagnostics.diagnostics_message(name, components(), self.ros_time())),
        )

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._configure)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self.while_active.callback(self._close_outlets)  # last of all, as a thread may be sending
        return self._attempt(self.start)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self.while_active.close)

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(partial(self._unload, for_good=True))

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def _unload(self, for_good: bool) -> None:
        if self._configured:
            self._configured = False
            self.unload(for_good)

    def _close_outlets(self) -> None:
        while self._outlets:
            self.destroy_publisher(self._outlets.popitem()[1])

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        """rclpy drops a transition's exception without a word, so it is kept or logged here."""
        self._hang_timer.allow(self.LOAD_TIME)
        try:
            step()
        except Exception as error:
            self.while_active.close()
            self._failure = error
            if not self.get_parameter("autostart").value:
                self.get_logger().error(one_line(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _configure(self) -> None:
        self.settings = settings_from(self._given())
        self.load()
        self._configured = True

    def _given(self) -> dict[str, Any]:
        return {name: parameter.value for name, parameter in self.get_parameters_by_prefix("").items()}

    def _declare_settings(self) -> None:
        """Settings are dynamically typed for ROS, which would refuse 5 for 5.0; their own declaration types them."""
        descriptions = {name: field.description or "" for name, field in declared(Settings)}
        descriptions["autostart"] = "Configure and activate without being asked."
        defaults = Settings().model_dump(mode="json") | {"autostart": False}
        if self.get_parameters_by_prefix("classes"):  # the user's classes replace the default ones
            del defaults["classes"]
        for name, value in flatten(defaults):
            descriptor = ParameterDescriptor(description=descriptions.get(name, ""), dynamic_typing=True)
            if self.has_parameter(name):
                self.set_descriptor(name, descriptor)
            else:
                self.declare_parameter(name, None if value == [] else value, descriptor)

    def _on_set_parameters(self, parameters: Sequence[Any]) -> SetParametersResult:
        changes = {each.name: each.value for each in parameters if each.name not in NODE_PARAMETERS}
        try:
            settings = settings_from(self._given() | changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if changes and self._configured:
            if changes.keys() - CHANGEABLE:
                return SetParametersResult(successful=False, reason="settings are read on configure: clean up first")
            self.change(settings)
        return SetParametersResult(successful=True)
