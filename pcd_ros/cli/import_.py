"""`pcd import`: a data set as bags with labels."""

from __future__ import annotations

import argparse
from pathlib import Path

from pcd_ros.cli import label_options
from pcd_ros.cli.options import positive


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    summary = "turn a data set into bags with labels"
    parser = commands.add_parser("import", help=summary, description=summary)
    add = parser.add_argument
    add("data_set", choices=["sensorrainfall"], help="the data set")
    add("folder", type=Path, metavar="DIR", help="the unpacked download")
    add("--out", type=Path, required=True, metavar="DIR", help="write a bag and its labels here for each condition")
    add(
        "--rate",
        type=positive,
        default=10.0,
        metavar="HZ",
        help="frame rate, where the data has no times (default: 10)",
    )
    add("--annotations", action="append", default=[], type=Path, metavar="FILE", help="read only this; repeatable")
    add("--config", metavar="YAML", help="settings file, for the classes")
    label_options.add_layout(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Say what is in the download, then convert it."""
    from pcd_ros.errors import InputError
    from pcd_ros.recordings.results import require_folder
    from pcd_ros.recordings.sensorrainfall.conditions import left_out, read_conditions
    from pcd_ros.recordings.sensorrainfall.convert import convert
    from pcd_ros.recordings.sensorrainfall.survey import survey
    from pcd_ros.tools.report.text_table import printable

    layout = label_options.layout(args)
    if args.out.resolve().is_relative_to(args.folder.resolve()):
        raise InputError(f"{args.out} is inside the download; choose an --out beside it")
    require_folder(args.out)
    download = survey(args.folder, layout)
    print(*map(printable, download.describe()), sep="\n", flush=True)
    conditions = read_conditions(download, args.annotations, layout, args.rate)
    for condition in conditions:
        print(*map(printable, condition.describe()), sep="\n", flush=True)
    if unlabelled := left_out(download, conditions):
        print(printable(f"Images left out, as no label file names them: {len(unlabelled):,}, such as {unlabelled[0]}"))
    convert(conditions, args.out, layout.settings)
    print(f"Wrote NAME (a bag), NAME.labels.csv and NAME.coco.json for each condition into {args.out}")
    return 0
