"""Small ONNX graphs with known answers."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from pcd_ros.detector.cuda_graphs import CudaGraphs
from pcd_ros.detector.session import Session
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.sensors.types import Frame
from pcd_ros.settings import Settings

BGR = (10, 120, 250)


def plain_frame(width=1280, height=720):
    return Frame(12.5, "camera", np.full((height, width, 3), BGR, np.uint8))


def constant_model(path, inputs, outputs, **metadata):
    """A model that gives `outputs`, arrays by name, whatever it is fed. An input is a shape, or (shape, type)."""
    typed = {name: port if isinstance(port, tuple) else (port, TensorProto.FLOAT) for name, port in inputs.items()}
    arrays = {name: np.asarray(value) for name, value in outputs.items()}
    tensors = {
        name: numpy_helper.from_array(array.astype(np.float32) if array.dtype == float else array)
        for name, array in arrays.items()
    }
    graph = helper.make_graph(
        [helper.make_node("Constant", [], [name], value=tensor) for name, tensor in tensors.items()],
        "constant",
        [helper.make_tensor_value_info(name, kind, shape) for name, (shape, kind) in typed.items()],
        [helper.make_tensor_value_info(name, tensor.data_type, list(tensor.dims)) for name, tensor in tensors.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


def detr_model(path, queries, shape=(1, 3, 320, 640), classes=92, **metadata):
    """`queries` are (probability by class id, box as centre and size in shares of the image)."""
    probability = np.full((1, len(queries), classes), 1e-9)
    for row, (shares, _) in zip(probability[0], queries, strict=True):
        row[list(shares)] = list(shares.values())
        row[-1] += 1 - sum(shares.values())
    outputs = {"logits": np.log(probability), "pred_boxes": np.array([[box for _, box in queries]], float)}
    return constant_model(path, {"pixel_values": list(shape)}, outputs, **metadata)


def stage_of(path, **detector):
    return DetectorStage(Settings(detector={"model": str(path), "provider": "cpu", "threads": 1, **detector}))


def with_graphs(stage, provider="cpu"):
    """The stage on the route that it takes on a GPU. A CPU runs all of it but the capture."""
    session = Session(stage.path, provider, threads=1)
    stage.graphs = CudaGraphs(session.describe(stage.path), stage.signature, session, provider)
    return stage


def image_fed(stage, frame):
    """The (3, H, W) picture that the model gets."""
    return stage.prepare(frame)[0][stage.signature.image][0]
