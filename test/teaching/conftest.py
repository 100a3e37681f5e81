import pytest

from behavior_pomdp.teaching.journal import Journal
from benchmarks.rig import Rig


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig


@pytest.fixture
def bag(tmp_path):
    return tmp_path / "sitting"


@pytest.fixture
def journal(bag):
    with Journal(lambda: bag, mirrored=False) as journal:
        yield journal


@pytest.fixture(scope="session")
def unhurried():
    """Time-outs that neither a busy machine nor a script between two steps trips."""
    names = ("picture_timeout", "watchdog_timeout")
    return ["--ros-args", *(word for name in names for word in ("-p", f"{name}:=5.0"))]
