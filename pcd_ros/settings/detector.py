"""The built-in camera detector."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, model_validator

from pcd_ros.settings.group import Group


class DetectorSettings(Group):
    """The built-in camera detector."""

    model: str = ""
    """Path of an ONNX model. Empty takes the default DETR."""
    labels: tuple[str, ...] = ()
    """The model's labels in the order of its class ids. Empty takes those that come with the model, or else COCO's."""
    provider: Literal["auto", "cpu", "cuda", "tensorrt"] = "auto"
    """Where the model runs. `auto` takes the first that works of TensorRT, CUDA and the CPU; a named one must work."""
    precision: Literal["auto", "int8", "fp16", "fp32"] = "auto"
    """Arithmetic of the default model, and of TensorRT for any model. `auto` is int8 on a CPU and fp16 on a GPU."""
    threads: int = Field(0, ge=0, le=256)
    """Threads for inference on a CPU; 0 takes one for each core, up to 8."""
    megapixels: float = Field(0.34, ge=0.01, le=4)
    """Size to which a frame is scaled for a DETR that takes any size. More sees farther and takes longer."""
    crop: bool = True
    """With such a DETR, skip the rows above a truck at 8 m and below a pedestrian at 4 m, and the bonnet."""
    bonnet: float = Field(0.0, ge=0, le=0.5)
    """Share of the image's height, from the bottom, that shows only the vehicle, in cameras that look ahead."""
    min_confidence: float = Field(0.05, gt=0, lt=1)
    """Weaker detections are dropped. Keep it below every rule's quality, or weak hits count as misses."""

    @model_validator(mode="after")
    def _int8_is_for_the_cpu(self) -> DetectorSettings:
        if self.precision == "int8" and self.provider in ("cuda", "tensorrt"):
            raise ValueError(f"precision int8 runs on the CPU, not on {self.provider}")
        return self
