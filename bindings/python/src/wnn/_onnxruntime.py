"""The execution provider for ONNX Runtime."""

import sys
import threading
from pathlib import Path

from ._device import adapters
from ._errors import NotSupportedError

_NAME = "LibwebnnExecutionProvider"
_FILE = "webnn_onnxruntime.dll" if sys.platform == "win32" else "libwebnn_onnxruntime.so"
_registering = threading.Lock()


def onnxruntime_provider_path() -> str:
    """The provider's library, which any of ONNX Runtime's languages can register."""
    path = Path(__file__).with_name(_FILE)
    if not path.exists():
        raise NotSupportedError(
            "this wnn was built without the provider, which the wheel of `make wheel` has"
        )
    return str(path)


def register_onnxruntime() -> str:
    """Registers the provider with ONNX Runtime, unless it is there already, and returns its name.

    >>> session = onnxruntime.InferenceSession("model.onnx", providers=[wnn.register_onnxruntime()])
    """
    import onnxruntime

    with _registering:
        if not any(device.ep_name == _NAME for device in onnxruntime.get_ep_devices()):
            if not adapters():
                raise NotSupportedError("there is no adapter for the provider to run on")
            onnxruntime.register_execution_provider_library(_NAME, onnxruntime_provider_path())
    return _NAME
