import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
sys.path += [str(ROOT / "tools"), str(ROOT / "cli" / "tests")]


def pytest_addoption(parser):
    parser.addoption(
        "--models", type=Path, default=ROOT / "build" / "models", help="where downloads are kept"
    )
    parser.addoption("--draws", type=int, default=2, help="how many random nodes of each operator to try")
