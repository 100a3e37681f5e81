import pytest

from benchmarks.rig import Rig


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig


@pytest.fixture(scope="session")
def patient():
    """Time-outs that a busy machine does not trip. test/driving checks the default ones."""
    names = ("picture_timeout", "watchdog_timeout", "scan_timeout")
    return [word for name in names for word in ("-p", f"{name}:=1.5")]
