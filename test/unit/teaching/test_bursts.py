import numpy as np
import pytest

from behavior_pomdp.teaching.bursts import LONGEST, BurstFinder


def bursts(*stretches, fps=10):
    """Each stretch is (seconds, speed)."""
    finder = BurstFinder()
    speeds = np.concatenate([np.full(round(seconds * fps), v) for seconds, v in stretches])
    found = (finder.step((n + 1) / fps, 1 / fps, speed) for n, speed in enumerate(speeds))
    return [(round(b.start, 1), round(b.end, 1), b.rested) for b in found if b]


@pytest.mark.parametrize("fps", [6, 10, 20])
@pytest.mark.parametrize("speed", [0.15, 1.0, 6.0])
def test_slow_and_fast_gestures_are_found_at_any_frame_rate(speed, fps):
    assert bursts((2, 0), (2, speed), (2, 0), fps=fps) == [(2, 4, True)]


def test_a_held_pose_is_part_of_the_gesture_and_a_rest_is_not():
    assert bursts((1, 0), (0.5, 2), (1.2, 0), (0.5, 2), (2, 0)) == [(1, 3.2, True)]
    assert len(bursts((1, 0), (0.5, 2), (1.7, 0), (0.5, 2), (2, 0))) == 2


def test_a_twitch_or_one_wild_measurement_is_no_gesture():
    assert bursts((1, 0), (0.4, 0.2), (2, 0), (0.1, 9), (2, 0)) == []


def test_swaying_after_a_gesture_does_not_prolong_it():
    assert bursts((1, 0), (1, 3), (3, 0.15))[0] == (1, 2, True)


def test_endless_movement_is_cut_off_and_then_counts_as_rest():
    found = bursts((1, 0), (20, 0.3), (1, 3), (3, 0.3))
    assert found[0] == (1, pytest.approx(1 + LONGEST, abs=0.11), False)
    assert [burst for burst in found if burst[2]] == [(21, 22, True)]
