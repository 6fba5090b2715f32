"""What real GPU compilers make of the library's kernels. The figures are static: no kernel runs.

`make gpu-report` runs it, and docs/gpu-report.md states the method.
"""
