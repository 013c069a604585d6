"""Where a model runs, and in what precision."""

import logging
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

import numpy as np

from pcd_ros.detector.cache import cache_folder
from pcd_ros.detector.session import PROVIDERS, Session, runtime
from pcd_ros.errors import InputError
from pcd_ros.places import permitted
from pcd_ros.settings.detector import DetectorSettings


def choose_provider(settings: DetectorSettings) -> tuple[str, str]:
    """The provider and the precision, with `auto` resolved. A provider named in the settings works, or this raises."""
    if settings.provider == "auto":
        provider = "cpu" if settings.precision == "int8" else _best_provider()
    else:
        provider = settings.provider
        if provider != "cpu" and (problem := _problem_with(provider)):
            raise InputError(f"detector.provider is {provider}, but {problem}")
    if settings.precision != "auto":
        return provider, settings.precision
    return provider, "int8" if provider == "cpu" else "fp16"


def tensorrt_options(model_hash: str, precision: str) -> dict[str, Any]:
    """Options with an engine cache. onnxruntime tells engines apart by their graph alone, so each gets a folder."""
    folder = permitted(cache_folder()) / "tensorrt" / f"{model_hash[:16]}-{precision}-{runtime().__version__}"
    folder.mkdir(parents=True, exist_ok=True)
    return {
        "trt_fp16_enable": precision == "fp16",
        "trt_layer_norm_fp32_fallback": True,  # its squares overflow in fp16
        "trt_engine_cache_enable": True,
        "trt_engine_cache_path": str(folder),
        "trt_timing_cache_enable": True,
        "trt_timing_cache_path": str(folder),
    }


def _best_provider() -> str:
    problem = ""
    for provider in ("tensorrt", "cuda"):
        if PROVIDERS[provider] in runtime().get_available_providers() and not (problem := _problem_with(provider)):
            return provider
    if problem:
        logging.getLogger(__name__).warning("the detector runs on the CPU, as %s", problem)
    return "cpu"


def _problem_with(provider: str) -> str:
    """Why a GPU provider does not work; empty if it does. Being listed means only that it was compiled in."""
    onnxruntime = runtime()
    if PROVIDERS[provider] not in onnxruntime.get_available_providers():
        return f"this onnxruntime has no {PROVIDERS[provider]}; install onnxruntime-gpu in its place"
    with redirect_stdout(StringIO()) as printed:  # onnxruntime prints which libraries it lacks
        if hasattr(onnxruntime, "preload_dlls"):  # since 1.21; finds the CUDA and cuDNN that pip installed
            onnxruntime.preload_dlls()
        try:
            Session(_one_convolution(), provider).run({"x": np.zeros((1, 1, 8, 8), np.float32)})
        except InputError as error:
            lacking = [line for line in printed.getvalue().splitlines() if line.startswith("Failed to load")]
            return "; ".join([f"{provider} fails on a trial model", *lacking[:1], str(error)])
    return ""


def _one_convolution() -> bytes:
    """The smallest model that needs cuDNN as well as the driver."""
    from onnx import parser

    header = '<ir_version: 8, opset_import: ["": 17]>'
    graph = "trial (float[1,1,8,8] x) => (float[1,1,8,8] y) <float[1,1,1,1] w = {2}> { y = Conv(x, w) }"
    return parser.parse_model(f"{header} {graph}").SerializeToString()
