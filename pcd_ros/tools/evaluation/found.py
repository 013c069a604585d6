"""What a detector found in labelled images: by running it, or from its COCO results."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import Field
from tqdm import tqdm

from pcd_ros.detector.families.coco import COCO_91
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.errors import InputError
from pcd_ros.recordings.annotated import files, masks
from pcd_ros.recordings.annotated.coco import CocoObject, parsed, read_json
from pcd_ros.recordings.annotated.types import Annotations, Layout, Rle
from pcd_ros.sensors.limits import MAX_OBJECTS
from pcd_ros.sensors.types import Detections


@dataclass(frozen=True)
class Found:
    """One image's detections, and their masks where those are scored."""

    detections: Detections
    masks: list[Rle]


class _Result(CocoObject):
    score: float = Field(ge=0, le=1)


def run_detector(detector: DetectorStage, annotations: Annotations, paths: list[Path], with_masks: bool) -> list[Found]:
    """What `detector` finds in each image."""
    found = []
    work = zip(paths, annotations.images, annotations.rows_by_image(), strict=True)
    for path, image, rows in tqdm(work, annotations.path.name, len(paths), leave=False, unit="image", disable=None):
        _, frame = files.load(path, 0.0)
        files.check_fit(path, frame, image.size, annotations.labels.box[rows])
        detections = detector.detect(frame, masks=with_masks)
        if with_masks and detections.mask is None:
            raise InputError("the model gives no masks; score it with --iou box")
        encoded = [] if detections.mask is None else [masks.from_pixels(mask) for mask in detections.mask]
        found.append(Found(replace(detections, mask=None), encoded))
    return found


def read_results(path: Path, annotations: Annotations, layout: Layout, with_masks: bool, coco_ids: bool) -> list[Found]:
    """Each image's part of a COCO results file. An image that it does not name had no detections.

    Category ids are the label file's, or COCO's own where that has none or `coco_ids` is set.
    """
    content = read_json(path)
    if not isinstance(content, list):
        raise InputError(f"{path} is not a list of COCO results")
    own_ids = bool(annotations.categories) and not coco_ids
    names = (
        annotations.categories if own_ids else {str(number): name for number, name in enumerate(COCO_91) if name != "-"}
    )
    class_of = {key: layout.class_of(name) for key, name in names.items()}
    finder = _ImageFinder(annotations)
    entries: list[list[tuple[np.ndarray, float, str, Rle | None]]] = [[] for _ in annotations.images]
    for number, result in enumerate(parsed(path, list[_Result], content)):
        try:
            if result.category_id not in class_of:
                ids = f"{annotations.path}; for COCO's own ids add --coco-ids" if own_ids else "COCO's, from 1 to 90"
                raise InputError(f"category {result.category_id} is none of {ids}")
            index = finder.index(str(result.image_id))
            box, mask = _shape(result, annotations.images[index].size, with_masks)
            if len(entries[index]) == MAX_OBJECTS:
                raise InputError(f"its image has more than {MAX_OBJECTS:,} results")
        except InputError as error:
            raise InputError(f"{path}: [{number}]: {error}") from None
        entries[index].append((box, result.score, class_of[str(result.category_id)], mask))
    return [_found(each) for each in entries]


def _shape(result: _Result, size: tuple[int, int] | None, with_masks: bool) -> tuple[np.ndarray, Rle | None]:
    if result.bbox and not with_masks:
        return np.array(result.corners()), None
    mask = result.mask(size)
    if not mask:
        raise InputError("it has no segmentation; score it with --iou box" if result.bbox else "it has no bbox")
    if size not in (None, masks.size_of(mask)):
        raise InputError("its mask has another size than the labelled image")
    return masks.box_of(mask), mask


def _found(entries: list[tuple[np.ndarray, float, str, Rle | None]]) -> Found:
    box, score, class_name, found = zip(*entries, strict=True) if entries else ((), (), (), ())
    detections = Detections(0.0, "", np.reshape(box, (-1, 4)), np.array(score, float), np.array(class_name, str))
    return Found(detections, [mask for mask in found if mask])


class _ImageFinder:
    """A result names its image by the label file's id, or by the image's file name."""

    def __init__(self, annotations: Annotations) -> None:
        self._path = annotations.path
        self._ids = {image.coco_id: index for index, image in enumerate(annotations.images) if image.coco_id}
        self._names = files.ImageNames(image.name for image in annotations.images)

    def index(self, image_id: str) -> int:
        if image_id in self._ids:
            return self._ids[image_id]
        # Where the labels have ids, a number that is none of them must not pass as a file's name.
        fitting = [] if self._ids and image_id.isdigit() else self._names.find(image_id)
        if len(fitting) != 1:
            raise InputError(f"image {image_id!r} is {'several' if fitting else 'none'} of those in {self._path}")
        return fitting[0]
