"""One model in onnxruntime, on the provider that was asked for or not at all."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from pcd_ros.detector.signature import ModelFile, Port, Tensors
from pcd_ros.errors import InputError, one_line

PROVIDERS = {"tensorrt": "TensorrtExecutionProvider", "cuda": "CUDAExecutionProvider", "cpu": "CPUExecutionProvider"}
MAX_DEFAULT_THREADS = 8  # more gain little on one frame, and the vehicle has other work
FATAL = 4  # onnxruntime's log level; what it would print below that, we raise in one line

# All GPU work of a process takes turns on this thread. A CUDA graph cannot be captured while another thread uses
# the GPU, and onnxruntime captures anew for each thread, so the graph that was checked would not be the one that runs.
_GPU_THREAD = ThreadPoolExecutor(1, "gpu")

Result = TypeVar("Result")


def runtime() -> ModuleType:
    """onnxruntime, of whichever build is installed."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    try:
        import onnxruntime
    except ImportError as error:
        raise InputError(
            f"onnxruntime cannot be imported ({one_line(error)}); install one of onnxruntime and onnxruntime-gpu"
        ) from None
    onnxruntime.set_default_logger_severity(FATAL)
    return onnxruntime


class Session:
    """Runs a model. `provider` is a key of PROVIDERS, and `options` are for that provider.

    `sizes` gives values to the model's named free dimensions.
    """

    def __init__(
        self,
        model: Path | bytes,
        provider: str = "cpu",
        threads: int = 0,
        options: dict[str, Any] | None = None,
        sizes: dict[str, int] | None = None,
    ) -> None:
        self._device = "cpu" if provider == "cpu" else "cuda"
        general = runtime().SessionOptions()
        general.intra_op_num_threads = threads or min(len(os.sched_getaffinity(0)), MAX_DEFAULT_THREADS)
        # Idle threads would otherwise spin, and take a core from the other nodes.
        general.add_session_config_entry("session.intra_op.allow_spinning", "0")
        for name, size in (sizes or {}).items():
            general.add_free_dimension_override_by_name(name, size)
        chosen: dict[str, dict[str, Any]] = {name: {} for name in PROVIDERS}
        chosen["cuda"]["cudnn_conv_algo_search"] = "HEURISTIC"  # the same algorithms in every run
        chosen[provider] |= options or {}
        # Each provider takes the nodes that those before it cannot run.
        chain = [(PROVIDERS[name], chosen[name]) for name in PROVIDERS][list(PROVIDERS).index(provider) :]
        self._session = self._do("load", lambda: runtime().InferenceSession(model, general, chain, enable_fallback=0))
        self._session.disable_fallback()
        self.provider: str = self._session.get_providers()[0]
        if self.provider != PROVIDERS[provider]:  # a provider that fails to start is dropped with only a log line
            raise InputError(f"onnxruntime fell back from {PROVIDERS[provider]} to {self.provider}")
        self._outputs = [output.name for output in self._session.get_outputs()]

    def describe(self, path: Path) -> ModelFile:
        """What the model, which came from `path`, declares."""
        inputs, outputs = _ports(self._session.get_inputs()), _ports(self._session.get_outputs())
        about = self._session.get_modelmeta()
        return ModelFile(path, inputs, outputs, about.custom_metadata_map, about.graph_name)

    def free_sizes(self, inputs: Tensors) -> dict[str, int]:
        """The values that the named free dimensions have in these inputs."""
        sides = (zip(port.shape, inputs[port.name].shape, strict=False) for port in self._session.get_inputs())
        return {name: size for port in sides for name, size in port if isinstance(name, str)}

    def run(self, inputs: Tensors) -> Tensors:
        """The outputs by name."""
        return dict(zip(self._outputs, self._do("run", lambda: self._session.run(None, inputs)), strict=True))

    def bind(self, inputs: Tensors, outputs: Tensors) -> Callable[[Tensors], Tensors]:
        """`run` for tensors shaped like these, through buffers that keep their addresses, as a CUDA graph needs."""
        binding, buffers = self._session.io_binding(), {}

        def allocate() -> None:
            for tensors, bind in ((inputs, binding.bind_ortvalue_input), (outputs, binding.bind_ortvalue_output)):
                for name, array in tensors.items():
                    buffers[name] = runtime().OrtValue.ortvalue_from_numpy(np.zeros_like(array), self._device)
                    bind(name, buffers[name])

        def run(fed: Tensors) -> Tensors:
            for name, array in fed.items():
                buffers[name].update_inplace(array)
            self._session.run_with_iobinding(binding)
            return {name: buffers[name].numpy().copy() for name in self._outputs}

        self._do("run", allocate)
        return lambda fed: self._do("run", lambda: run(fed))

    def _do(self, verb: str, work: Callable[[], Result]) -> Result:
        try:
            return work() if self._device == "cpu" else _GPU_THREAD.submit(work).result()
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InputError(f"onnxruntime cannot {verb} it: {one_line(error)}") from None


def _ports(declared: list[Any]) -> dict[str, Port]:
    types = {"float16": np.float16, "uint8": np.uint8, "int32": np.int32, "int64": np.int64, "bool": np.bool_}
    return {
        port.name: Port(
            tuple(side if isinstance(side, int) and side > 0 else None for side in port.shape),
            types.get(port.type.removeprefix("tensor(").removesuffix(")"), np.float32),
        )
        for port in declared
    }
