"""`pcd profile`: pool replays and profiles into one profile, or say what one holds."""

from __future__ import annotations

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from pcd_ros.errors import InputError
from pcd_ros.tools.replay.folder import EVIDENCE, SAMPLES, SUMMARY, read_summary


def register(commands: Any) -> None:
    parser = commands.add_parser("profile", help="pool replays and profiles into one profile, or show one")
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a replay's folder, or a profile")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the pooled profile; it may be one of the inputs")
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="ID",
        help="an object or a drive, as listed; may be repeated",
    )
    parser.add_argument("--config", metavar="YAML", help="settings file, for the rules and the braking that are shown")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from pcd_ros.envelope.profile import load_profile, pool, save_profile
    from pcd_ros.envelope.profile.drives import without
    from pcd_ros.envelope.profile.saving import alone_at
    from pcd_ros.settings.file import load_settings
    from pcd_ros.tools.profile.text import profile_text

    settings = load_settings(args.config)
    with alone_at(args.out) if args.out else nullcontext():  # it may be an input too
        profile = pool(load_profile(path, settings) for given in args.inputs for path in _files(given))
        profile = without(profile, args.leave_out)
        if args.out:
            save_profile(profile, args.out)
    print(*profile_text(profile, settings), sep="\n\n")
    if args.out:
        print(f"Profile: {args.out}")
    return 0


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (path / EVIDENCE).exists():
        return [path / EVIDENCE]
    files = sorted(path.glob(f"*/{EVIDENCE}"))
    if not files:
        raise InputError(f"{path} has no {EVIDENCE}; if an earlier release wrote this folder, replay the drive again")
    for name in sorted(_drives_of(path) - {each.parent.name for each in files}):
        print(f"warning: {path / name} is left out: it has no {EVIDENCE}; replay that drive again", file=sys.stderr)
    return files


def _drives_of(fleet: Path) -> set[str]:
    """The names of the drives that a fleet's summary lists, failed ones too, and of the other replays in its folder."""
    listed = {drive["name"] for drive in (read_summary(fleet) or {}).get("drives", ())}
    return listed | {each.parent.name for name in (SUMMARY, SAMPLES) for each in fleet.glob(f"*/{name}")}
