"""The default model as a GPU runs it best: with fused attention, and scaling the image itself.

The model is rewritten in memory and its file stays as it is: profiles are tied to the file's hash, vehicles without
a network hold copies of it, and TensorRT does not know the fused operator.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from pcd_ros.detector.detr_graph import HEADS, WIDTH
from pcd_ros.detector.graph import Graph
from pcd_ros.detector.pixels import Size

CONTRIB = "com.microsoft"  # the domain of onnxruntime's own operators


def for_gpu(path: Path, sizes: Sequence[Size]) -> bytes:
    """The model that `build_detr` made, with the same weights, which first scales its image to each of `sizes`."""
    model = onnx.load(path)
    _scale_image(model.graph, sizes)
    _fuse_attention(model.graph)
    _drop_unused(model.graph)
    del model.graph.value_info[:]  # the shapes that the conversion to fp16 noted are those of an unscaled image
    model.opset_import.append(helper.make_opsetid(CONTRIB, 1))
    return model.SerializeToString()


def _scale_image(graph: onnx.GraphProto, sizes: Sequence[Size]) -> None:
    index, centring = next((index, node) for index, node in enumerate(graph.node) if node.op_type == "Sub")
    scaling = Graph("scaling")
    for width, height in sizes:
        shape = np.array([1, 3, height, width], np.int64)
        centring.input[0] = scaling.add("Resize", centring.input[0], "", "", shape, mode="linear")
    graph.initializer.extend(scaling.constants)
    for node in reversed(scaling.nodes):
        graph.node.insert(index, node)


def _fuse_attention(graph: onnx.GraphProto) -> None:
    """One operator in place of the splitting into heads, the two products, the softmax and the merging."""
    maker = {name: node for node in graph.node for name in node.output}
    constants = {constant.name: constant for constant in graph.initializer}
    reader = {name: node for node in graph.node for name in node.input}

    def projection(heads: str) -> str:
        return maker[maker[heads].input[0]].input[0]  # before the Transpose and the Reshape

    for softmax in [node for node in graph.node if node.op_type == "Softmax"]:
        scores, mixed = maker[softmax.input[0]], reader[softmax.output[0]]
        merged = reader[reader[mixed.output[0]].output[0]]
        sources = [projection(name) for name in (*scores.input, mixed.input[1])]
        # The query's weights hold the scale of the scores. Some GPUs' kernels apply it whatever the operator is told.
        biased = maker[sources[0]]
        for name in (biased.input[1], maker[biased.input[0]].input[1]):
            scaled = numpy_helper.to_array(constants[name])
            plain = (scaled.astype(np.float32) * (WIDTH // HEADS) ** 0.5).astype(scaled.dtype)
            constants[name].CopyFrom(numpy_helper.from_array(plain, name))
        merged.CopyFrom(helper.make_node("MultiHeadAttention", sources, merged.output, domain=CONTRIB, num_heads=HEADS))


def _drop_unused(graph: onnx.GraphProto) -> None:
    needed = {output.name for output in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed.update(graph.node[index].input)
