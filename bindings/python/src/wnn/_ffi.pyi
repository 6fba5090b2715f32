# The module is written when the wheel is built.
from typing import Any

ffi: Any
