"""`pcd evaluate`: the PCD of sample tables, replays and labelled images."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pcd_ros.cli import label_options
from pcd_ros.errors import InputError

if TYPE_CHECKING:
    from pcd_ros.evaluation.types import Run
    from pcd_ros.recordings.annotated.types import Layout

_IMAGE_OPTIONS = ("model", "results", "iou", "images", "coco_ids", "column", "classes", "distances", "masks")


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    summary = "PCD, surface and aPCD offline; several inputs are compared"
    parser = commands.add_parser("evaluate", help=summary, description=summary)
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="sample table, replay folder, or labels of images")
    add("--estimator", choices=("calibrated", "published"), default="calibrated", help="published is the paper's")
    add("--json", action="store_true", help="print JSON in place of the tables")
    add("--out", type=Path, metavar="DIR", help="write report.html and the numbers here")
    add("--config", metavar="YAML", help="settings file, for rules, classes and the detector")
    add("--save-profile", type=Path, metavar="FILE", help="save what one input measured as a profile")
    group = parser.add_argument_group("labelled images (CSV or COCO JSON)")
    add = group.add_argument
    add("--model", action="append", default=[], metavar="ONNX", help="a detector to run, or `default`; repeatable")
    add("--results", action="append", default=[], type=Path, metavar="JSON", help="COCO results; repeatable")
    add("--coco-ids", action="store_true", help="the results use COCO's category ids, not the label file's")
    add("--iou", choices=("box", "mask"), help="what overlap is measured on (default: box)")
    add("--images", type=Path, metavar="DIR", help="where the images are (default: beside the label file)")
    add("--frame-id", default="camera", metavar="FRAME", help="the camera's frame, which a profile is tied to")
    label_options.add_layout(group)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Evaluate, save and print."""
    from pcd_ros.evaluation import outputs
    from pcd_ros.evaluation.comparison import compare
    from pcd_ros.evaluation.inputs import has_images, table_runs
    from pcd_ros.evaluation.tables import terminal_text
    from pcd_ros.report.page import PAGE
    from pcd_ros.report.text_table import printable

    layout = label_options.layout(args)
    if args.out:
        outputs.check_folder(args.out)
    if args.save_profile and (len(args.inputs) > 1 or len(args.model) > 1 or args.results or args.iou == "mask"):
        raise InputError("--save-profile takes one input, scored as the nodes do: by one --model, and by boxes")
    label_files = [path for path in args.inputs if has_images(path, layout.aliases)]
    if not label_files and any(getattr(args, option) for option in _IMAGE_OPTIONS):
        raise InputError(f"{args.inputs[0]} holds samples; --model, --results and the like are for labelled images")
    tables = [path for path in args.inputs if path not in label_files]
    runs = list(table_runs(tables))
    scored = _image_runs(label_files, args, layout) if label_files else []
    runs += scored
    comparison = compare(runs, args.estimator, layout.settings, (args.iou or "box") if scored else "")

    print(outputs.as_json(comparison) if args.json else terminal_text(comparison))
    for note in comparison.notes:
        print(printable(note), file=sys.stderr)
    if args.out:
        outputs.write_folder(args.out, comparison, scored)
        print(f"Report: {args.out / PAGE}", file=sys.stderr)
    if args.save_profile:
        _save_profile(runs[0], args, layout)
    return 0


def _image_runs(label_files: list[Path], args: argparse.Namespace, layout: Layout) -> list[Run]:
    from pcd_ros.evaluation.images import Judged, image_runs

    judged = Judged(args.model, args.results, args.images, args.iou == "mask", args.coco_ids, args.frame_id)
    return list(image_runs(label_files, judged, layout))


def _save_profile(measured: Run, args: argparse.Namespace, layout: Layout) -> None:
    from pcd_ros.envelope.profile import profile_of, save_profile

    profile = profile_of(measured.samples, layout.settings, measured.camera)
    save_profile(profile, args.save_profile)
    holds_for = f"the camera {profile.camera!r}" if profile.camera else "replays of sample tables only"
    print(f"Profile: {args.save_profile}, for {holds_for}", file=sys.stderr)
