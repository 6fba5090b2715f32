"""A folder that tests and times libwebnn on a machine that has only Python and a driver.

`pack` makes the folder, and `python -m bench.kit` runs in it. Except for `pack` and the two modules that
drive the peers, this package uses the standard library alone.
"""
