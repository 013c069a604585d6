"""A model as one CUDA graph for each input size, which saves launching its hundreds of kernels one by one."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import onnx

from pcd_ros.detector.detr_gpu import for_gpu
from pcd_ros.detector.detr_graph import GRAPH_NAME
from pcd_ros.detector.pixels import Placement, Size, trial_picture, turned
from pcd_ros.detector.session import Session
from pcd_ros.detector.signature import ModelFile, Signature, Tensors
from pcd_ros.errors import InputError

OPTIONS = {"enable_cuda_graph": "1", "prefer_nhwc": "1"}
MAX_SIZES = 8  # each holds a copy of the weights; a vehicle has fewer kinds of camera, a folder of pictures may not
WARM_UPS = 4  # onnxruntime captures on its second or third call, so that later ones are replays
# Patches across the two pictures on which a graph is checked. They have sharp edges: on a smooth picture, a model
# answers to the rounding of the pixels.
TRIAL_CELLS = (3, 64)
TOLERANCE = 0.3  # of the difference between the two pictures' outputs; a frozen graph is off by at least half on one
# What these do depends on the picture, and a graph would repeat what they did when it was captured.
UNCAPTURABLE = {"NonMaxSuppression", "NonZero", "Compress", "Unique", "If", "Loop", "Scan"}


class Route(NamedTuple):
    """From an image to a model's outputs, in two steps that are timed apart."""

    feed: Callable[[np.ndarray, Placement], Tensors]
    run: Callable[[Tensors], Tensors]


class CudaGraphs:
    """Runs the model of `session` by a graph where one can be captured and passes its check, and otherwise plainly."""

    def __init__(self, model: ModelFile, signature: Signature, session: Session, provider: str = "cuda") -> None:
        self._path, self._signature, self._session, self._provider = model.path, signature, session, provider
        self._is_default = model.graph_name == GRAPH_NAME and signature.preprocessing.dtype is np.uint8
        self._capturable = model.path.suffix != ".ort" and UNCAPTURABLE.isdisjoint(  # onnx cannot look into that format
            node.op_type for node in onnx.load(model.path, load_external_data=False).graph.node
        )
        self._plain = Route(signature.inputs, session.run)
        self._routes: dict[tuple[Size, ...], Route] = {}
        self.captured = 0  # graphs

    def route(self, placement: Placement) -> Route:
        """The quickest way for frames that are placed like this. The first of a new size waits for its graph."""
        # Copying a frame to the GPU takes less time than scaling it on the CPU. One that must be turned is rare.
        scaled_there = self._is_default and not placement.turns
        steps = self._signature.preprocessing.scaling(placement) if scaled_there else []
        sizes = ((placement.frame[0], placement.bottom - placement.top), *steps) if steps else (placement.canvas,)
        if sizes not in self._routes and self._capturable and len(self._routes) < MAX_SIZES:
            self._routes[sizes] = self._quickest(placement, steps)
        return self._routes.get(sizes, self._plain)

    def _quickest(self, placement: Placement, steps: Sequence[Size]) -> Route:
        try:
            route = self._capture(placement, steps)
        except InputError as error:
            lacking = "scaling on the GPU" if steps else "a CUDA graph"
            logging.getLogger(__name__).warning("the detector runs more slowly, without %s: %s", lacking, error)
            return self._quickest(placement, []) if steps else self._plain
        self.captured += 1
        return route

    def _capture(self, placement: Placement, steps: Sequence[Size]) -> Route:
        pictures = [trial_picture(turned(placement.frame, placement.turns), cells) for cells in TRIAL_CELLS]
        expected = [self._plain.run(self._plain.feed(picture, placement)) for picture in pictures]

        feed = self._unscaled if steps else self._plain.feed
        inputs = [feed(picture, placement) for picture in pictures]
        model = for_gpu(self._path, steps) if self._is_default else self._path
        session = Session(model, self._provider, 1, OPTIONS, self._session.free_sizes(inputs[0]))
        run = session.bind(inputs[0], expected[0])
        for _ in range(WARM_UPS):
            run(inputs[0])
        if not _agree([run(each) for each in inputs], expected):
            raise InputError("it does not give the answers of a plain run on two different pictures")
        return Route(feed, run)

    def _unscaled(self, bgr: np.ndarray, placement: Placement) -> Tensors:
        return {self._signature.image: np.ascontiguousarray(bgr[None, placement.top : placement.bottom])}


def _agree(replayed: Sequence[Tensors], expected: Sequence[Tensors]) -> bool:
    """Whether each output follows the picture as it should. If none differs between the pictures, nothing is shown."""
    changes = {name: _distance(expected[0][name], expected[1][name]) for name in expected[0]}
    return any(changes.values()) and all(
        _distance(got[name], wanted[name]) <= TOLERANCE * change
        for got, wanted in zip(replayed, expected, strict=True)
        for name, change in changes.items()
    )


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    """Between the values in any order: a model that ranks its boxes may swap two over a rounding error."""
    if first.shape != second.shape:
        return np.nan
    return float(np.abs(np.sort(first, axis=None).astype(float) - np.sort(second, axis=None)).sum())
