"""Has Dawn, whose WGSL compiler is stricter than naga, parse every shader in a folder.

Usage: check_kernels_on_dawn.py FOLDER

The operator tests write their shaders to target/tmp/kernels.
"""

import importlib
import re
import sys
from pathlib import Path

# What the library puts before such a shader on a WebGPU host.
SUBGROUP_DIRECTIVES = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n"
FEATURES = ["subgroups", "shader-f16", "chromium-experimental-subgroup-matrix"]
# Dawn has no 64-bit integers, and gets its matrices in its own dialect.
NEVER_GIVEN = re.compile(r"\bu64\b|enable wgpu_cooperative_matrix;")


def main(folder: Path) -> int:
    dawn = importlib.import_module("wgpudawn")
    extras = importlib.import_module("wgpudawn.backends.dawn.extras")
    extras.set_instance_extras(enable_toggles=["allow_unsafe_apis"])
    device = dawn.gpu.request_adapter_sync().request_device_sync(required_features=FEATURES)
    accepted = refused = with_matrices = 0
    for path in sorted(folder.glob("*.wgsl")):
        source = path.read_text()
        if NEVER_GIVEN.search(source):
            continue
        try:
            device.create_shader_module(code=SUBGROUP_DIRECTIVES * ("subgroup" in source) + source)
            accepted += 1
            with_matrices += "subgroup_matrix" in source
        except dawn.GPUValidationError as error:
            print(f"{path}: {error}")
            refused += 1
    print(f"Dawn accepted {accepted} shaders, {with_matrices} of them with matrices, and refused {refused}")
    return int(refused > 0 or with_matrices == 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
