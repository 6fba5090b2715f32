"""Builds the Vulkan layer of `capture.c`, and reads what it wrote."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

_LAYER = "VK_LAYER_WNN_capture"
#: Among a pipeline's texts, the name of what the driver printed while it compiled the pipeline.
PRINTED = "printed"


@dataclass(frozen=True, eq=False)
class Pipeline:
    workgroup_size: int
    subgroup_size: int
    #: These and the texts have the names that the driver gives them.
    statistics: dict[str, int]
    texts: dict[str, Path]


@dataclass(frozen=True)
class Dispatch:
    pipeline: Pipeline
    workgroups: list[int]
    #: The bytes of each bound buffer, by its binding.
    buffers: dict[int, int]


def build_layer(folder: Path) -> dict[str, str]:
    """Compiles the layer into `folder`, and returns the environment that loads it."""
    library, source = folder / "libcapture.so", Path(__file__).with_suffix(".c")
    flags = ["-std=c11", "-Wall", "-Wextra", "-shared", "-fPIC"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, "-o", library, source], check=True)
    layer = {
        "name": _LAYER,
        "type": "GLOBAL",
        "library_path": str(library),
        "api_version": "1.4.0",
        "implementation_version": "1",
        "description": "Writes down pipelines and dispatches",
    }
    (folder / "capture.json").write_text(json.dumps({"file_format_version": "1.1.0", "layer": layer}))
    return {"VK_LAYER_PATH": str(folder), "VK_INSTANCE_LAYERS": _LAYER}


def read_dispatches(folder: Path) -> list[Dispatch]:
    """Every dispatch that the program recorded, in order."""
    workgroup_sizes: dict[str, int] = {}
    pipelines: dict[str, Pipeline] = {}
    sets: dict[str, dict[int, int]] = {}
    # By command buffer.
    bound_pipelines: dict[str, Pipeline] = {}
    bound_sets: dict[str, dict[int, int]] = {}
    dispatches = []
    for line in (folder / "events.jsonl").read_text().splitlines():
        event = json.loads(line)
        handle = event["handle"]
        match event["event"]:
            case "module":
                workgroup_sizes[handle] = event["workgroup_size"]
            case "pipeline":
                names = event["texts"] | ({PRINTED: event[PRINTED]} if PRINTED in event else {})
                texts = {title: folder / name for title, name in names.items()}
                size = workgroup_sizes[event["module"]]
                pipelines[handle] = Pipeline(size, event["subgroup_size"], event["statistics"], texts)
            case "binding":
                # A set is written whole and in order, so binding 0 starts a new one under this handle.
                if event["binding"] == 0:
                    sets[handle] = {}
                sets[handle][event["binding"]] = event["bytes"]
            case "bind_pipeline":
                bound_pipelines[handle] = pipelines[event["pipeline"]]
            case "bind_set":
                bound_sets[handle] = sets[event["set"]]
            case "dispatch":
                dispatches.append(Dispatch(bound_pipelines[handle], event["workgroups"], bound_sets[handle]))
    return dispatches
