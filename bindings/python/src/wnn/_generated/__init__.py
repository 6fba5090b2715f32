"""Generated from the sources in ffi/ by `make header`."""

from .dynamic import Dynamic
from .elementwise import Elementwise
from .layers import Layers
from .movement import Movement
from .recurrent import Recurrent
from .reduction import Reduction


class Operators(Dynamic, Elementwise, Layers, Movement, Recurrent, Reduction):
    """Every operator."""
