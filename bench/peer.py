"""A process that holds one model in one peer, and times it on request.

`python -m bench.peer ENGINE MODEL INPUTS EXPECTED SETTINGS` loads the model, runs it once and prints a line
of JSON. Each line of input is then a number of seconds to spend on timed runs, and gets a line in reply.
A run starts from arrays in host memory and ends with the outputs there.

The peer is not charged for Python: the clock starts, and the memory baseline is taken, once the interpreter,
NumPy and the inputs are loaded, just before the peer's own library is.
"""

import json
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, Protocol

import numpy as np

from bench.results import NCNN, ORT_CPU, ORT_WEBGPU, ORT_WNN, Array, Settings, relative_error
from bench.watch import peak_bytes

FEWEST_RUNS = 3

#: The settings that make a peer faster on every workload.
BASE_SETTINGS: dict[str, Settings] = {
    ORT_WEBGPU: {
        "powerPreference": "high-performance",
        "validationMode": "disabled",
        "enableRobustness": "0",
        "enableInt64": "1",
    }
}


class Placement(NamedTuple):
    """Where the operators ran, counted by type."""

    device: str
    on_device: Counter[str]
    on_host: Counter[str]


class Peer(Protocol):
    def run(self) -> list[Array]: ...

    def placement(self) -> Placement: ...


class Ncnn:
    """Its settings are the `use_` options of `ncnn.Option`, without the prefix."""

    def __init__(self, model: Path, inputs: dict[str, Array], settings: Settings) -> None:
        import ncnn

        if ncnn.get_gpu_count() == 0:
            raise RuntimeError("ncnn found no Vulkan device")
        self._net = net = ncnn.Net()
        net.opt.use_vulkan_compute = True
        narrow = ["fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_packed", "bf16_storage"]
        for name, value in (dict.fromkeys(narrow, False) | settings).items():
            setattr(net.opt, f"use_{name}", value)
        if net.load_param(str(model)) or net.load_model(str(model.with_suffix(".bin"))):
            raise RuntimeError(f"ncnn cannot load {model}")
        self._arrays = inputs  # A Mat borrows its array's memory.
        self._inputs = {name: ncnn.Mat(array) for name, array in inputs.items()}
        self._outputs = net.output_names()

    def run(self) -> list[Array]:
        with self._net.create_extractor() as extractor:
            for name, mat in self._inputs.items():
                extractor.input(name, mat)
            results = [extractor.extract(name) for name in self._outputs]
        if any(status for status, _ in results):
            raise RuntimeError("ncnn failed to run the model")
        return [np.asarray(mat) for _, mat in results]

    def placement(self) -> Placement:
        found = Placement(self._net.vulkan_device().info().device_name(), Counter(), Counter())
        for layer in self._net.layers():
            if layer.type not in ("Input", "Split"):
                # ncnn clears the option when the device is unusable, and the flag when it has no shader.
                vulkan = self._net.opt.use_vulkan_compute and layer.support_vulkan
                (found.on_device if vulkan else found.on_host)[layer.type] += 1
        return found


class OrtCpu:
    """The setting `dimensions` fixes the model's free dimensions, so that it can fold shape arithmetic."""

    def __init__(self, model: Path, inputs: dict[str, Array], settings: Settings) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Its idle threads would otherwise spin into the turn of the next engine.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        for name, size in settings.pop("dimensions", {}).items():
            options.add_free_dimension_override_by_name(name, size)
        self._choose_provider(options, settings)
        self._session = onnxruntime.InferenceSession(model, options, enable_fallback=False)
        self._inputs = inputs

    def _choose_provider(self, options: Any, settings: Settings) -> None:
        pass

    def run(self) -> list[Array]:
        return self._session.run(None, self._inputs)

    def placement(self) -> Placement:
        return Placement("CPU", Counter(), Counter())


class OrtPlugin(OrtCpu):
    """A provider in a library of its own."""

    def _plug_in(self, options: Any, name: str, library: str, settings: Settings) -> None:
        import onnxruntime

        onnxruntime.register_execution_provider_library(name, library)
        self._provider = name
        devices = [device for device in onnxruntime.get_ep_devices() if device.ep_name == name]
        if not devices:
            raise RuntimeError(f"ONNX Runtime found no device for {name}")
        options.add_provider_for_devices(devices[:1], settings)
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")

    def placement(self) -> Placement:
        # The provider does not name its adapter.
        found = Placement(_loaded_drivers() or "the default high-performance adapter", Counter(), Counter())
        for part in self._session.get_provider_graph_assignment_info():
            counts = found.on_device if part.ep_name == self._provider else found.on_host
            counts.update(node.op_type for node in part.get_nodes())
        return found


