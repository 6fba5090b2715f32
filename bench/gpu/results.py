"""What the report finds out, for a shader, a kernel, and a workload on a stub."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

from bench.gpu.cases import Size

#: A static count knows no trip counts, so it takes every loop to run this often.
LOOP_TRIPS = 8


@dataclass
class Arithmetic:
    """Instruction counts for the code at one depth of loops."""

    #: All instructions that compute a value for each invocation, and those among them that multiply data.
    vector_instructions: int = 0
    multiplying_instructions: int = 0
    matrix_instructions: int = 0
    #: The multiplications of one invocation, by matrix instructions and by the others.
    matrix_multiplications: float = 0
    plain_multiplications: float = 0


@dataclass
class Shader:
    """A compiled shader, which several kernels may share."""

    #: 32-bit registers of an invocation.
    registers: int
    #: Values that the compiler keeps in memory for want of registers.
    spills: int
    #: Whether an invocation has memory of its own: for spills, or for an array with a computed index.
    has_stack: bool
    #: Values that the compiler keeps in another kind of register, such as scalars in a vector's lanes.
    register_spills: int = 0
    code: str = ""
    #: By the depth of loops. Empty on the stubs that have no matrix instructions.
    arithmetic: dict[int, Arithmetic] = field(default_factory=dict)
    #: The number of instructions that load from buffers, by their width in bits.
    loads: Counter[int] = field(default_factory=Counter)
    #: The same for each binding, on navi31.
    loads_by_binding: dict[int, Counter[int]] = field(default_factory=dict)

    def matrix_instructions(self) -> int:
        return sum(level.matrix_instructions for level in self.arithmetic.values())

    def multiplications(self) -> tuple[float, float]:
        """An estimate for one invocation: those that matrix instructions do, and all."""
        levels = [(LOOP_TRIPS**depth, level) for depth, level in self.arithmetic.items()]
        matrix = sum(trips * level.matrix_multiplications for trips, level in levels)
        return matrix, matrix + sum(trips * level.plain_multiplications for trips, level in levels)

    def density(self) -> float | None:
        """The share of the vector instructions that multiply, at the depth of loops that multiplies most."""

        def work(depth: int) -> float:
            level = self.arithmetic[depth]
            return LOOP_TRIPS**depth * (level.matrix_multiplications + level.plain_multiplications)

        if not any(map(work, self.arithmetic)):
            return None
        hottest = self.arithmetic[max(self.arithmetic, key=work)]
        return hottest.multiplying_instructions / hottest.vector_instructions


@dataclass
class Kernel:
    """One dispatch of a graph."""

    #: Each as `operator [node]`, as `wnn` names them.
    operators: list[str]
    shader: Shader
    workgroups: int
    workgroup_size: int
    #: The bytes of each bound buffer, by its binding.
    buffers: dict[int, int]

    def nodes(self) -> set[str]:
        """The names of the model's nodes that the kernel computes, whole or in part."""
        return {match[1] for text in self.operators if (match := re.fullmatch(r"\S+ \[(.*)\]", text))}

    def largest_buffer_loads(self) -> Counter[int]:
        binding = max(self.buffers, key=self.buffers.__getitem__)
        return self.shader.loads_by_binding.get(binding, Counter())


@dataclass
class Row:
    """One workload on one stub."""

    workload: str
    stub: str
    driver: str = ""
    #: The size that was compiled, if the stub refused the full one.
    reduced_size: Size = ()
    kernels: list[Kernel] = field(default_factory=list)
    scratch_bytes: int = 0
    #: The multiply-adds of each product or convolution in the model, if they are known.
    products: dict[str, int] | None = None
    #: Why there are no figures.
    failure: str | None = None

    def shaders(self) -> list[Shader]:
        return list({id(kernel.shader): kernel.shader for kernel in self.kernels}.values())

    def matrix_share(self) -> float | None:
        """The share of the model's multiply-adds that matrix instructions do, if that can be told.

        Each product weighs what its shapes say, and gets the instruction mix of the kernels that name it. So
        a kernel that has a matrix instruction beside a loop of plain ones gets little credit, and a product
        that no kernel names gets none.
        """
        if not any(shader.matrix_instructions() for shader in self.shaders()):
            return 0
        if not self.products:
            return None
        on_matrices = math.fsum(count * self._mix(node) for node, count in self.products.items())
        return on_matrices / sum(self.products.values())

    def _mix(self, node: str) -> float:
        matrix = total = 0.0
        for kernel in self.kernels:
            if node in kernel.nodes():
                invocations = kernel.workgroups * kernel.workgroup_size
                by_matrices, by_all = kernel.shader.multiplications()
                matrix, total = matrix + invocations * by_matrices, total + invocations * by_all
        return matrix / total if total else 0
