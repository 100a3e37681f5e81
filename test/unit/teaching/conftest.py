import pytest

from behavior_pomdp.teaching.journal import Journal


@pytest.fixture
def bag(tmp_path):
    return tmp_path / "sitting"


@pytest.fixture
def journal(bag):
    with Journal(lambda: bag, mirrored=False) as journal:
        yield journal
