"""`python -m bench.kit.peer NAME MODEL INPUTS EXPECTED RESULT PRECISION` times one peer on one model.

It writes the fields of a `Timing` to the file RESULT, or fails with the reason as its last line.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np

from bench.peer import BASE_SETTINGS, Ncnn, OrtWebGpu, Peer, time_runs
from bench.results import ORT_WEBGPU, relative_error

_SECONDS = 0.5


def _ncnn(model: Path, inputs: Path, expected: Path, narrowed: bool) -> tuple[Peer, str]:
    from bench import ncnn_model
    from bench.files import Files

    if any(array.dtype == np.float16 for array in np.load(inputs).values()):
        sys.exit("it takes only float32 models")
    if "quantized" in model.stem:
        sys.exit("its converter takes no quantised model")
    files = ncnn_model.convert(model.stem, Files(model, inputs, expected))
    settings = {"fp16_packed": narrowed, "fp16_storage": narrowed}
    part = ncnn_model.PARTS.get(model.stem)
    return Ncnn(files.model, dict(np.load(files.inputs)), settings), f"runs {part[0]}" if part else ""


def _open(name: str, model: Path, inputs: Path, expected: Path, narrowed: bool) -> tuple[Peer, str]:
    """The peer, and what a reader must know of it."""
    if name == "ncnn":
        return _ncnn(model, inputs, expected, narrowed)
    if name == "PyTorch":
        from bench.kit.pytorch import PyTorch

        return PyTorch(model, dict(np.load(inputs)), narrowed), ""
    if narrowed:
        sys.exit("it has no option to run float32 in float16")
    os.environ |= {"ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1", "ORT_DISABLE_TELEMETRY": "1"}
    return OrtWebGpu(model, dict(np.load(inputs)), dict(BASE_SETTINGS[ORT_WEBGPU])), ""


def main() -> None:
    name, model, inputs, expected, result, precision = sys.argv[1:]
    peer, remark = _open(name, Path(model), Path(inputs), Path(expected), precision == "float16")
    peer.run()
    run_ms, outputs = time_runs(peer, _SECONDS)
    placement = peer.placement()
    if placement.on_host:
        on_host = f"runs {'some' if placement.on_device else 'all'} operators on the CPU"
        remark = f"{remark}, and {on_host}" if remark else on_host
    wide = {port: array.astype(np.float32) for port, array in np.load(expected).items()}
    timing = {"run_ms": run_ms, "error": relative_error(outputs, wide), "remark": remark}
    if hasattr(peer, "device_ms"):
        timing["device_ms"] = peer.device_ms()
    Path(result).write_text(json.dumps(timing))


if __name__ == "__main__":
    main()
