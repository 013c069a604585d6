"""`pcd evaluate`: the PCD of sample tables, replays, labelled bags and labelled images."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pcd_ros.cli import label_options
from pcd_ros.errors import InputError

if TYPE_CHECKING:
    from pcd_ros.recordings.annotated.types import Layout
    from pcd_ros.tools.evaluation.inputs import Inputs
    from pcd_ros.tools.evaluation.types import Run

_IMAGE_OPTIONS = ("results", "iou", "images", "coco_ids", "column", "classes", "distances", "masks")


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    summary = "PCD, surface and aPCD offline; several inputs are compared"
    parser = commands.add_parser("evaluate", help=summary, description=summary)
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="sample table, replay folder, labelled bag, or labels of images",
    )
    add("--estimator", choices=("calibrated", "published"), default="calibrated", help="published is the paper's")
    add("--json", action="store_true", help="print JSON in place of the tables")
    add("--out", type=Path, metavar="DIR", help="write report.html and the numbers here")
    add("--config", metavar="YAML", help="settings file, for rules, classes, the detector and expectations")
    add("--save-profile", type=Path, metavar="FILE", help="save what one input measured as a profile")
    add("--model", action="append", default=[], metavar="ONNX", help="a detector to run, or `default`; repeatable")
    add = parser.add_argument_group("labelled bags").add_argument
    add("--labels", action="append", default=[], type=Path, metavar="CSV", help="label table (default: BAG.labels.csv)")
    add("--cache", type=Path, metavar="DIR", help="share detections with other runs and with replays")
    group = parser.add_argument_group("labelled images (CSV or COCO JSON)")
    add = group.add_argument
    add("--results", action="append", default=[], type=Path, metavar="JSON", help="COCO results; repeatable")
    add("--coco-ids", action="store_true", help="the results use COCO's category ids, not the label file's")
    add("--iou", choices=("box", "mask"), help="what overlap is measured on (default: box)")
    add("--images", type=Path, metavar="DIR", help="where the images are (default: beside the label file)")
    add("--frame-id", default="camera", metavar="FRAME", help="the camera's frame, which a profile is tied to")
    label_options.add_layout(group)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Evaluate, judge, save and print."""
    from pcd_ros.tools.checks.outputs import exit_status, table
    from pcd_ros.tools.evaluation import expected, outputs
    from pcd_ros.tools.evaluation.comparison import compare
    from pcd_ros.tools.evaluation.inputs import sort_inputs, table_runs
    from pcd_ros.tools.evaluation.tables import terminal_text
    from pcd_ros.tools.report.page import PAGE
    from pcd_ros.tools.report.text_table import printable

    layout = label_options.layout(args)
    expected.refuse_unjudgeable(layout.settings)
    inputs = sort_inputs(args.inputs, args.labels, layout.aliases)
    _refuse_idle_options(args, inputs)
    if args.out:
        outputs.check_folder(args.out)
    runs = list(table_runs(inputs.tables)) if inputs.tables else []
    scored = _image_runs(inputs.image_labels, args, layout) if inputs.image_labels else []
    scored += _bag_runs(inputs.bags, args, layout) if inputs.bags else []
    runs += scored
    comparison = compare(runs, args.estimator, layout.settings, (args.iou or "box") if scored else "")
    checks = list(expected.judge(comparison, layout.settings))

    print(outputs.as_json(comparison) if args.json else terminal_text(comparison))
    if checks:
        print(f"\n{table(checks)}", file=sys.stderr if args.json else sys.stdout)
    for note in comparison.notes:
        print(printable(note), file=sys.stderr)
    if args.out:
        outputs.write_folder(args.out, comparison, scored, checks)
        print(f"Report: {args.out / PAGE}", file=sys.stderr)
    if args.save_profile:
        _save_profile(runs[0], args, layout)
    return exit_status(checks)


def _refuse_idle_options(args: argparse.Namespace, inputs: Inputs) -> None:
    if args.model and not (inputs.image_labels or inputs.bags):
        raise InputError(f"{args.inputs[0]} holds samples; --model is for labelled images and bags")
    if not inputs.image_labels and any(getattr(args, option) for option in _IMAGE_OPTIONS):
        raise InputError(
            f"--results, --iou, --column and the like are for labelled images, and {args.inputs[0]} is none"
        )
    if args.save_profile:
        from pcd_ros.envelope.profile import require_replaceable

        if inputs.bags:
            raise InputError("a bag's profile needs its conditions too; save it with `pcd replay --save-profile`")
        if len(args.inputs) > 1 or len(args.model) > 1 or args.results or args.iou == "mask":
            raise InputError("--save-profile takes one input, scored as the nodes do: by one --model, and by boxes")
        require_replaceable(args.save_profile)


def _bag_runs(bags: dict[Path, list[Path]], args: argparse.Namespace, layout: Layout) -> list[Run]:
    from pcd_ros.steps import needs_detector
    from pcd_ros.tools.evaluation.images import DEFAULT_MODEL, model_names, with_model
    from pcd_ros.tools.evaluation.names import distinct_names
    from pcd_ros.tools.evaluation.types import Run
    from pcd_ros.tools.replay.labelled_bag import score_bag

    if args.model and not needs_detector(layout.settings):
        raise InputError("--model has nothing to run on, since `inputs.detections` names recorded detections")
    models = args.model or [DEFAULT_MODEL]
    runs = []
    for name, model in zip(model_names(models), models, strict=True):
        for condition, (bag, labels) in zip(distinct_names(list(bags)), bags.items(), strict=True):
            if not len(samples := score_bag(bag, labels, with_model(layout.settings, model), args.cache)):
                raise InputError(f"{labels[0]}: no label can be scored")
            runs.append(Run(name if needs_detector(layout.settings) else "recorded", condition, samples))
    return runs


def _image_runs(label_files: list[Path], args: argparse.Namespace, layout: Layout) -> list[Run]:
    from pcd_ros.tools.evaluation.images import Judged, image_runs

    judged = Judged(args.model, args.results, args.images, args.iou == "mask", args.coco_ids, args.frame_id)
    return list(image_runs(label_files, judged, layout))


def _save_profile(measured: Run, args: argparse.Namespace, layout: Layout) -> None:
    from pcd_ros.envelope.profile import profile_of, save_profile

    profile = profile_of(measured.samples, layout.settings, measured.camera)
    save_profile(profile, args.save_profile)
    print(f"Profile: {args.save_profile}, for {profile.describe()}", file=sys.stderr)
