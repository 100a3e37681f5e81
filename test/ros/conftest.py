from itertools import chain

import cv2
import pytest

from behavior_pomdp.sim.operator import GeneratedOperator


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """Writes pictures of 320 by 240 into a new video of 15 frames a second."""

    def film(pictures):
        path = tmp_path_factory.mktemp("video") / "film.avi"
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 15, (320, 240))
        for picture in pictures:
            writer.write(picture)
        writer.release()
        return path

    return film


@pytest.fixture(scope="session")
def forward_video(film):
    """`forward` over and over, for a minute and a half: a video plays whether or not it is seen."""
    operator = GeneratedOperator(seed=3)
    parts = (chain(operator.idle(0.6), operator.take("forward")) for _ in range(4))
    return film([picture for part in parts for _, picture in part] * 10)
