"""Apple's M1, as Honeykrisp lists it. The driver offers no matrix instructions."""

import re
from collections import Counter

from bench.gpu.capture import PRINTED, Pipeline
from bench.gpu.results import Shader

#: The driver gives no machine code through Vulkan. With this it prints it, and the layer keeps that.
PRINT_CODE = {"AGX_MESA_DEBUG": "shaders", "WNN_CAPTURE_STDOUT": "1"}


def read(pipeline: Pipeline) -> Shader:
    statistics = pipeline.statistics
    code = main_program(pipeline.texts[PRINTED].read_text()) if PRINTED in pipeline.texts else ""
    return Shader(
        # The driver counts halves of 16 bits.
        registers=(statistics["GPRs"] + 1) // 2,
        spills=statistics["Spills"],
        has_stack=statistics["Scratch"] > 0,
        code=code,
        loads=loads(code),
    )


def main_program(printed: str) -> str:
    """The first disassembly. Intermediate forms surround it, and a preamble that runs once follows it."""
    listing = re.search(r"^(?: *[0-9a-f]+: [0-9a-f]+ .*\n+)+", printed, re.MULTILINE)
    return listing[0] if listing else ""


def loads(code: str) -> Counter[int]:
    found = re.findall(r"^ *\w+: \w+ +load .*\bi(\d+), ([xyzw]+)\b", code, re.MULTILINE)
    return Counter(int(bits) * len(components) for bits, components in found)
