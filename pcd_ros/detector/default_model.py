"""The default detector: DETR from the Hugging Face hub, converted on first use."""

from __future__ import annotations

import hashlib
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pcd_ros.detector.cache import cache_folder, cached
from pcd_ros.detector.session import runtime
from pcd_ros.errors import InputError
from pcd_ros.places import permitted

if TYPE_CHECKING:
    import onnx

REPOSITORY = "facebook/detr-resnet-50"
REVISION = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
WEIGHTS = "model.safetensors"
RECIPE = 2  # raise it whenever the same weights and ranges would give another file
RANGES = Path(__file__).with_name("detr_ranges.yaml")


def default_model(precision: str, anew: bool = False) -> Path:
    """The cached ONNX file in int8, fp16 or fp32, made now if need be, or `anew` in place of a damaged one."""
    recipe = f"{REVISION} {RECIPE} {RANGES.read_text() if precision == 'int8' else ''}"
    key = hashlib.sha256(recipe.encode()).hexdigest()[:12]
    return cached(f"detr-resnet-50-{precision}-{key}.onnx", lambda: _convert(precision).SerializeToString(), anew)


def float_model(for_int8: bool = False) -> onnx.ModelProto:
    """The published weights as a float32 graph."""
    # Imported here and below because a start from the cache needs none of them.
    from safetensors.numpy import load_file

    from pcd_ros.detector.detr_graph import build_detr

    return build_detr(load_file(_download()), for_int8)


def _convert(precision: str) -> onnx.ModelProto:
    from tqdm import tqdm

    from pcd_ros.detector.quantise import quantise
    from pcd_ros.settings.file import read_yaml

    model = float_model(for_int8=precision == "int8")
    progress = partial(tqdm, desc=f"Converting {REPOSITORY} to {precision}", unit=" nodes", mininterval=0.5)
    if precision == "int8":
        return quantise(model, read_yaml(RANGES), progress)
    if precision == "fp16":
        runtime()
        from onnxruntime.transformers.float16 import convert_float_to_float16

        return convert_float_to_float16(model, keep_io_types=True)
    return model


def _download() -> str:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, hf_hub_download, logging, try_to_load_from_cache

    logging.set_verbosity_error()  # it reports each of its retries
    folder = permitted(Path(constants.HF_HUB_CACHE))
    token = None if folder == Path(constants.HF_HUB_CACHE) else False  # looking for one fails without a home
    os.environ["HF_XET_CACHE"] = str(permitted(Path(constants.HF_XET_CACHE)))
    try:
        if isinstance(known := try_to_load_from_cache(REPOSITORY, WEIGHTS, revision=REVISION), str):
            return known
        return hf_hub_download(REPOSITORY, WEIGHTS, revision=REVISION, cache_dir=folder, token=token)
    except Exception as error:  # the hub's client raises those of whichever HTTP library it has
        raise InputError(
            f"no sound copy of the default model is in {cache_folder()}, and {REPOSITORY} cannot be downloaded "
            f"({type(error).__name__}); run `pcd model fetch` where there is a network, or set detector.model"
        ) from error
