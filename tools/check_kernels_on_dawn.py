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


def main(folder: Path) -> int:
    dawn = importlib.import_module("wgpudawn")
    device = dawn.gpu.request_adapter_sync().request_device_sync(required_features=["subgroups"])
    accepted = refused = 0
    for path in sorted(folder.glob("*.wgsl")):
        source = path.read_text()
        # No WebGPU host has 64-bit integers, so none is given these.
        if re.search(r"\bu64\b", source):
            continue
        try:
            device.create_shader_module(code=SUBGROUP_DIRECTIVES * ("subgroup" in source) + source)
            accepted += 1
        except dawn.GPUValidationError as error:
            print(f"{path}: {error}")
            refused += 1
    print(f"Dawn accepted {accepted} shaders, and refused {refused}")
    return int(refused > 0 or accepted == 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
