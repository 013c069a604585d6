"""The steps of an export."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx

from pcd_ros.detector.calibration import measure_ranges
from pcd_ros.detector.default_model import REPOSITORY, REVISION
from pcd_ros.detector.export.cost import describe_cost
from pcd_ros.detector.export.footage import spread_frames
from pcd_ros.detector.families.hugging_face import preprocessing
from pcd_ros.detector.pixels import Size, free_size, trial_picture
from pcd_ros.detector.quantise import quantise
from pcd_ros.detector.session import Session
from pcd_ros.detector.signature import Port, Tensors, sigmoid
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.errors import InputError
from pcd_ros.files import require_writable, scratch_folder, write_whole
from pcd_ros.sensors.types import Frame
from pcd_ros.settings import Settings

PRODUCER = "pcd_ros"
FRAMES = 48  # every other one calibrates, and the rest measure the cost
COMPARED = 20  # queries; a model that picks its queries by score may swap the weakest over a rounding error
TOLERANCE = 2e-3  # of a score or of the image's side: two pixels, and far above float32's rounding


def export(
    name: str | None, revision: str | None, size: Size | None, bag: Path | None, out: Path, settings: Settings
) -> Iterator[str]:
    """Write the checkpoint `name`, or the default, to `out`; as int8 if there is a `bag`. Yields what to tell."""
    _require_replaceable(out)
    frames = spread_frames(bag, settings, FRAMES) if bag else []
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from pcd_ros.detector.export.checkpoint import INPUT, Checkpoint
    except ImportError as error:
        raise InputError(f"exporting needs torch and transformers 5, the `export` extra ({error})") from None
    checkpoint = Checkpoint(name or REPOSITORY, revision or (None if name else REVISION))

    example = frames[0] if frames else Frame(0.0, "", trial_picture((1280, 720), 32, smooth=True))
    size = size or preprocessing(checkpoint.processor, Port((), np.float32)).size
    width, height = size or free_size(example.bgr.shape[1::-1], settings.detector.megapixels)
    model = checkpoint.to_onnx(np.zeros((1, 3, height, width), np.float32))
    with scratch_folder() as scratch:
        exact = _stage(model, scratch / "fp32.onnx", settings)
        inputs, _ = exact.prepare(example)
        difference = _difference(checkpoint.run(inputs[INPUT]), Session(exact.path).run(inputs))
        if not difference <= TOLERANCE:
            raise InputError(f"the export of {name or REPOSITORY} differs from torch by {difference:.2g}; not written")
        yield f"Exported at {width}x{height}; scores and boxes are within {difference:.1g} of torch's."
        if frames:
            model = _calibrated(model, exact, frames[::2])
            yield from describe_cost(exact, _stage(model, scratch / "int8.onnx", settings), frames[1::2])
    model.producer_name = PRODUCER
    write_whole(out, model.SerializeToString())
    yield f"Wrote {out}; use it with --model."


def _require_replaceable(out: Path) -> None:
    require_writable(out)
    if out.exists():
        with out.open("rb") as file:  # the producer's name is its second field
            if PRODUCER.encode() not in file.read(32):
                raise InputError(f"{out} is not an earlier export; move it, or choose another --out")


def _stage(model: onnx.ModelProto, path: Path, settings: Settings) -> DetectorStage:
    onnx.save(model, path)
    detector = settings.detector.model_copy(update={"model": str(path), "provider": "cpu"})
    return DetectorStage(settings.model_copy(update={"detector": detector}))


def _calibrated(model: onnx.ModelProto, stage: DetectorStage, frames: Sequence[Frame]) -> onnx.ModelProto:
    pictures = (frame.bgr for frame in frames)
    return quantise(model, measure_ranges(model, pictures, lambda bgr: stage.prepare(Frame(0.0, "", bgr))[0]))


def _difference(expected: Tensors, got: Tensors) -> float:
    """How far the strongest of the expected queries are from the nearest that were got, in any order."""
    first, second = (np.hstack([sigmoid(each["logits"][0]), each["pred_boxes"][0]]) for each in (expected, got))
    strongest = first[np.argsort(-expected["logits"][0, :, :-1].max(axis=1, initial=-np.inf))[:COMPARED]]
    return float(np.abs(strongest[:, None] - second).max(axis=2).min(axis=1).max())
