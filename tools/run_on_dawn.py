"""Runs the `main` of a shared library on the Dawn of the package wgpudawn, which exports no C symbols.

Usage: run_on_dawn.py LIBRARY [ARGUMENT]...

The library reaches Dawn through the pointer `dawn_find`, as cmake/Hosts.cmake arranges.
"""

import ctypes
import importlib
import os
import sys


def main(arguments: list[str]) -> int:
    dawn = importlib.import_module("wgpudawn._lib")
    find = dawn.ffi.addressof(dawn.lib, "wgpuGetProcAddress")
    program = ctypes.CDLL(os.path.abspath(arguments[0]))
    ctypes.c_void_p.in_dll(program, "dawn_find").value = int(dawn.ffi.cast("uintptr_t", find))
    argv = (ctypes.c_char_p * (len(arguments) + 1))(*map(os.fsencode, arguments), None)
    return int(program.main(len(arguments), argv))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
