"""Qualcomm's Adreno 750, as Turnip lists it. It has no matrix instructions."""

import re
from collections import Counter

from bench.gpu.capture import Pipeline
from bench.gpu.results import Shader


def read(pipeline: Pipeline) -> Shader:
    statistics, code = pipeline.statistics, pipeline.texts["IR3 Assembly"].read_text()
    # The driver counts vectors of four, and the half registers overlap the full ones.
    registers = max(4 * statistics["Registers used"], 2 * statistics["Half-registers used"])
    # It counts only the stores to an invocation's own memory, whatever they are for.
    stores = statistics["STP Count"]
    return Shader(registers=registers, spills=stores, has_stack=stores > 0, code=code, loads=loads(code))


def loads(code: str) -> Counter[int]:
    """Buffers that a kernel only reads go through the texture unit, and the others through `ldib`."""
    sampled = re.findall(r"\bisam\S* \([a-z](\d+)\)\(([xyzw]+)\)", code)
    direct = re.findall(r"\bldib\S*\.[usf](\d+)\.(\d)\b", code)
    widths = [int(bits) * len(components) for bits, components in sampled]
    return Counter(widths + [int(bits) * int(count) for bits, count in direct])
