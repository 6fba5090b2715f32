"""NVIDIA's Ampere, as NVK lists it."""

import math
import re
from collections import Counter, defaultdict

from bench.gpu.capture import Pipeline
from bench.gpu.flow import Block, loop_depths
from bench.gpu.results import Arithmetic, Shader

#: The instructions that multiply data, as opposed to indices, and how many products each makes.
_MULTIPLIERS = {"fmul": 1, "ffma": 1, "hmul2": 2, "hfma2": 2, "idp4": 4}


def read(pipeline: Pipeline) -> Shader:
    statistics, code = pipeline.statistics, pipeline.texts["NAK assembly"].read_text()
    return Shader(
        registers=statistics["Number of GPRs"],
        spills=statistics["Spills to memory"],
        has_stack=statistics["SLM size"] > 0,
        register_spills=statistics["Spills to reg"],
        code=code,
        arithmetic=arithmetic(code, pipeline.subgroup_size),
        loads=loads(code),
    )


def _blocks(code: str) -> list[Block]:
    blocks = [Block()]
    for line in code.splitlines():
        text = line.partition("//")[0].strip()
        if start := re.match(r"block\S* \d+ (L\d+)", text):
            blocks.append(Block(start[1]))
        elif branch := re.fullmatch(r"(@\S+ +)?(?:bra (\S+) (L\d+)|exit)", text):
            guard, condition, blocks[-1].target = branch.groups()
            blocks[-1].falls_through = bool(guard) or condition not in (None, "pT")
            blocks.append(Block())
        else:
            blocks[-1].instructions.append(text)
    return blocks


def arithmetic(code: str, subgroup_size: int) -> dict[int, Arithmetic]:
    blocks, levels = _blocks(code), defaultdict[int, Arithmetic](Arithmetic)
    for block, depth in zip(blocks, loop_depths(blocks), strict=True):
        for text in block.instructions:
            # A result in `ur` or `up` is one value for the whole subgroup.
            vector = re.match(r"(?!(?:@\S+ +)?u)[^=]+= (?!ld)(\w+)(\S*)", text)
            if not vector:
                continue
            level, (opcode, modifiers) = levels[depth], vector.groups()
            level.vector_instructions += 1
            if opcode in ("hmma", "imma") and (shape := re.search(r"m(\d+)n(\d+)k(\d+)", modifiers)):
                level.multiplying_instructions += 1
                level.matrix_instructions += 1
                level.matrix_multiplications += math.prod(map(int, shape.groups())) / subgroup_size
            elif opcode in _MULTIPLIERS:
                level.multiplying_instructions += 1
                level.plain_multiplications += _MULTIPLIERS[opcode]
    return dict(levels)


def loads(code: str) -> Counter[int]:
    return Counter(map(int, re.findall(r"= ld\.global\S*\.[biu](\d+) ", code)))
