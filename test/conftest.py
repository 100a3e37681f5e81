from itertools import chain

import numpy as np
import pytest

from behavior_pomdp.arl.files.models import save_reactions
from behavior_pomdp.arl.generated import pair_show
from behavior_pomdp.arl.learning import learn
from behavior_pomdp.cli.main import main
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.sim.training_bag import write_training_bag
from behavior_pomdp.storage.media.video_writer import writing_video
from support.recordings import RECORDINGS

QUICK = {"decision", "displays", "driving", "vision"}
"""The folders of test/unit that hold the maths."""


def pytest_collection_modifyitems(items):
    """Mark the tests of the maths that need no trained model and no bag."""
    for item in items:
        slow = {"generated_bag", "bag", "recordings"} & set(item.fixturenames)
        if item.path.parent.name in QUICK and not slow:
            item.add_marker(pytest.mark.quick)


@pytest.fixture
def rig():
    from support.rig import Rig

    with Rig() as rig:
        yield rig


@pytest.fixture(scope="session")
def patient():
    """Time-outs that no busy machine trips. A test of one of them gives it again, shorter."""
    return [w for name in ("picture", "watchdog", "scan") for w in ("-p", f"{name}_timeout:=100")]


@pytest.fixture(scope="session")
def recordings():
    """The folder of real recordings, which is not part of the project."""
    if not RECORDINGS.is_dir():
        pytest.skip("no real recordings: set BEHAVIOR_POMDP_DATA to their folder")
    return RECORDINGS


@pytest.fixture(scope="session")
def generated_bag(tmp_path_factory):
    """Six takes of each gesture and of fidgeting, by `GeneratedOperator(seed=0)`. Read only."""
    path = tmp_path_factory.mktemp("generated") / "takes.bag"
    write_training_bag(path)
    return path


@pytest.fixture(scope="session")
def generated_model(generated_bag):
    """The path of a model trained on `generated_bag`. Other seeds give it new performances."""
    from behavior_pomdp.storage.models import save_model
    from behavior_pomdp.training import train

    path = generated_bag.with_name("model.npz")
    save_model(train([generated_bag]), path)
    return path


@pytest.fixture(scope="session")
def avatar():
    """Trained on tracked video of two generated people, with four turns at each game."""
    return learn(*pair_show.rehearse(each=4), forecasts=False)


@pytest.fixture(scope="session")
def avatar_file(avatar, tmp_path_factory):
    path = tmp_path_factory.mktemp("avatar") / "avatar.npz"
    save_reactions(avatar, path)
    return path


@pytest.fixture(scope="session")
def pair_video(tmp_path_factory):
    """Two generated operators side by side: a points to their left, and b to their right."""
    path = tmp_path_factory.mktemp("pair") / "pair.mp4"
    with writing_video(path) as video:
        a, b = (GeneratedOperator(person=person) for person in (0, 1))
        takes = chain(a.take("left"), a.idle(3)), chain(b.idle(1), b.take("right"), b.idle(1))
        for (time, left), (_, right) in zip(*takes, strict=False):
            video.add(time, np.hstack([left, right]))
    return path


@pytest.fixture(scope="session")
def keypoint_model(pair_video):
    """The file that `arl train` makes of that video."""
    path = pair_video.with_name("keypoints.npz")
    assert main(["arl", "train", str(pair_video), "-o", str(path)]) == 0
    return path