class OrtWnn(OrtPlugin):
    """The setting `library` is the path of libwebnn's provider."""

    def _choose_provider(self, options: Any, settings: Settings) -> None:
        self._plug_in(options, "LibwebnnExecutionProvider", settings["library"], {"cpu_fallback": "0"})


class OrtWebGpu(OrtPlugin):
    """Its other settings are the provider's options."""

    def __init__(self, model: Path, inputs: dict[str, Array], settings: Settings) -> None:
        self._captures = settings.get("enableGraphCapture") == "1"
        super().__init__(model, inputs, settings)
        if self._captures:
            self._bind_device_tensors()

    def _choose_provider(self, options: Any, settings: Settings) -> None:
        import onnxruntime_ep_webgpu as webgpu

        self._plug_in(options, webgpu.get_ep_name(), webgpu.get_library_path(), settings)
        if self._captures:
            options.enable_mem_pattern = False

    def _bind_device_tensors(self) -> None:
        """A captured graph replays on fixed device tensors, which each run writes and reads."""
        from onnxruntime import OrtValue

        self._binding, self._tensors = self._session.io_binding(), {}
        for name, array in self._inputs.items():
            self._tensors[name] = OrtValue.ortvalue_from_shape_and_type(array.shape, array.dtype, "webgpu")
            self._binding.bind_ortvalue_input(name, self._tensors[name])
        for port in self._session.get_outputs():
            self._tensors[port.name] = OrtValue.ortvalue_from_shape_and_type(port.shape, np.float32, "webgpu")
            self._binding.bind_ortvalue_output(port.name, self._tensors[port.name])

    def run(self) -> list[Array]:
        if not self._captures:
            return super().run()
        for name, array in self._inputs.items():
            self._tensors[name].update_inplace(array)
        self._session.run_with_iobinding(self._binding)
        return self._binding.copy_outputs_to_cpu()


def _loaded_drivers() -> str:
    """The files of the Vulkan drivers in this process, where the system tells."""
    maps = Path("/proc/self/maps")
    pattern = r"/.*/(?:libvulkan_|libGLX_nvidia|amdvlk).*"
    return ", ".join(sorted(set(re.findall(pattern, maps.read_text())))) if maps.exists() else ""


def time_runs(peer: Peer, seconds: float) -> tuple[float, list[Array]]:
    """The median in milliseconds of the runs that fit in `seconds`, and the outputs of the last."""
    samples: list[float] = []
    deadline = time.perf_counter() + seconds
    while True:
        start = time.perf_counter()
        outputs = peer.run()
        samples.append(time.perf_counter() - start)
        if len(samples) >= FEWEST_RUNS and start + samples[-1] >= deadline:
            return median(samples) * 1e3, outputs


def main() -> None:
    engine, model, inputs_file, expected_file, settings = sys.argv[1:]
    # The peers print, so the replies move to a descriptor that they do not know.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    peers: dict[str, Callable[..., Peer]] = {
        NCNN: Ncnn,
        ORT_WNN: OrtWnn,
        ORT_WEBGPU: OrtWebGpu,
        ORT_CPU: OrtCpu,
    }
    inputs = dict(np.load(inputs_file))

    baseline, start = peak_bytes(), time.perf_counter()
    peer = peers[engine](Path(model), inputs, json.loads(settings))
    outputs = peer.run()
    cost = {"seconds": time.perf_counter() - start, "peak_bytes": peak_bytes() - baseline}

    expected = dict(np.load(expected_file))
    first = cost | peer.placement()._asdict() | {"error": relative_error(outputs, expected)}
    print(json.dumps(first), file=replies)
    for line in sys.stdin:
        median_ms, outputs = time_runs(peer, float(line))
        print(json.dumps({"median_ms": median_ms, "error": relative_error(outputs, expected)}), file=replies)


if __name__ == "__main__":
    main()
