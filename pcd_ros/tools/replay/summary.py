"""summary.json: a replay's results, what it skipped, its timing and its provenance."""

from __future__ import annotations

import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import distributions
from typing import Any
from xml.etree import ElementTree

import numpy as np

from pcd_ros.envelope.types import Status
from pcd_ros.metric.assessment import Assessment, assess
from pcd_ros.outputs.history import History
from pcd_ros.resources import share
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.timing import Timings
from pcd_ros.tools.checks.result import Result
from pcd_ros.tools.replay.folder import FORMAT
from pcd_ros.tools.replay.job import Job, code_hash
from pcd_ros.tools.replay.outcome import Outcome

LIBRARIES = ("numpy", "scipy", "opencv-python-headless", "onnxruntime", "onnxruntime-gpu", "rosbags")
NEED_IMAGES = (
    "a frozen, covered or obscured camera is not noticed",
    "fog, darkness and blur are not noticed in the image, so a change shows only in the samples",
    "a profile's conditions cannot be told apart",
    "a frame that the detector left unanswered is known only from its CameraInfo",
)


def assessments(samples: Samples, settings: Settings, measured_here: bool = True) -> dict[str, Assessment]:
    """The metric of each class that has samples. Those of a table that has no miss at all assure nothing."""
    complete = measured_here or not samples.quality.all()
    by_class = {name: samples.of_class(name) for name in settings.classes}
    return {name: assess(each, settings.rules_of(name), complete) for name, each in by_class.items() if len(each)}


def class_results(samples: Samples, measured: Mapping[str, Assessment]) -> dict[str, Any]:
    """Each class's results. Its figures rest on those of its samples that are evidence."""
    return {
        name: {
            "samples": int(np.count_nonzero(samples.class_name == name)),
            "objects": each.evaluation.objects,
            "apcd": round(each.evaluation.apcd, 2),
            "change_points": each.evaluation.change_points,
            "rules": {
                title: under._replace(pcd=round(under.pcd, 2), assured_range=round(under.assured_range, 2)).as_json()
                for title, under in each.rules.items()
            },
            "failing_parts": [failure.explanation.sentence for failure in each.failures["braking"]],
        }
        for name, each in measured.items()
    }


def summarise(
    job: Job,
    outcome: Outcome,
    history: History,
    measured: Mapping[str, Assessment],
    checks: Sequence[Result],
    timings: Timings,
    fingerprint: str,
) -> dict[str, Any]:
    """The summary, as JSON data."""
    lacks_images = not outcome.detectors_3d and any(not camera.image for camera in outcome.cameras)
    return {
        "format": FORMAT,
        "input": str(job.path),
        "input_path": str(job.path.absolute()),
        "window": [job.start, job.end],
        "start": float(history.time[0]),
        "end": float(history.time[-1]),
        "topics": outcome.inputs,
        "cameras": [{"name": camera.name, **asdict(camera)} for camera in outcome.cameras],
        "detectors_3d": list(outcome.detectors_3d),
        "checks_left_out": list(NEED_IMAGES) if lacks_images else [],
        "frames": outcome.frames,
        "samples": len(outcome.samples),
        "classes": class_results(outcome.samples, measured),
        "envelope": _envelope(history),
        "checks": [asdict(each) for each in checks],
        "skipped": dict(sorted(outcome.skipped.items())),
        "warnings": outcome.warnings,
        "timing_ms": timings.per_frame(),
        "provenance": {
            "versions": _versions(),
            **outcome.detector,
            "code_sha256": code_hash(),
            "settings_sha256": job.settings.sha256(),
            "fingerprint": fingerprint,
            "settings": job.settings.model_dump(mode="json"),
        },
    }


def _envelope(history: History) -> dict[str, Any]:
    def course(assured_range: np.ndarray) -> dict[str, float]:
        values = {"median": np.median(assured_range), "peak": assured_range.max(), "final": assured_range[-1]}
        return {name: round(float(value), 2) for name, value in values.items()}

    by_class: dict[str, dict[str, Any]] = {}
    for (class_name, rule), assured_range in zip(history.names, history.assured_range.T, strict=True):
        by_class.setdefault(class_name, {})[rule] = course(assured_range)
    last = history.last
    shares = np.bincount(history.top_status, minlength=len(Status)) / len(history.time)
    return {
        "final": {"status": last.status.name, "assured_range": round(last.assured_range, 2), "reason": last.reason},
        "assured_range": course(history.top_range),
        "assured_range_by_class": by_class,
        "status_share": {status.name: round(float(shares[status]), 4) for status in Status},
        "regime_changes": int(history.regime[-1] - history.regime[0]),
        "events": [{"time": time, "status": status.name, "reason": reason} for time, status, reason in history.events],
    }


def _versions() -> dict[str, str | None]:
    ours = ElementTree.parse(share() / "package.xml").findtext("version")  # colcon installs no wheel metadata
    installed = {name: found.version for name in LIBRARIES for found in distributions(name=name)}
    return {"pcd_ros": ours, "python": platform.python_version(), **installed}
