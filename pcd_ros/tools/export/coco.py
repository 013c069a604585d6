"""A replay's chosen frames as a COCO set.

The pictures lie beside the JSON and are named without a folder: CVAT matches annotations to the images of a task by
that name, however they were uploaded.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.recordings.results import require_folder, staged
from pcd_ros.samples import Samples
from pcd_ros.sensors.types import Frame

FILE = "annotations.json"
CONTRIBUTOR = "pcd export"
MISSES = "Frames in which a detector missed an object or found it poorly."
GHOSTS = "Hard negatives: frames in which a detector found something that the other sensors refute, which has no box."
CAVEAT = (
    "The boxes are machine-made, from the reference sensors, and no person has checked them. "
    "Objects that were hidden, cut by the border or out of reach have none."
)
LONGEST_NAME = 100  # characters of the drive and the camera in a file's name
_JPEG = b"\xff\xd8"


def earlier_files(out: Path) -> list[str]:
    """What an earlier export wrote in `out`. Another's annotations, or ours once they were edited, are refused."""
    require_folder(out)
    if not (out / FILE).exists():
        return []
    try:
        content = json.loads((out / FILE).read_bytes())
        if content["info"]["contributor"] == CONTRIBUTOR and all(
            each["machine_made"] for each in content["annotations"]
        ):
            return [FILE, *({each["file_name"] for each in content["images"]} & {path.name for path in out.iterdir()})]
    except (ValueError, LookupError, TypeError):
        pass
    raise InputError(f"{out / FILE} is not as `pcd export` wrote it; choose another --out")


def write_set(
    out: Path,
    drive: str,
    chosen: Sequence[tuple[str, float]],
    pictures: Iterable[tuple[str, float, Packet, Frame]],
    samples: Samples,
    failed: np.ndarray,
    classes: Sequence[str],
    ghosts: Samples | None = None,
) -> dict[str, Any]:
    """Write the `chosen` frames with all their samples, and return the JSON's content. Ids follow `chosen`.

    `ghosts` are listed with their image, and not among the annotations, from which a detector would learn them.
    """
    number_of = {frame: number for number, frame in enumerate(chosen, 1)}
    here = np.isin(samples.time, [stamp for _, stamp in chosen])
    samples, failed = samples[here], failed[here]
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    with staged(out, earlier_files(out)) as folder:
        for camera, stamp, packet, frame in pictures:
            suffix, data = _file(packet, frame)
            words = re.sub(r"[^A-Za-z0-9]+", "_", f"{drive}_{camera}").strip("_")[-LONGEST_NAME:]
            name = f"{number_of[camera, stamp]:05d}_{words}_{round(stamp * 1000)}{suffix}"
            (folder / name).write_bytes(data)
            height, width = frame.bgr.shape[:2]
            image = {"id": number_of[camera, stamp], "file_name": name, "width": width, "height": height}
            images.append(image | {"camera": camera, "time": stamp})
            if ghosts is not None:
                images[-1]["ghosts"] = _ghosts(ghosts[(ghosts.camera == camera) & (ghosts.time == stamp)])
            rows = (samples.camera == camera) & (samples.time == stamp)
            annotations += _annotations(image, samples[rows], failed[rows], classes)
        if chosen and not images:
            raise InputError(f"none of the {len(chosen)} frames is in the bag; is it the one that was replayed?")
        annotations.sort(key=lambda each: each["image_id"])
        content = {
            "info": {"description": f"{MISSES if ghosts is None else GHOSTS} {CAVEAT}", "contributor": CONTRIBUTOR},
            "licenses": [],
            "categories": [{"id": at, "name": name, "supercategory": ""} for at, name in enumerate(classes, 1)],
            "images": sorted(images, key=lambda image: image["id"]),
            "annotations": [{"id": number} | each for number, each in enumerate(annotations, 1)],
        }
        (folder / FILE).write_text(json.dumps(content, indent=1, allow_nan=False) + "\n", encoding="utf-8")
    return content


def _file(packet: Packet, frame: Frame) -> tuple[str, bytes]:
    """The camera's own JPEG where any reader would see in it what the detector saw, else a lossless PNG."""
    data = np.asarray(packet.message.data)
    if data[:2].tobytes() == _JPEG and np.array_equal(cv2.imdecode(data, cv2.IMREAD_COLOR), frame.bgr):  # type: ignore[arg-type]
        return ".jpg", data.tobytes()
    return ".png", cv2.imencode(".png", frame.bgr)[1].tobytes()


def _ghosts(rows: Samples) -> list[dict[str, Any]]:
    return [
        {
            "ghost": int(rows.track[row]),
            "class": str(rows.class_name[row]),
            "confidence": float(rows.confidence[row]),
            "distance": round(float(rows.distance[row]), 2),
            "bbox": [round(value, 2) for value in (x1, y1, x2 - x1, y2 - y1)],
        }
        for row, (x1, y1, x2, y2) in enumerate(rows.box.tolist())
    ]


def _annotations(
    image: dict[str, Any], samples: Samples, failed: np.ndarray, classes: Sequence[str]
) -> Iterator[dict[str, Any]]:
    corners = samples.box.clip(0, [image["width"], image["height"]] * 2)
    for row, (x1, y1, x2, y2) in enumerate(corners.tolist()):
        if x1 < x2 and y1 < y2:
            yield {
                "image_id": image["id"],
                "category_id": classes.index(samples.class_name[row]) + 1,
                "bbox": [round(value, 2) for value in (x1, y1, x2 - x1, y2 - y1)],
                "area": round((x2 - x1) * (y2 - y1), 2),
                "iscrowd": 0,
                "segmentation": [],  # CVAT requires the key, and makes a rectangle where it is empty
                "machine_made": True,
                "attributes": {
                    "source": "auto",  # CVAT's own mark for a shape that no person drew
                    "track": int(samples.track[row]),
                    "distance": float(samples.distance[row]),
                    "quality": float(samples.quality[row]),
                    "failed": bool(failed[row]),
                },
            }
