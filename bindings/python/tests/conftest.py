import sys
from pathlib import Path

import pytest

import wnn

sys.path.append(str(Path(__file__).parents[1] / "examples"))


@pytest.fixture
def context():
    with wnn.create_context(queue_count=2) as context:
        yield context


@pytest.fixture
def builder(context):
    return wnn.GraphBuilder(context)
