"""Four targets, by the clock: `python -m benchmarks.speed.release CHECKOUT [ROW ...]`, on an idle machine.

CHECKOUT holds release 0.2.0: `git archive f6f0a28 | tar -x -C CHECKOUT`. The two sides take turns, and the best run
of each counts. It takes about three minutes, and one more while the kernels of both sides are still to be compiled.
The speed table has the two rows against the release if PCD_RELEASE names that folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import DATA, Timing
from pcd_ros.environment import tuned

OURS = Path(__file__).parents[2]
LOG = "inputs: {detections: /yolox/detections, objects: /lidar/objects}"


def replayed(checkout: Path, bag: str, *options: object, settings: str = "") -> tuple[float, dict]:
    """The milliseconds that `pcd replay` of a checkout takes, start-up included, and its summary."""
    if not (checkout / "pcd_ros").is_dir():  # Python would silently take the installed package
        raise SystemExit(f"{checkout} has no pcd_ros")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings.yaml").write_text(settings)
        arguments = "replay", (DATA / "bags" / bag).absolute(), "--config", "settings.yaml", "--out", "out", *options
        command = [sys.executable, "-m", "pcd_ros", *map(str, arguments)]
        environment, start = os.environ | {"PYTHONPATH": str(checkout.absolute())}, time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return 1e3 * (time.perf_counter() - start), json.loads(Path(folder, "out", "summary.json").read_text())


def in_turns(release: Path, size: str, repeats: int, *options: object) -> Timing:
    for checkout in (OURS, release):
        replayed(checkout, "kitti_log", "--end", 1, settings=LOG)  # which compiles its kernels
    ms = [replayed(checkout, "kitti_log", *options, settings=LOG)[0] for checkout in (OURS, release) * repeats]
    return Timing("replay", "CLI", size, min(ms[::2]), "release 0.2.0", min(ms[1::2]))


def log(release: Path) -> Timing:
    return in_turns(release, "kitti_log", 2)


def second(release: Path) -> Timing:
    return in_turns(release, "one second of kitti_log", 5, "--end", 1)


def detector(_: Path) -> Timing:
    from benchmarks.speed.chain import inference_ms

    each = inference_ms(DATA / "bags" / "kitti_city", len(os.sched_getaffinity(0)))
    ms, summary = replayed(OURS, "kitti_city", settings="detector: {provider: cpu}")
    frames = summary["frames"]["inferred"]
    return Timing("replay", "CLI", f"kitti_city, {frames} frames", ms, "onnxruntime alone", frames * each)


def cameras(_: Path) -> Timing:
    from benchmarks.range_data import recorded
    from benchmarks.speed.reference import six_cameras

    return six_cameras(recorded(DATA / "bags" / "lyft_street").seen())


TARGETS = {cameras: 1.5, log: 1 / 3, second: 1 / 2, detector: 1.15}  # our time over theirs, at most


def measure() -> Iterator[Timing]:
    if release := os.environ.get("PCD_RELEASE"):
        yield from (row(Path(release)) for row in (log, second))


def main() -> None:
    rows = {row.__name__: row for row in TARGETS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(rows)}; all by default")
    chosen = parser.parse_args()
    os.environ.update(tuned(os.environ), ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    print("| Feature | Input | ms | Peer | Its ms | Ours over theirs | Target |\n|---|---|--:|---|--:|--:|--:|")
    for row in [rows[name] for name in chosen.rows] or TARGETS:
        feature, _, size, ms, peer, peer_ms = vars(row(chosen.checkout)).values()
        figures = f"{ms:,.1f}", peer, f"{peer_ms:,.1f}", f"{ms / peer_ms:.2f}", f"{TARGETS[row]:.2f}"
        print("|", " | ".join([feature, size, *figures]), "|", flush=True)


if __name__ == "__main__":
    main()
