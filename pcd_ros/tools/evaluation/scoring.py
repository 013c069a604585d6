"""Labelled images and what was found in them, to samples and to COCO's scores."""

from __future__ import annotations

import io
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from pcd_ros.recordings.annotated import masks
from pcd_ros.recordings.annotated.types import Annotations, Rle
from pcd_ros.recordings.labels import IGNORE
from pcd_ros.samples import Samples
from pcd_ros.scoring.matching import match_detections
from pcd_ros.tools.evaluation.found import Found
from pcd_ros.tools.evaluation.types import ClassicScores

COCO_DETECTIONS = 100  # an image, as the benchmark has it
_COUNTED_AREA = [0, 2]  # COCOeval ignores a label whose `area` is outside this


def label_masks(annotations: Annotations, found: list[Found]) -> list[Rle]:
    """Every label's mask. One that gives no sample may lack it, and then has its box as one."""
    filled = []
    for mask, index, box in zip(annotations.masks, annotations.image, annotations.labels.box, strict=True):
        size = annotations.images[index].size or next(map(masks.size_of, found[index].masks), (1, 1))
        filled.append(mask if isinstance(mask, dict) else masks.from_box(box, size))
    return filled


def samples_of(annotations: Annotations, found: list[Found], true_masks: list[Rle] | None) -> Samples:
    """A sample per scorable label, in the label file's order; by the IoU of masks where `true_masks` are given."""
    labels, scorable = annotations.labels, annotations.labels.scorable
    iou, confidence = np.zeros((2, len(labels)))
    for rows, each in zip(annotations.rows_by_image(), found, strict=True):
        overlap = None if true_masks is None else masks.iou([true_masks[row] for row in rows], each.masks)
        matches = match_detections(
            labels.box[rows], labels.class_name[rows], each.detections, overlap, scorable=scorable[rows]
        )
        iou[rows], confidence[rows] = matches.iou, matches.confidence
    time = np.nan_to_num(labels.time)
    samples = Samples.of(
        labels.distance, iou, confidence, time=time, track=labels.track, class_name=labels.class_name, box=labels.box
    )
    return samples[scorable]


def classic_scores(
    annotations: Annotations, found: list[Found], true_masks: list[Rle] | None
) -> dict[str, ClassicScores]:
    """The scores of each class that has scorable labels. A detection of any other label counts neither way."""
    labels, scorable = annotations.labels, annotations.labels.scorable
    scores = {}
    for name in np.unique(labels.class_name[scorable]).tolist():
        truth = [
            _entry(annotations.image[row], labels.box[row], true_masks[row] if true_masks else None)
            | {"iscrowd": int(labels.class_name[row] == IGNORE), "area": 1 if scorable[row] else -1}
            for row in np.flatnonzero(np.isin(labels.class_name, (name, IGNORE)))
        ]
        results = [
            _entry(image, each.detections.box[row], each.masks[row] if true_masks else None)
            | {"score": float(each.detections.confidence[row]), "area": 1}
            for image, each in enumerate(found)
            for row in np.flatnonzero(each.detections.class_name == name)
        ]
        scores[name] = _cocoeval(truth, results, len(found), "segm" if true_masks else "bbox")
    return scores


def _entry(image: int, box: np.ndarray, mask: Rle | None) -> dict[str, Any]:
    x1, y1, x2, y2 = box.tolist()
    return {"image_id": int(image), "category_id": 1, "bbox": [x1, y1, x2 - x1, y2 - y1], "segmentation": mask}


def _cocoeval(truth: list[dict[str, Any]], results: list[dict[str, Any]], images: int, kind: str) -> ClassicScores:
    def indexed(entries: list[dict[str, Any]]) -> COCO:
        coco = COCO()
        coco.dataset = {
            "images": [{"id": image, "width": 0, "height": 0} for image in range(images)],  # masks bring their size
            "categories": [{"id": 1}],
            "annotations": [entry | {"id": number} for number, entry in enumerate(entries, 1)],
        }
        coco.createIndex()
        return coco

    with redirect_stdout(io.StringIO()):  # it prints its progress
        judge = COCOeval(indexed(truth), indexed(results), kind)
        judge.params.areaRng, judge.params.maxDets = [_COUNTED_AREA], [COCO_DETECTIONS]
        judge.evaluate()
        judge.accumulate()
    precision, recall = judge.eval["precision"], judge.eval["recall"]  # IoU 0.5 to 0.95 along the first axis
    f1 = _best_f1([image for image in judge.evalImgs if image])
    return ClassicScores(float(precision[0].mean()), float(precision.mean()), float(recall.mean()), f1)


def _best_f1(images: list[dict[str, Any]]) -> float:
    """From COCOeval's matches at IoU 0.5; it has no F1 of its own."""
    counted = ~np.concatenate([image["dtIgnore"][0] for image in images])
    score = np.concatenate([image["dtScores"] for image in images])[counted]
    hit = np.concatenate([image["dtMatches"][0] for image in images])[counted] > 0
    objects = sum(np.count_nonzero(image["gtIgnore"] == 0) for image in images)
    _, rank = np.unique(-score, return_inverse=True)  # no threshold parts equal scores
    hits, kept = np.bincount(rank, hit).cumsum(), np.bincount(rank).cumsum()
    return float(np.max(2 * hits / (kept + objects), initial=0))
