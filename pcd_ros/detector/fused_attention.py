"""The default model's attention as one operator, which on a GPU is one kernel in place of seven.

The model is rewritten at start-up and its file stays as it is: profiles are tied to the file's hash, vehicles without
a network hold copies of it, and TensorRT does not know the operator.
"""

from pathlib import Path

import onnx
from onnx import helper

from pcd_ros.detector.detr_graph import HEADS

CONTRIB = "com.microsoft"  # the domain of onnxruntime's own operators


def with_fused_attention(path: Path) -> bytes:
    """The model that `build_detr` made, with the same weights."""
    model = onnx.load(path)
    maker = {name: node for node in model.graph.node for name in node.output}
    reader = {name: node for node in model.graph.node for name in node.input}

    def projection(heads: str) -> str:
        return maker[maker[heads].input[0]].input[0]  # before the Transpose and the Reshape

    for softmax in [node for node in model.graph.node if node.op_type == "Softmax"]:
        scores, mixed = maker[softmax.input[0]], reader[softmax.output[0]]
        merged = reader[reader[mixed.output[0]].output[0]]
        sources = [projection(name) for name in (*scores.input, mixed.input[1])]
        # The query's weights hold the scale already.
        fused = helper.make_node(
            "MultiHeadAttention", sources, merged.output, domain=CONTRIB, num_heads=HEADS, scale=1.0
        )
        merged.CopyFrom(fused)
    model.opset_import.append(helper.make_opsetid(CONTRIB, 1))
    _drop_unused(model.graph)
    return model.SerializeToString()


def _drop_unused(graph: onnx.GraphProto) -> None:
    needed = {output.name for output in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed.update(graph.node[index].input)
