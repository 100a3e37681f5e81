from math import log

from behavior_pomdp.displays.stature import Stature

SMALL, LARGE = log(0.6), log(1.5)


def test_a_gesture_is_doubted_if_it_is_a_little_small_or_very_large():
    stature = Stature()
    assert stature.doubt(0, 0.0, 1.0) == stature.doubt(0, LARGE, 1.0) == 0
    assert stature.doubt(0, log(2.5), 1.0) > 0
    assert 0 < stature.doubt(0, log(0.8), 1.0) < stature.doubt(0, SMALL, 1.0)


def test_a_prompt_repeat_of_the_same_gesture_is_believed():
    stature = Stature()
    stature.hold_back(0, 10.0)
    assert stature.doubt(0, SMALL, 11.0) == 0
    assert stature.doubt(0, SMALL, 9.0) > 0, "the movement that was held back goes on"
    assert stature.doubt(0, SMALL, 20.0) > 0
    assert stature.doubt(1, SMALL, 11.0) > 0


def test_the_expected_size_follows_the_operator():
    near, far = Stature(), Stature()
    near.follow(LARGE)
    far.follow(SMALL)
    assert near.doubt(1, 0.0, 1.0) > 0 == far.doubt(1, SMALL, 1.0)
    near.forget_nearness()
    far.forget_nearness()
    assert near.doubt(1, 0.0, 1.0) == 0 == far.doubt(1, SMALL, 1.0)
