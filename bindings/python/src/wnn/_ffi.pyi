# The module is written when the wheel is built.
from typing import Any

ffi: Any
# The function and the position of each array that may be given as a number instead: `orCount` in webnn.json.
OR_COUNT: list[tuple[str, int]]
