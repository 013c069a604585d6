"""Real processes on a private DDS domain, and a plain rclpy node that watches them."""

import itertools
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from pcd_ros.environment import tuned

PATIENCE = 60.0  # s; a test waits this long for what should happen, so that a busy machine does not fail it
_domains = itertools.cycle(range(20, 100))
for _ in range(os.getpid() % 80):
    next(_domains)

LAUNCH = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
service = LaunchService()
arguments = [word.split(":=") for word in sys.argv[2:]]
file = IncludeLaunchDescription(sys.argv[1], launch_arguments=arguments)
service.include_launch_description(LaunchDescription([file]))
sys.exit(service.run())
"""
needs_launch = pytest.mark.skipif(not find_spec("launch_ros"), reason="launch_ros is not installed")


def wait_for(condition, what="the condition", patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.02)
    return result


class Domain:
    """A context manager that owns its processes and its probe node."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.id = next(_domains)
        self.environment = os.environ | {
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_DOMAIN_ID": str(self.id),
            "ROS_HOME": str(self.folder / "ros"),
            "TMPDIR": str(self.folder),
        }
        self.received = defaultdict(list)  # by topic, (steady time, message)
        self._processes = []

    def __enter__(self):
        os.environ.update(tuned(os.environ))
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, domain_id=self.id, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("probe", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._done = threading.Event()
        self._spinner = threading.Thread(target=self._spin)
        self._spinner.start()
        return self

    def __exit__(self, kind, *_):
        for process in self._processes:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for process in self._processes:
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
            if kind:
                print(process.args, process.log.read_text()[-3000:], sep="\n")
        self._done.set()
        self._spinner.join()
        self.node.destroy_node()
        self._context.shutdown()

    def _spin(self):
        while not self._done.is_set():
            self._executor.spin_once(0.05)

    def start(self, *command, environment=None):
        """A process, whose output is in the file `.log`."""
        log = self.folder / f"process-{len(self._processes)}.log"
        with log.open("w") as file:
            arguments = {"env": self.environment | (environment or {}), "stdout": file, "stderr": file}
            process = subprocess.Popen([str(word) for word in command], cwd=self.folder, **arguments)
        process.log = log
        self._processes.append(process)
        return process

    def pcd(self, *arguments):
        return self.start(sys.executable, "-m", "pcd_ros", *arguments)

    def node_process(self, name, *ros_arguments, **parameters):
        """One of our nodes, active unless autostart=False. A double underscore in a parameter's name is a dot."""
        given = [f"{key.replace('__', '.')}:={value}" for key, value in ({"autostart": True} | parameters).items()]
        options = [word for parameter in given for word in ("-p", parameter)]
        return self.start(sys.executable, "-m", "pcd_ros.nodes.main", name, "--ros-args", *ros_arguments, *options)

    def listen(self, topic, kind, qos=50, **options):
        """The growing list of (steady time, message) on a topic."""
        heard = self.received[topic]
        self.node.create_subscription(kind, topic, lambda m: heard.append((time.monotonic(), m)), qos, **options)
        return heard

    def next(self, topic, condition=lambda message: True, after=None):
        """The first (time, message) from now on, or from `after` on, that meets a condition."""
        after = time.monotonic() if after is None else after
        heard = self.received[topic]
        return wait_for(
            lambda: next(((when, m) for when, m in list(heard) if when > after and condition(m)), None),
            lambda: f"a message on {topic}; the last was {str(heard[-1:])[:900]}",
        )

    def call(self, service, kind, **request):
        client = self.node.create_client(kind, service)
        wait_for(client.service_is_ready, service)
        time.sleep(0.2)  # the server may not have matched the reply topic yet
        future = client.call_async(kind.Request(**request))
        wait_for(future.done, f"a reply from {service}")
        return future.result()


def children_of(process):
    """By node name, the process ids of a launcher's children."""
    found = {}
    for task in Path(f"/proc/{process.pid}/task").iterdir():
        for pid in (task / "children").read_text().split():
            with suppress(OSError):  # it has just ended
                command = Path(f"/proc/{pid}/cmdline").read_text()
                found |= {name: int(pid) for name in re.findall(r"\b[a-z]+_node\b", command)}
    return found


def launch(domain, name, *arguments):
    file = Path(__file__).parents[2] / "launch" / name
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    prefix = os.environ.get("AMENT_PREFIX_PATH", sys.prefix)
    return domain.start(
        sys.executable, "-c", LAUNCH, file, *arguments, environment={"PATH": path, "AMENT_PREFIX_PATH": prefix}
    )
