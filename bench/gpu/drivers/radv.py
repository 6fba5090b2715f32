"""AMD's RDNA 3, as RADV lists it."""

import math
import re
from collections import Counter, defaultdict

from bench.gpu.capture import Pipeline
from bench.gpu.flow import Block, loop_depths
from bench.gpu.results import Arithmetic, Shader

#: The bytes of a buffer's descriptor. A set holds them in the order of their bindings.
_DESCRIPTOR_BYTES = 16

#: The instructions that multiply data, as opposed to indices, and how many products each makes.
_MULTIPLIERS = [
    (re.compile(r"v_(dual_)?(mul|fma|mad|mac)\w*_f(16|32)"), 1),
    (re.compile(r"v_pk_(mul|fma)\w*_f16|v_(dual_)?dot2"), 2),
    (re.compile(r"v_dot4"), 4),
    (re.compile(r"v_dot8"), 8),
]


def read(pipeline: Pipeline) -> Shader:
    statistics, code = pipeline.statistics, pipeline.texts["Assembly"].read_text()
    return Shader(
        registers=statistics["VGPRs"],
        spills=statistics["Spilled VGPRs"],
        has_stack=statistics["Scratch size"] > 0,
        register_spills=statistics["Spilled SGPRs"],
        code=code,
        arithmetic=arithmetic(code, pipeline.subgroup_size),
        loads=loads(code),
        loads_by_binding=loads_by_binding(pipeline.texts["NIR Shader(s)"].read_text()),
    )


def _blocks(code: str) -> list[Block]:
    blocks = [Block()]
    for line in code.splitlines():
        text = line.partition(";")[0].strip()
        if re.fullmatch(r"BB\d+:", text):
            blocks.append(Block(text[:-1]))
        elif branch := re.match(r"s_(branch|cbranch_\w+) (BB\d+)|s_endpgm", text):
            blocks[-1].target, blocks[-1].falls_through = branch[2], text.startswith("s_cbranch")
            blocks.append(Block())
        else:
            # One line can issue two instructions.
            blocks[-1].instructions += text.split(" :: ")
    return blocks


def arithmetic(code: str, subgroup_size: int) -> dict[int, Arithmetic]:
    blocks, levels = _blocks(code), defaultdict[int, Arithmetic](Arithmetic)
    for block, depth in zip(blocks, loop_depths(blocks), strict=True):
        for text in (text for text in block.instructions if text.startswith("v_")):
            level = levels[depth]
            level.vector_instructions += 1
            if shape := re.match(r"v_wmma_\w+?_(\d+)x(\d+)x(\d+)_", text):
                level.multiplying_instructions += 1
                level.matrix_instructions += 1
                level.matrix_multiplications += math.prod(map(int, shape.groups())) / subgroup_size
            elif count := next((count for pattern, count in _MULTIPLIERS if pattern.match(text)), 0):
                level.multiplying_instructions += 1
                level.plain_multiplications += count
    return dict(levels)


def loads(code: str) -> Counter[int]:
    """Scalar loads from buffers count too. `s_load` does not: it fetches descriptors."""
    widths = re.findall(
        r"^\s*(?:s_buffer|buffer|global)_load_(?:d16_)?(?:hi_)?[biu](\d+)\b", code, re.MULTILINE
    )
    return Counter(map(int, widths))


def loads_by_binding(nir: str) -> dict[int, Counter[int]]:
    """From the compiler's last intermediate form, in which a load still names its descriptor."""
    # For each value that holds descriptors, where in the set the first of them is.
    offsets: dict[str, int] = {}
    found = defaultdict[int, Counter[int]](Counter)
    for bits, count, value, text in re.findall(r"(\d+)(?:x(\d+))? +(%\d+) = (.*)", nir):
        if fetch := re.match(r"@load_global_amd \(%\d+, %\d+ \((0x\w+)\)\) \(base=(\d+)", text):
            offsets[value] = int(fetch[1], 16) + int(fetch[2])
        elif (part := re.match(r"(?:vec4|mov) (%\d+)\.([a-p])", text)) and part[1] in offsets:
            offsets[value] = offsets[part[1]] + 4 * (ord(part[2]) - ord("a"))
        elif (load := re.match(r"@load_(?:ssbo|ubo) \((%\d+)", text)) and load[1] in offsets:
            found[offsets[load[1]] // _DESCRIPTOR_BYTES][int(bits) * int(count or 1)] += 1
    return dict(found)
