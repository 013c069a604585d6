"""The ONNX signatures that we can read, a module for each family of exporters.

Each has `recognise(model, labels)`, which gives a Signature, or None for a model that is not its own.
`labels` are the user's, and empty if the user named none.
"""

from pcd_ros.detector.families import hugging_face, mmdeploy, rf_detr, rt_detr, ultralytics, yolox
from pcd_ros.detector.signature import ModelFile, Port, Signature
from pcd_ros.errors import InputError


def recognise(model: ModelFile, labels: tuple[str, ...]) -> Signature:
    """The signature of `model`, told by the names of its inputs and outputs."""
    for family in (hugging_face, rt_detr, rf_detr, mmdeploy, ultralytics, yolox):
        if signature := family.recognise(model, labels):
            return signature
    inputs, outputs = (", ".join(map(_describe, ports.items())) for ports in (model.inputs, model.outputs))
    raise InputError(
        f"unknown signature, with inputs {inputs} and outputs {outputs}; "
        "those known are DETR, RT-DETR, D-FINE, RF-DETR, YOLOX, Ultralytics YOLO and MMDeploy"
    )


def _describe(named: tuple[str, Port]) -> str:
    name, port = named
    return f"{name} ({'x'.join(str(side or '?') for side in port.shape)})"
