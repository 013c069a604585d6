"""Every model on every file of labelled images."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pcd_ros.detector.stage import DetectorStage
from pcd_ros.errors import InputError
from pcd_ros.recordings.annotated import files
from pcd_ros.recordings.annotated.read import read_annotations
from pcd_ros.recordings.annotated.types import Annotations, Layout
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.settings import Settings
from pcd_ros.tools.evaluation import scoring
from pcd_ros.tools.evaluation.found import Found, read_results, run_detector
from pcd_ros.tools.evaluation.names import distinct_names
from pcd_ros.tools.evaluation.types import Run

DEFAULT_MODEL = "default"  # in place of a path: the model of the settings


@dataclass(frozen=True)
class Judged:
    """The detectors to judge, and how."""

    models: Sequence[str] = ()  # ONNX files
    results: Sequence[Path] = ()  # COCO results: a file, or a folder with one for each condition
    images: Path | None = None  # where to look for images; beside each label file if None
    with_masks: bool = False
    coco_ids: bool = False
    frame_id: str = files.CAMERA_FRAME  # a profile is tied to it


def image_runs(label_files: Sequence[Path], judged: Judged, layout: Layout) -> Iterator[Run]:
    """A run for each model and each label file, which is one condition."""
    if layout.distances and len(label_files) > 1:
        raise InputError("--distances goes with one label file; put the distances into each of several")
    conditions = zip(distinct_names(label_files), label_files, strict=True)
    sets = {condition: read_annotations(path, layout, judged.with_masks) for condition, path in conditions}
    for annotations in sets.values():
        _refuse_unscorable(annotations, judged.with_masks)
    models = judged.models or (() if judged.results else (DEFAULT_MODEL,))
    names = model_names(models, judged.results)
    # Everything that can be refused comes before the first model runs, which may take an hour.
    paths = {name: files.locate(each, judged.images or each.path.parent) for name, each in sets.items() if models}
    for name, results in zip(names, judged.results, strict=False):
        for condition, annotations in sets.items():
            file = _results_file(results, condition, len(sets))
            found = read_results(file, annotations, layout, judged.with_masks, judged.coco_ids)
            yield _run(name, condition, annotations, found, layout, judged.with_masks)
    for name, model in zip(names[len(judged.results) :], models, strict=True):
        detector = DetectorStage(with_model(layout.settings, model))
        for condition, annotations in sets.items():
            found = run_detector(detector, annotations, paths[condition], judged.with_masks)
            _, typical = files.load(paths[condition][len(found) // 2], 0.0)
            run = _run(name, condition, annotations, found, layout, judged.with_masks)
            yield replace(
                run, camera=ImageMonitor(detector.identity).measure(replace(typical, frame_id=judged.frame_id))
            )


def model_names(models: Sequence[str], results: Sequence[Path] = ()) -> list[str]:
    """A name for each file of results and each model. A model that does not exist is refused."""
    if missing := [model for model in models if model != DEFAULT_MODEL and not Path(model).is_file()]:
        raise InputError(f"{missing[0]}: no such model")
    return distinct_names([*results, *map(Path, models)])


def _refuse_unscorable(annotations: Annotations, with_masks: bool) -> None:
    scorable = annotations.labels.scorable
    if not scorable.any():
        labels = ", ".join(map(repr, sorted(set(annotations.names))[:10]))
        raise InputError(
            f"{annotations.path}: no label can be scored ({labels}); --class LABEL=CLASS gives one a class"
        )
    if len(conditions := {image.condition for image in annotations.images}) > 1:
        raise InputError(f"{annotations.path} holds {len(conditions)} conditions; give each its own file")
    lacking = np.array([mask is None for mask in annotations.masks]) & scorable & with_masks
    annotations.refuse(lacking, "has no mask; give --masks, or score with --iou box")


def _results_file(results: Path, condition: str, conditions: int) -> Path:
    if results.is_dir():
        return results / f"{condition}.json"
    if conditions > 1:
        raise InputError(f"with several label files, --results is a folder that holds {condition}.json and so on")
    return results


def with_model(settings: Settings, model: str) -> Settings:
    """The settings with one of the command's models."""
    if model == DEFAULT_MODEL:
        return settings
    return settings.model_copy(update={"detector": settings.detector.model_copy(update={"model": model})})


def _run(model: str, condition: str, annotations: Annotations, found: list[Found], layout: Layout, masks: bool) -> Run:
    true_masks = scoring.label_masks(annotations, found) if masks else None
    samples = scoring.samples_of(annotations, found, true_masks)
    notes = [
        f"{condition}: {count:,} labels {name!r} have no class and were not scored; --class LABEL=CLASS gives them one"
        for name, count in sorted(Counter(annotations.names).items())
        if not layout.knows(name)
    ]
    if not samples.quality.any():
        notes.append(f"{model} matches no label in {condition}; check its class ids and the size of its images")
    return Run(model, condition, samples, scoring.classic_scores(annotations, found, true_masks), notes=tuple(notes))
