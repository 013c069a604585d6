"""DETR with a ResNet-50 as an ONNX graph, built from its published weights without torch.

The graph takes `image`, (1, H, W, 3) uint8 BGR of any size, and gives `logits` and `pred_boxes` as transformers does.
"""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import TensorProto, helper

from pcd_ros.detector.graph import Graph
from pcd_ros.detector.pixels import IMAGENET_MEAN, IMAGENET_STD

# The architecture of the checkpoint (Carion et al. 2020).
BLOCKS_PER_STAGE = (3, 4, 6, 3)
LAYERS = 6
WIDTH = 256
HEADS = 8
EPSILON = 1e-5
TEMPERATURE = 10_000

MEAN_BGR = np.array(IMAGENET_MEAN[::-1], np.float32)
GREY = np.rint(MEAN_BGR.mean(keepdims=True))

GRAPH_NAME = "detr"
OPSET = 17  # the first with LayerNormalization
IR_VERSION = 8  # what goes with that opset; onnx would write its own newest, which onnxruntime may not read yet
BACKBONE = "model.backbone.conv_encoder.model"


def build_detr(weights: Mapping[str, np.ndarray], for_int8: bool = False) -> onnx.ModelProto:
    """The model in float32.

    `for_int8` subtracts one grey from all channels, so that the pixels pass into 8 bits without a second rounding.
    All that changes is the colour of the 3 pixels of padding around the image.
    """
    detr = _Detr(weights)
    features = detr.backbone("image", GREY if for_int8 else MEAN_BGR)
    position = detr.position(features)
    memory = detr.encoder(features, position)
    detr.predict(detr.decoder(memory, position))

    queries = len(weights["model.query_position_embeddings.weight"])
    labels = len(weights["class_labels_classifier.bias"])
    inputs = [helper.make_tensor_value_info("image", TensorProto.UINT8, [1, "height", "width", 3])]
    outputs = [
        helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, queries, labels]),
        helper.make_tensor_value_info("pred_boxes", TensorProto.FLOAT, [1, queries, 4]),
    ]
    graph = helper.make_graph(detr.graph.nodes, GRAPH_NAME, inputs, outputs, detr.graph.constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)


