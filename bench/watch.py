"""`python watch.py REPORT COMMAND...` runs a command and writes its seconds and peak bytes to REPORT.

A process inherits its parent's peak resident size. Starting it from this small one, which imports next to
nothing, keeps the benchmark's own memory out of the figure.
"""

import os
import resource
import sys
import time


def peak_bytes(who: int = resource.RUSAGE_SELF) -> int:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    report, *command = sys.argv[1:]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - start
    with open(report, "w") as file:
        print(seconds, peak_bytes(resource.RUSAGE_CHILDREN), file=file)
    code = os.waitstatus_to_exitcode(status)
    sys.exit(code if code >= 0 else f"{command[0]} was ended by signal {-code}")


if __name__ == "__main__":
    main()
