"""Builds that show their progress, and that Ctrl-C cancels."""

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from ._library import Object, call

# In seconds.
_QUIET, _INTERVAL = 1.0, 0.2


def watched(context: Object, build: Callable[[Any], Any]) -> Any:
    """The result of `build`, which is given a monitor.

    Python handles signals only between its own instructions, so the library is called on another thread.
    """
    monitor, result = call("wnnContextCreateBuildMonitor", context), Future[Any]()

    def work() -> None:
        try:
            result.set_result(build(monitor))
        except Exception as error:
            result.set_exception(error)

    start, shown = time.monotonic(), False
    try:
        threading.Thread(target=work, name="wnn-build").start()
        while not wait([result], _INTERVAL).done:
            if (seconds := time.monotonic() - start) >= _QUIET and sys.stderr and sys.stderr.isatty():
                done, needed = (
                    call(f"wnnBuildMonitorGet{kind}ShaderCount", monitor) for kind in ("Compiled", "Needed")
                )
                shaders = f", {done} of {needed} shaders" if needed else ""
                print(f"\rwnn: building: {seconds:.0f} s{shaders}", end="", file=sys.stderr, flush=True)
                shown = True
    except BaseException:
        call("wnnBuildMonitorCancel", monitor)
        raise
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    return result.result()
