import pytest

from benchmarks.recordings import RECORDINGS


@pytest.fixture(scope="session")
def recordings():
    """The folder of real recordings, which is not part of the project."""
    if not RECORDINGS.is_dir():
        pytest.skip("no real recordings: set BEHAVIOR_POMDP_DATA to their folder")
    return RECORDINGS
