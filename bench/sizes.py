"""`python -m bench.sizes FOLDER` writes the models with free dimensions that onnx/benches/sizes.rs times."""

import sys
from functools import partial
from itertools import pairwise
from pathlib import Path

import models
import onnx

from bench import large, workloads
from bench.synthetic import Chain


def mlp() -> onnx.ModelProto:
    """A policy for each agent of a crowd."""
    chain = Chain("batch", 64)
    for inputs, outputs in pairwise([64, 256, 256, 16]):
        chain.apply("Gemm", chain.normal(inputs, outputs, fan_in=inputs), chain.normal(outputs)).apply("Relu")
    return chain.finish()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    models.model_path("minilm", folder)
    workloads.model_file(workloads.Workload("unet-float32", "U-Net", partial(large.unet, "float32")), folder)
    workloads.model_file(workloads.Workload("mlp", "MLP", mlp), folder)
