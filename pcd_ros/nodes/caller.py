"""An operator's calls to a running chain, for machines without `ros2`."""

import os
import time
from collections.abc import Sequence
from typing import Any

import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool, Trigger

from pcd_ros.errors import InputError
from pcd_ros.nodes.session import ros_session

REPLY_TIME = 60.0  # s; a large profile takes several to save
MATCHING = 0.3  # s for the server to find us in turn; a reply that it sends before then is lost


def save_profile(namespace: str, wait: float) -> str:
    """The path of the new profile, on the nodes' computer."""
    reply = _call(namespace, "save_profile", Trigger, Trigger.Request(), wait)
    return _accepted(reply.success, reply.message)


def release_limit(namespace: str, released: bool, wait: float) -> str:
    """What the planner node answers."""
    hint = ", and that a `planner` setting is on"
    reply = _call(namespace, "release_limit", SetBool, SetBool.Request(data=released), wait, hint)
    return _accepted(reply.success, reply.message)


def require_classes(namespace: str, classes: Sequence[str], wait: float) -> None:
    """Set the envelope node's `required_classes`."""
    parameter = Parameter("required_classes", Parameter.Type.STRING_ARRAY, list(classes)).to_parameter_msg()
    request = SetParameters.Request(parameters=[parameter])
    (result,) = _call(namespace, "envelope_node/set_parameters", SetParameters, request, wait).results
    _accepted(result.successful, result.reason)


def _accepted(success: bool, text: str) -> str:
    if not success:
        raise InputError(text)
    return text


def _call(namespace: str, service: str, kind: Any, request: Any, wait: float, hint: str = "") -> Any:
    with ros_session():
        name, namespace = f"pcd_call_{os.getpid()}", "/" + namespace.strip("/")
        node = rclpy.create_node(name, namespace=namespace, enable_rosout=False, start_parameter_services=False)
        try:
            client: Any = node.create_client(kind, service)
            full_name = node.resolve_service_name(service)
            if not client.wait_for_service(wait):
                raise InputError(
                    f"no node offers {full_name} after {wait:g} s; check --namespace and ROS_DOMAIN_ID{hint}"
                )
            time.sleep(MATCHING)
            reply = client.call_async(request)
            rclpy.spin_until_future_complete(node, reply, timeout_sec=REPLY_TIME)
            if not reply.done():
                raise InputError(
                    f"{full_name} has not answered in {REPLY_TIME:g} s; `pcd watch` shows whether it acted"
                )
            return reply.result()
        finally:
            node.destroy_node()
