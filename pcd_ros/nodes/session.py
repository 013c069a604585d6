"""The life of rclpy in one process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions

from pcd_ros.errors import InputError
from pcd_ros.files import require_room
from pcd_ros.nodes.signals import interrupt_on_signals
from pcd_ros.places import ros_home, user_folder


@contextmanager
def ros_session(args: Sequence[str] = ()) -> Iterator[None]:
    """A running rclpy. A stop signal raises KeyboardInterrupt inside, while publishers still work."""
    interrupt_on_signals()
    rclpy.init(args=[*args, *_logging_arguments()], signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.try_shutdown()


def _logging_arguments() -> list[str]:
    """rcl does not start if it cannot open its log file. The same lines go to stderr and /rosout."""
    folder = user_folder("ROS_LOG_DIR", str(ros_home() / "log"))
    try:
        require_room(folder, folder)
    except InputError:
        return ["--ros-args", "--disable-external-lib-logs"]
    return []
