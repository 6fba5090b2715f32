"""Sizes that each dispatch gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# A number, or an expression in the names of dimensions, such as "height / 2".
Size = int | str


@dataclass(frozen=True)
class Dimension:
    """A size of an input that may be from 1 to `max_size` at each dispatch."""

    name: str
    max_size: int


def parse_size(text: str) -> Size:
    return int(text) if text.isdecimal() else text


def dimensions(bounds: Mapping[str, int]) -> list[dict[str, Any]]:
    """As WNNDimension."""
    return [{"name": name, "max_size": size} for name, size in bounds.items()]


def describe(data_type: str, sizes: tuple[Size, ...] | None) -> str:
    """As the library's messages do: `float32[batch, 3]`."""
    return data_type if sizes is None else f"{data_type}[{', '.join(map(str, sizes))}]"
