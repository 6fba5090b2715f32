from pathlib import Path

import pytest
from cases import Runner

BUILD = Path(__file__).parents[2] / "build"


def pytest_addoption(parser):
    parser.addoption("--programs", type=Path, default=BUILD, help="the folder that has wnn and run-cases")
    parser.addoption("--models", type=Path, default=BUILD / "models", help="where downloads are kept")
    parser.addoption("--draws", type=int, default=8, help="how many random nodes of each operator to try")
    parser.addoption("--seed", type=int, default=0, help="the seed of the first of them")


@pytest.fixture(scope="session")
def programs(request):
    return request.config.getoption("--programs").resolve()


@pytest.fixture(scope="session")
def runner(programs):
    runner = Runner(programs / "run-cases")
    yield runner
    runner.close()
