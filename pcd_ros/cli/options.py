"""Options that several commands share."""

from __future__ import annotations

import argparse
import math
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pcd_ros.settings import Settings


def add_settings(parser: argparse.ArgumentParser) -> None:
    """--config, and the settings that have an option of their own."""
    parser.add_argument("--config", metavar="YAML", help="settings file")
    parser.add_argument("--model", metavar="ONNX", help="detector, in place of the default DETR")
    parser.add_argument("--profile", metavar="FILE", help="profile to start from")


def settings(args: argparse.Namespace) -> Settings:
    """The settings that `add_settings` asked for."""
    from pcd_ros.settings.file import load_settings

    return load_settings(args.config, {"detector.model": args.model, "envelope.profile": args.profile})


def add_window(parser: argparse.ArgumentParser) -> None:
    """--start and --end."""
    parser.add_argument("--start", type=not_negative, metavar="S", help="begin this many seconds into the recording")
    parser.add_argument("--end", type=positive, metavar="S", help="stop this many seconds into the recording")


def add_workers(parser: argparse.ArgumentParser) -> None:
    """--workers or --scheduler."""
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=count, metavar="N", help="local processes (default: one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which sees the same files")


def positive(text: str) -> float:
    """An argparse type."""
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def not_negative(text: str) -> float:
    """An argparse type."""
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not 0 or more")
    return float(text)


def count(text: str) -> int:
    """An argparse type."""
    return int(positive(str(int(text))))


def namespace(text: str) -> str:
    """An argparse type."""
    if not re.fullmatch(r"/?([A-Za-z_]\w*/?)*", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not a ROS namespace")
    return text
