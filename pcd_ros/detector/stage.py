"""The detector stage: a frame in, detections in source pixels out."""

import glob
import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from pcd_ros.detector.default_model import default_model
from pcd_ros.detector.families import recognise
from pcd_ros.detector.pixels import Placement
from pcd_ros.detector.providers import choose_provider, tensorrt_options
from pcd_ros.detector.selection import Selector
from pcd_ros.detector.session import Session, runtime
from pcd_ros.detector.signature import Tensors
from pcd_ros.detector.views import View, Views
from pcd_ros.errors import InputError, one_line
from pcd_ros.sensors.types import Detections, Frame
from pcd_ros.settings import Settings

WARM_UP = Frame(0.0, "", np.zeros((1080, 1920, 3), np.uint8))  # the commonest size is then ready on a GPU
HASH_BLOCK = 1 << 22  # bytes


class DetectorStage:
    """One ONNX model, ready for the frames of any number of cameras.

    It is for one thread at a time. `copy.copy` gives another thread a stage that shares the model and its threads.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = detector = settings.detector
        runtime()  # before a download that would be in vain without it
        provider, precision = choose_provider(detector)
        self.path = Path(detector.model).expanduser() if detector.model else default_model(precision)
        if not self.path.is_file():
            raise InputError(f"model {self.path}: no such file")
        self._views = Views(settings)  # knows no camera: for a frame that comes without a view
        self.timing_ms: dict[str, float] = {}
        with self._naming_the_model():
            try:
                self._open(provider, precision)
            except InputError:
                if detector.model:
                    raise
                self.path = default_model(precision, anew=True)  # the cache's file may be damaged
                self._open(provider, precision)
            model = self._session.describe(self.path)
            self.signature = recognise(model, detector.labels)
            self._selector = Selector(self.signature.labels, settings)
            self.graphs = None
            if provider == "cuda":
                from pcd_ros.detector.cuda_graphs import CudaGraphs  # with onnx, which a start on a CPU is spared

                self.graphs = CudaGraphs(model, self.signature, self._session)
        self.provider = self._session.provider
        self.identity = self._identity(precision if provider == "tensorrt" else "")
        # A user's model proves here that its outputs can be read, and a GPU makes its kernels before the first frame.
        if detector.model or provider != "cpu":
            self.detect(WARM_UP)

    def detect(self, frame: Frame, view: View | None = None, *, masks: bool = False) -> Detections:
        """What the model finds of our classes, most confident first. `masks` asks for those of a model that has any."""
        placement = self._place(frame, view)
        with self._naming_the_model():
            feed, run = self.graphs.route(placement) if self.graphs else (self.signature.inputs, self._session.run)
            started = time.perf_counter()
            inputs = feed(frame.bgr, placement)
            prepared = time.perf_counter()
            outputs = run(inputs)
            inferred = time.perf_counter()
            candidates = self.signature.decode(outputs, placement.canvas)
            detections = self._selector.select(candidates, placement, frame, masks)
        self.timing_ms = {
            "preprocess": 1e3 * (prepared - started),
            "inference": 1e3 * (inferred - prepared),
            "postprocess": 1e3 * (time.perf_counter() - inferred),
        }
        return detections

    def prepare(self, frame: Frame, view: View | None = None) -> tuple[Tensors, Placement]:
        """The model's inputs for a frame, and where the frame lies in them."""
        placement = self._place(frame, view)
        return self.signature.inputs(frame.bgr, placement), placement

    def _open(self, provider: str, precision: str) -> None:
        self.model_hash = _hash_of(self.path)
        tensorrt = tensorrt_options(self.model_hash, precision) if provider == "tensorrt" else None
        self._session = Session(self.path, provider, self._settings.threads, tensorrt)

    def _place(self, frame: Frame, view: View | None) -> Placement:
        view, (height, width) = view or self._views.of(frame), frame.bgr.shape[:2]
        return self.signature.preprocessing.place((width, height), self._settings.megapixels, view.rows, view.turns)

    def _identity(self, arithmetic: str) -> str:
        """The model, its input size, and a digest of all else that changes what it finds."""
        detector, preprocessing = self._settings, self.signature.preprocessing
        size = "{}x{}".format(*preprocessing.size) if preprocessing.size else f"{detector.megapixels:g}MP"
        feeding = preprocessing.fit.name, preprocessing.rgb, preprocessing.mean, preprocessing.std
        rest = feeding, self.signature.labels, detector.min_confidence, detector.crop, detector.bonnet, arithmetic
        return f"{self.model_hash[:16]}-{size}-{hashlib.sha256(repr(rest).encode()).hexdigest()[:4]}"

    @contextmanager
    def _naming_the_model(self) -> Iterator[None]:
        """Outputs and descriptions can be of any shape, whatever their names promise."""
        try:
            yield
        except InputError as error:
            raise InputError(f"model {self.path}: {error}") from None
        except (ValueError, LookupError, TypeError, SyntaxError) as error:
            cause = f"{type(error).__name__}: {one_line(error)}"
            raise InputError(f"model {self.path} is not what the names of its outputs say ({cause})") from error


def _hash_of(path: Path) -> str:
    """SHA-256 of a model, with the weights that torch and Optimum keep beside a large one."""
    digest = hashlib.sha256()
    for part in (path, *sorted(path.parent.glob(f"{glob.escape(path.name)}?data"))):
        with part.open("rb") as file:
            while block := file.read(HASH_BLOCK):
                digest.update(block)
    return digest.hexdigest()
