"""A model as one CUDA graph for each input size, which saves launching its hundreds of kernels one by one."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
import onnx

from pcd_ros.detector.detr_graph import GRAPH_NAME
from pcd_ros.detector.fused_attention import with_fused_attention
from pcd_ros.detector.session import Session
from pcd_ros.detector.signature import ModelFile, Tensors
from pcd_ros.errors import InputError

OPTIONS = {"enable_cuda_graph": "1", "prefer_nhwc": "1"}
MAX_SIZES = 8  # each holds a copy of the weights; a vehicle has fewer kinds of camera, a folder of pictures may not
WARM_UPS = 4  # onnxruntime captures on its second or third call, so that later ones are replays
# Of the change from one picture to another. A frozen graph is off by all of it, and rounding by a few hundredths.
TOLERANCE = 0.25
# What these do depends on the picture, and a graph would repeat what they did when it was captured.
UNCAPTURABLE = {"NonMaxSuppression", "NonZero", "Compress", "Unique", "If", "Loop", "Scan"}

Run = Callable[[Tensors], Tensors]


class CudaGraphs:
    """Runs the model of `plain` by a graph where one can be captured and passes its check, and otherwise plainly."""

    def __init__(self, model: ModelFile, plain: Session, provider: str = "cuda") -> None:
        self._plain, self._provider = plain, provider
        is_default = model.graph_name == GRAPH_NAME and model.inputs.keys() == {"image"}
        self._model = with_fused_attention(model.path) if is_default else model.path
        self._runs: dict[tuple[tuple[int, ...], ...], Run] = {}
        self._capturable = model.path.suffix != ".ort" and UNCAPTURABLE.isdisjoint(  # onnx cannot look into that format
            node.op_type for node in onnx.load(model.path, load_external_data=False).graph.node
        )
        self.captured = 0  # sizes

    def run(self, inputs: Tensors, pictures: Callable[[], Sequence[Tensors]]) -> Tensors:
        """The outputs by name. For a new size, `pictures` gives inputs of that size from two different pictures."""
        shapes = tuple(array.shape for array in inputs.values())
        if shapes not in self._runs and self._capturable and len(self._runs) < MAX_SIZES:
            self._runs[shapes] = self._capture(pictures())
        return self._runs.get(shapes, self._plain.run)(inputs)

    def _capture(self, pictures: Sequence[Tensors]) -> Run:
        expected = [self._plain.run(inputs) for inputs in pictures]
        try:
            session = Session(self._model, self._provider, 1, OPTIONS, self._plain.free_sizes(pictures[0]))
            run = session.bind(pictures[0], expected[0])
            for _ in range(WARM_UPS):
                run(pictures[0])
            replayed = [run(inputs) for inputs in pictures]
            if not _agree(replayed, expected):
                raise InputError("it does not give the answers of a plain run on two different pictures")
        except InputError as error:
            logging.getLogger(__name__).warning("the detector runs without a CUDA graph, and so more slowly: %s", error)
            return self._plain.run
        self.captured += 1
        return run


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
