"""Random nodes for the differential tests. Each module registers the operators of one family."""

from . import attention, elementwise, fused, layers, movement, quantized, reduction, sampling  # noqa: F401
from .draw import GENERATORS, Draw

__all__ = ["GENERATORS", "Draw"]
