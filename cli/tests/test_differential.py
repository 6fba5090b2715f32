"""Compares seeded random nodes with ONNX Runtime: every attribute, in every version of each operator.

`--draws N` and `--seed N` make a longer or another search, and `-k OPERATOR` narrows it.
"""

import itertools

import pytest
from cases import REJECTIONS, Failed, Refused, assert_same, onnx_runtime
from draws import GENERATORS, Draw
from onnx import printer

# ONNX Runtime has no kernel for some versions and types, and rejects some combinations.
ATTEMPTS = 30
# Inputs are near 1, so a result that cancels to less than this keeps the rounding errors of its terms.
LEAST = 0.02


def accepted_cases(operator, seeds):
    for seed in seeds:
        case = GENERATORS[operator](Draw(operator, seed))
        try:
            yield seed, case, onnx_runtime(case.model, case.inputs)
        except REJECTIONS:
            continue


@pytest.mark.parametrize("operator", sorted(GENERATORS))
def test_operator(runner, request, operator):
    first, count = request.config.getoption("--seed"), request.config.getoption("--draws")
    cases = list(itertools.islice(accepted_cases(operator, range(first, first + ATTEMPTS * count)), count))
    assert len(cases) == count, "ONNX Runtime rejects too many of the nodes"
    failures = []
    for seed, case, expected in cases:
        try:
            assert_same(runner.run(case.model, case.inputs), expected, case.tolerance, case.ties, LEAST)
        except (AssertionError, Failed, Refused) as error:
            failures.append(f"--seed {seed} --draws 1\n{printer.to_text(case.model)[:2000]}\n{error}")
    if failures:
        pytest.fail(f"{len(failures)} of {count} differ\n\n" + "\n\n".join(failures[:3]), pytrace=False)
