"""What the launch files share. Only they import this module, so only they need launch_ros."""

from __future__ import annotations

import os
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from pcd_ros.environment import of_a_run
from pcd_ros.nodes.supervisor import RESPAWN_DELAY, nodes_for
from pcd_ros.outputs.topics import NAMESPACE
from pcd_ros.resources import share
from pcd_ros.settings.file import load_settings, parameters_of


def chain(use_sim_time: bool) -> list[Any]:
    """The launch arguments and the actions of one chain of nodes. That of a bench or a bag has `use_sim_time`."""
    return [
        DeclareLaunchArgument("config", default_value="", description="Settings file."),
        DeclareLaunchArgument("model", default_value="", description="ONNX model, in place of the default DETR."),
        DeclareLaunchArgument("namespace", default_value=NAMESPACE, description="Of the nodes and their topics."),
        DeclareLaunchArgument("use_sim_time", default_value=str(use_sim_time).lower(), choices=["true", "false"]),
        DeclareLaunchArgument("rviz", default_value="false", choices=["true", "false"], description="Open RViz."),
        OpaqueFunction(function=_nodes, args=[not use_sim_time]),
    ]


def _nodes(context: Any, on_the_road: bool) -> list[Any]:
    """The settings are checked here, so that a mistake stops the launch instead of respawning nodes for ever."""
    given = context.launch_configurations
    overrides = {"detector.model": given["model"] or None, "envelope.growing_profile": None if on_the_road else ""}
    settings = load_settings(given["config"], overrides)
    clock = {"use_sim_time": given["use_sim_time"] == "true"}
    environment = {name: value for name, value in of_a_run(os.environ).items() if os.environ.get(name) != value}
    nodes = [
        Node(
            package="pcd_ros",
            executable=name,
            name=name,
            namespace=given["namespace"],
            parameters=[parameters_of(settings) | clock | {"autostart": True}],
            additional_env=environment,
            respawn=True,
            respawn_delay=RESPAWN_DELAY,
            output="screen",
        )
        for name in nodes_for(settings)
    ]
    if given["rviz"] == "true":
        arguments = ["-d", str(share() / "config" / "pcd.rviz"), "-f", settings.base_frame]
        nodes.append(Node(package="rviz2", executable="rviz2", arguments=arguments, parameters=[clock]))
    return nodes