class _Detr:
    """Each method appends a part of the network and returns the name of its output."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.graph = Graph(GRAPH_NAME)
        self.add = self.graph.add

    def backbone(self, image: str, centre: np.ndarray) -> str:
        """(1, 256, H / 32, W / 32) features."""
        bgr = self.add("Transpose", self.add("Cast", image, to=TensorProto.FLOAT), perm=[0, 3, 1, 2])
        centred = self.add("Sub", bgr, centre.reshape(1, -1, 1, 1))
        # The rest of the normalisation and the order of the channels cost nothing inside the first kernel.
        kernel, bias = self._fold_batch_norm(f"{BACKBONE}.conv1", f"{BACKBONE}.bn1")
        kernel = (kernel / np.array(IMAGENET_STD, np.float32)[:, None, None])[:, ::-1]
        bias = bias + (kernel * (centre - MEAN_BGR)[:, None, None]).sum(axis=(1, 2, 3), dtype=np.float64)
        x = self.add("Relu", self._convolve(centred, kernel, bias.astype(np.float32), stride=2))
        x = self.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, blocks in enumerate(BLOCKS_PER_STAGE, start=1):
            for block in range(blocks):
                stride = 2 if block == 0 and stage > 1 else 1
                x = self._bottleneck(x, f"{BACKBONE}.layer{stage}.{block}", stride)
        return self._convolve(x, *self._parameters("model.input_projection"))

    def position(self, features: str) -> str:
        """(1, tokens, 256) sine embedding of the row, then of the column."""
        half = WIDTH // 2
        frequency = (2 * np.pi / TEMPERATURE ** (np.arange(half) // 2 * 2 / half)).astype(np.float32)
        phase = (np.arange(half) % 2 * np.pi / 2).astype(np.float32)  # odd channels are cosines
        zero, one = np.zeros(half, np.float32), np.array(1, np.int64)
        shape = self.add("Shape", features)
        angles = []
        for axis, layout, channels in ((2, [-1, 1, 1], (frequency, zero)), (3, [1, -1, 1], (zero, frequency))):
            cells = self.add("Gather", shape, np.array(axis, np.int64))
            steps = self.add("Range", one, self.add("Add", cells, one), one)
            share = self.add("Div", *(self.add("Cast", count, to=TensorProto.FLOAT) for count in (steps, cells)))
            angles.append(self.add("Mul", self._reshape(share, layout), np.concatenate(channels)))
        waves = self.add("Sin", self.add("Add", self.add("Add", *angles), np.tile(phase, 2)))
        return self._reshape(waves, [1, -1, WIDTH])

    def encoder(self, features: str, position: str) -> str:
        x = self.add("Transpose", self._reshape(features, [1, WIDTH, -1]), perm=[0, 2, 1])
        for layer in range(LAYERS):
            name = f"model.encoder.layers.{layer}"
            placed = self.add("Add", x, position)
            x = self._feed_forward(self._attend(x, placed, placed, x, f"{name}.self_attn"), name)
        return x

    def decoder(self, memory: str, position: str) -> str:
        queries = self.weights["model.query_position_embeddings.weight"][None]
        keys = self.add("Add", memory, position)
        x = self.graph.constant(np.zeros_like(queries))
        for layer in range(LAYERS):
            name = f"model.decoder.layers.{layer}"
            placed = self.add("Add", x, queries)
            x = self._attend(x, placed, placed, x, f"{name}.self_attn")
            x = self._attend(x, self.add("Add", x, queries), keys, memory, f"{name}.encoder_attn")
            x = self._feed_forward(x, name)
        return self._normalise(x, "model.decoder.layernorm")

    def predict(self, x: str) -> None:
        self.add("Identity", self._linear(x, "class_labels_classifier"), output="logits")
        for layer in range(2):
            x = self.add("Relu", self._linear(x, f"bbox_predictor.layers.{layer}"))
        self.add("Sigmoid", self._linear(x, "bbox_predictor.layers.2"), output="pred_boxes")

    def _bottleneck(self, x: str, name: str, stride: int) -> str:
        def convolve(source: str, kernel: str, norm: str, step: int = 1) -> str:
            return self._convolve(source, *self._fold_batch_norm(f"{name}.{kernel}", f"{name}.{norm}"), step)

        y = self.add("Relu", convolve(x, "conv1", "bn1"))
        y = self.add("Relu", convolve(y, "conv2", "bn2", stride))
        y = convolve(y, "conv3", "bn3")
        if f"{name}.downsample.0.weight" in self.weights:
            x = convolve(x, "downsample.0", "downsample.1", stride)
        return self.add("Relu", self.add("Add", x, y))

    def _fold_batch_norm(self, convolution: str, norm: str) -> tuple[np.ndarray, np.ndarray]:
        gain, bias = self._parameters(norm)
        gain = gain / np.sqrt(self.weights[f"{norm}.running_var"] + EPSILON)
        kernel = self.weights[f"{convolution}.weight"] * gain[:, None, None, None]
        return kernel, bias - gain * self.weights[f"{norm}.running_mean"]

    def _convolve(self, x: str, kernel: np.ndarray, bias: np.ndarray, stride: int = 1) -> str:
        side = kernel.shape[-1]
        return self.add("Conv", x, kernel, bias, kernel_shape=[side] * 2, strides=[stride] * 2, pads=[side // 2] * 4)

    def _attend(self, x: str, query: str, key: str, value: str, name: str) -> str:
        """One attention block with its residual connection and normalisation."""
        depth = WIDTH // HEADS

        def heads(source: str, projection: str, order: list[int], gain: float = 1.0) -> str:
            projected = self._linear(source, f"{name}.{projection}", gain)
            return self.add("Transpose", self._reshape(projected, [1, -1, HEADS, depth]), perm=order)

        by_head, transposed = [0, 2, 1, 3], [0, 2, 3, 1]
        scores = self.add("MatMul", heads(query, "q_proj", by_head, depth**-0.5), heads(key, "k_proj", transposed))
        mixed = self.add("MatMul", self.add("Softmax", scores, axis=-1), heads(value, "v_proj", by_head))
        merged = self._reshape(self.add("Transpose", mixed, perm=by_head), [1, -1, WIDTH])
        return self._normalise(self.add("Add", x, self._linear(merged, f"{name}.out_proj")), f"{name}_layer_norm")

    def _feed_forward(self, x: str, name: str) -> str:
        y = self._linear(self.add("Relu", self._linear(x, f"{name}.fc1")), f"{name}.fc2")
        return self._normalise(self.add("Add", x, y), f"{name}.final_layer_norm")

    def _linear(self, x: str, name: str, gain: float = 1.0) -> str:
        weight, bias = self._parameters(name)
        return self.add("Add", self.add("MatMul", x, weight.T * gain), bias * gain)

    def _normalise(self, x: str, name: str) -> str:
        return self.add("LayerNormalization", x, *self._parameters(name), axis=-1, epsilon=EPSILON)

    def _reshape(self, x: str, shape: list[int]) -> str:
        return self.add("Reshape", x, np.array(shape, np.int64))

    def _parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
