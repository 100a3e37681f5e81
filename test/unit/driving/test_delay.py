import numpy as np
import pytest

from behavior_pomdp.driving.delay import DelayMeter

WALL = 1.8e9


def lateness(arrivals, stamps, **options):
    """Whether each message is late, on a host whose wall clock reads WALL at the steady time 0."""
    meter, verdicts = DelayMeter(1.0, **options), []
    for now, stamp in zip(arrivals, stamps, strict=True):
        meter.step(now, stamp, [WALL + now])
        verdicts.append(meter.late)
    return np.array(verdicts)


TIMES = np.arange(0, 20, 0.1)


@pytest.mark.parametrize(
    ("age", "late"), [(0, False), (0.9, False), (2, True), (10, True), (3600, True), (-2, True)]
)
def test_a_steady_delay(age, late):
    assert set(lateness(TIMES, WALL + TIMES - age)) == {late}
    assert not lateness(TIMES, WALL + TIMES - age, synchronized=False).any()


@pytest.mark.parametrize("rate", [0.2, 1, 5])
@pytest.mark.parametrize("origin", [0, 1.7e9])
def test_a_simulator_or_an_old_bag_may_run_at_any_rate_and_loop(origin, rate):
    assert not lateness(TIMES / rate, origin + TIMES % 8).any()


@pytest.mark.parametrize("origin", [WALL, 1000])
def test_the_backlog_after_a_stall_is_late_on_any_clock(origin):
    late = lateness(np.where((TIMES > 5) & (TIMES < 9), 9, TIMES), origin + TIMES)
    assert late[(TIMES > 5) & (TIMES < 7.9)].all()
    assert not late[(TIMES < 5) | (TIMES > 8.1)].any()


def test_simulated_time_judges_the_stamps_that_follow_it():
    meter = DelayMeter(1.0)
    for stamp, late in [(495, True), (499.9, False), (WALL, False)]:
        meter.step(0, stamp, [WALL, 500])
        assert meter.late is late
