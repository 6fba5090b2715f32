"""Reads each driver's statistics and machine code. A statistic that is missing is an error, not a zero."""

from collections.abc import Callable

from bench.gpu.capture import Pipeline
from bench.gpu.drivers import honeykrisp, nvk, radv, turnip
from bench.gpu.results import Shader

#: The stubs, each with the reader for its driver.
STUBS: dict[str, Callable[[Pipeline], Shader]] = {
    "navi31": radv.read,
    "nv172": nvk.read,
    "apple": honeykrisp.read,
    "a750": turnip.read,
}
