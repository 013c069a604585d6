"""`pcd model`: fetch the default detector, or export another."""

from __future__ import annotations

import argparse
import re
from pathlib import Path


def register(commands: argparse._SubParsersAction) -> None:
    """Add `pcd model fetch` and `pcd model export`."""
    parser = commands.add_parser("model", help="fetch the default detector, or export a checkpoint as ONNX")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    fetch = actions.add_parser("fetch", help="download, convert and cache the default detector")
    fetch.add_argument(
        "--precision",
        choices=("auto", "int8", "fp16", "fp32"),
        default="auto",
        help="int8 for a vehicle that runs it on the CPU, fp16 for one with a GPU (default: what this machine uses)",
    )
    fetch.set_defaults(run=run_fetch)

    export = actions.add_parser("export", help="turn a Hugging Face detection checkpoint into ONNX (needs torch)")
    export.add_argument("checkpoint", nargs="?", help="name on the hub, or a folder (default: the default detector)")
    export.add_argument("--out", type=Path, default=Path("model.onnx"), metavar="ONNX", help="default: model.onnx")
    export.add_argument("--revision", help="branch, tag or commit on the hub")
    export.add_argument(
        "--size", type=_size, metavar="WxH", help="input size (default: the checkpoint's own, or the camera's aspect)"
    )
    export.add_argument("--int8", action="store_true", help="quantise it, and report what that costs")
    export.add_argument("--calibrate", type=Path, metavar="BAG", help="a recording to calibrate --int8 on")
    export.add_argument("--config", metavar="YAML", help="settings file, for the classes and the bag's camera topic")
    export.set_defaults(run=run_export)


def run_fetch(args: argparse.Namespace) -> int:
    """Cache the default model, and prove that it loads. Compile the tracker too, so that no first run waits."""
    from pcd_ros.detector.stage import DetectorStage
    from pcd_ros.settings.file import load_settings
    from pcd_ros.steps import load_quality_stage

    stage = DetectorStage(load_settings(None, {"detector.precision": args.precision}))
    print(f"The default detector is ready, on {stage.provider}: {stage.path}")
    print("For a vehicle with no network, copy that file into ~/.cache/pcd_ros there, or name it with --model.")
    load_quality_stage()
    return 0


def run_export(args: argparse.Namespace) -> int:
    """Write a checkpoint as ONNX."""
    from pcd_ros.detector.export.run import export
    from pcd_ros.errors import InputError
    from pcd_ros.settings.file import load_settings

    if args.int8 != bool(args.calibrate):
        raise InputError("--int8 and --calibrate BAG go together: int8 needs pictures from the vehicle's camera")
    settings = load_settings(args.config)
    for line in export(args.checkpoint, args.revision, args.size, args.calibrate, args.out, settings):
        print(line, flush=True)
    return 0


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d{1,3})[xX]([1-9]\d{1,3})", text)):
        raise argparse.ArgumentTypeError(f"{text} is not a size such as 800x448")
    return int(match[1]), int(match[2])
