"""Finds the loops in a listing of machine code.

Compilers rotate loops and move their bodies behind the exit, so a backward branch does not delimit one. The
loops are instead the natural loops of the control-flow graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Block:
    """Instructions that run together: only the last may branch."""

    label: str | None = None
    instructions: list[str] = field(default_factory=list)
    target: str | None = None
    falls_through: bool = True


def loop_depths(blocks: Sequence[Block]) -> list[int]:
    """How many loops surround each block."""
    positions = {block.label: index for index, block in enumerate(blocks)}
    successors: list[list[int]] = [[] for _ in blocks]
    predecessors: list[list[int]] = [[] for _ in blocks]
    for index, block in enumerate(blocks):
        if block.target:
            successors[index].append(positions[block.target])
        if block.falls_through and index + 1 < len(blocks):
            successors[index].append(index + 1)
        for successor in successors[index]:
            predecessors[successor].append(index)

    # A loop is its header, and every block that reaches a back edge without passing the header.
    loops: dict[int, set[int]] = {}
    for latch, header in _back_edges(successors):
        body, pending = loops.setdefault(header, {header}), [latch]
        while pending:
            if (index := pending.pop()) not in body:
                body.add(index)
                pending += predecessors[index]
    return [sum(index in body for body in loops.values()) for index in range(len(blocks))]


def _back_edges(successors: list[list[int]]) -> list[tuple[int, int]]:
    """The edges that lead to a block on the path of a depth-first search from the first block."""
    edges, visited = [], {0}
    path = {0: iter(successors[0])}
    while path:
        index = next(reversed(path))
        successor = next(path[index], None)
        if successor is None:
            del path[index]
        elif successor in path:
            edges.append((index, successor))
        elif successor not in visited:
            visited.add(successor)
            path[successor] = iter(successors[successor])
    return edges
