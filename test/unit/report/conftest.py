from itertools import chain

import pytest

from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.media.video_writer import writing_video


@pytest.fixture(scope="session")
def film_of_left_and_right(tmp_path_factory):
    """A video of the generated operator, on another day than `generated_bag`. Read only."""
    operator, path = GeneratedOperator(seed=3), tmp_path_factory.mktemp("film") / "drive.mp4"
    parts = operator.idle(1), operator.take("left"), operator.idle(1.5), operator.take("right")
    with writing_video(path) as video:
        for time, picture in chain(*parts, operator.idle(1)):
            video.add(time, picture)
    return path
