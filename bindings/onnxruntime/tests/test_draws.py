"""The importer's random nodes, through the provider: each attribute and type must survive the way there."""

import itertools
import re

import onnxruntime
import pytest
from cases import assert_same
from draws import GENERATORS
from sessions import INFO, open_session, parse
from test_differential import ATTEMPTS, LEAST, accepted_cases

# The importer takes all of these nodes, so only the provider's own reasons may leave one.
GOOD_REASONS = (
    "too little work|the host needs|must be known at import|cannot be a tensor|has subgraphs|depend on data"
)


@pytest.fixture(scope="module", autouse=True)
def device():
    """A session that keeps the device open for the others."""
    yield open_session(parse("g (float[1] x) => (float[1] y) { y = Neg(x) }"))


@pytest.mark.parametrize("operator", sorted(GENERATORS))
def test_operator(request, capfd, operator):
    count = request.config.getoption("--draws")
    cases = list(itertools.islice(accepted_cases(operator, range(ATTEMPTS * count)), count))
    assert len(cases) == count
    for _, case, expected in cases:
        # Otherwise ONNX Runtime may fold the node away before it is offered.
        settings = onnxruntime.SessionOptions()
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        outputs = open_session(case.model, settings, log=INFO).run(None, case.inputs)
        assert_same(outputs, expected, case.tolerance, case.ties, LEAST)
    log = capfd.readouterr().err
    assert len(re.findall(r"\] takes \d", log)) >= count
    assert [line for line in re.findall(r"\] leaves .*", log) if not re.search(GOOD_REASONS, line)] == []
