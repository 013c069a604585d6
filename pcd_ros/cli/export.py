"""`pcd export`: the frames with misses or poor detections, as a COCO set."""

from __future__ import annotations

import argparse
import math
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pcd_ros.cli import options
from pcd_ros.errors import InputError


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    summary = "write a replay's frames with misses, poor detections or ghosts as a COCO set"
    parser = commands.add_parser("export", help=summary, description=summary)
    add = parser.add_argument
    add("replay", type=Path, metavar="REPLAY", help="the output folder of `pcd replay`")
    add("--out", required=True, type=Path, metavar="DIR", help="folder for the images and annotations.json")
    add("--ghosts", action="store_true", help="the frames with ghosts in place of misses, as hard negatives")
    add("--class", dest="classes", action="append", default=[], metavar="NAME", help="only this class; repeatable")
    add("--min-distance", type=float, default=0.0, metavar="M", help="only objects at least this far")
    add("--max-distance", type=options.positive, default=math.inf, metavar="M", help="only objects at most this far")
    add(
        "--quality",
        type=_share,
        metavar="Q",
        help="poor is at most this; 0 is misses only (default: the braking rule's)",
    )
    add("--per-object", type=options.count, default=3, metavar="N", help="frames of each object (default: 3)")
    add("--max-frames", type=options.count, default=500, metavar="N", help="frames in all (default: 500)")
    add("--bag", type=Path, metavar="BAG", help="where the replayed bag is now, if it has moved")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Choose the frames, read them from the bag and write them."""
    import numpy as np
    from tqdm import tqdm

    from pcd_ros.samples import Samples
    from pcd_ros.tools.export import choice, coco
    from pcd_ros.tools.replay.finished import cameras_of, input_of, read_finished, read_ghosts, settings_of
    from pcd_ros.tools.replay.frames import images_at, replayed_part
    from pcd_ros.tools.report.incidents import during_faults

    if args.ghosts and args.quality is not None:
        raise InputError("--quality chooses among misses, and has no meaning with --ghosts")
    coco.earlier_files(args.out)
    summary, samples = read_finished(args.replay)
    source, settings = args.bag or input_of(summary), settings_of(summary)
    cameras = [camera["image"] for camera in cameras_of(summary) if camera["image"]]
    if "drive" in summary and "model_sha256" not in summary["provenance"]:
        raise InputError(f"{args.replay} is a drive with the scripted detector, which keeps no pictures")
    if summary.get("detectors_3d"):
        raise InputError(f"{args.replay} judged a 3D detector, whose misses and ghosts have no boxes in an image")
    if not cameras:
        raise InputError(f"{args.replay} is a replay of {summary['input']}, which has no images to export")
    if not source.exists():
        raise InputError(f"the replayed bag is not at {source}; say where it is with --bag")

    def sound(rows: Samples) -> Samples:
        return rows[np.isin(rows.camera, cameras) & ~during_faults(rows, summary.get("incidents", ()))]

    wanted = choice.Wanted(args.classes, args.min_distance, args.max_distance, args.quality)
    samples, ghosts = sound(samples), None
    failed = choice.failures(samples, wanted, settings)
    worst = samples[failed]
    if args.ghosts:
        if (refuted := read_ghosts(args.replay, summary)) is None:
            raise InputError(f"{args.replay} was not searched for ghosts; replay its bag again")
        ghosts, failed = sound(choice.as_failures(refuted)), np.zeros(len(samples), bool)
        worst = ghosts[choice.failures(ghosts, replace(wanted, quality=1.0), settings)]
    chosen = list(islice(choice.varied_frames(worst, args.per_object), args.max_frames + 1))
    more, chosen = len(chosen) > args.max_frames, chosen[: args.max_frames]
    with replayed_part(source, summary) as bag:
        pictures = tqdm(images_at(bag, summary, chosen), "Exporting", len(chosen), False, unit="frame", disable=None)
        content = coco.write_set(
            args.out, source.stem, chosen, pictures, samples, failed, list(settings.classes), ghosts
        )

    images, boxes = content["images"], [each["attributes"] for each in content["annotations"]]
    if args.ghosts:
        objects = len({ghost["ghost"] for image in images for ghost in image["ghosts"]})
        print(f"{len(images):,} frames show {objects:,} ghosts. Having no box, they are learnt as background.")
    else:
        objects = len({box["track"] for box in boxes if box["failed"]})
        print(f"{len(images):,} frames show {objects:,} objects that were missed or found poorly.")
    print(f"Their {len(boxes):,} boxes are machine-made; check them before training: {args.out / coco.FILE}")
    if more:
        print("note: there are more such frames than --max-frames allows", file=sys.stderr)
    if lost := len(chosen) - len(images):
        print(f"warning: {lost:,} frames were not found in {source}", file=sys.stderr)
    return 0


def _share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)
