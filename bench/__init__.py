"""libwebnn against ONNX Runtime's WebGPU provider and ncnn's Vulkan back end, on one driver.

`make bench` runs it; `python -m bench --help` lists the options. `measure` states the method.
"""

import sys
from pathlib import Path

# The networks come from the script tools/models.py.
sys.path.append(str(Path(__file__).resolve().parent.parent / "tools"))
