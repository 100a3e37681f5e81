"""Uneven stamps, gaps, and what channels' names mean."""

import numpy as np
import pytest

from behavior_pomdp.arl.channels import SYMMETRIES, Channels
from behavior_pomdp.arl.examples import Question, collect
from behavior_pomdp.arl.generated.pair import play
from behavior_pomdp.arl.generated.pair_trials import CHANNELS
from behavior_pomdp.arl.memory import Memory
from behavior_pomdp.arl.series import Pacer, Series, usual_interval
from behavior_pomdp.arl.slips import without_leaps, without_spikes


def test_reading_interpolates_within_a_take_and_pads_beyond_it():
    rng = np.random.default_rng(0)
    times, values = np.cumsum(rng.uniform(0.03, 0.2, 30)), rng.normal(size=(30, 1))
    times[12:] += 2.0
    series = Series.of([(times, values), (times[:5], values[:5] + 9)], 0.1)
    offsets = np.array([0, -0.4, -3, -50, 1.5, 50])
    for take in (slice(0, 12), slice(12, 30)):
        for row in range(30)[take]:
            wanted = np.interp(times[row] + 0.1 * offsets, times[take], values[take, 0])
            assert series.read(np.array([row]), offsets)[0, :, 0] == pytest.approx(wanted)


def test_no_example_spans_two_takes():
    takes = [(np.arange(12) / 15, np.full((12, 2), float(level))) for level in range(9)]
    channels = Channels(("a_v", "b_v"), np.zeros(2), np.ones(2))
    examples = collect(Series.of(takes, 1 / 15), channels, Question(3, np.arange(2)), 1000)
    assert examples.original.sum() == 9 * 9
    assert np.abs(examples.change).max() == np.abs(examples.momentum).max() == 0


def test_the_eigenspace_is_that_of_the_decayed_window():
    windows = np.random.default_rng(0).normal(size=(300, 21, 3)).cumsum(axis=1)
    memory = Memory.fit(windows, 0.85, np.eye(3))
    decayed = ((windows - windows[:, :1]) * 0.85 ** np.arange(21)[:, None]).reshape(300, -1)
    leading = np.linalg.eigh(np.cov(decayed.T))[1][:, ::-1][:, :5]
    assert np.abs(leading.T @ memory.eigenvectors[:, :5]) == pytest.approx(np.eye(5), abs=1e-4)


def test_the_seconds_around_a_repaired_swap_are_left_out():
    scene = play(["wave", "scare", "clap", "wave"], 0)
    assert len(without_leaps(Series.of([(scene.times, scene.a)], 1 / 15)).times) == len(scene.a)
    scene.a[30:50, 5:] = np.roll(scene.a[30:50, 5:], 5, axis=1)
    kept = without_leaps(Series.of([(scene.times, scene.a)], 1 / 15)).values
    assert len(scene.a) - 90 < len(kept) < len(scene.a) - 20
    assert (kept[:, 5] > kept[:, 10]).all()


def test_a_wild_value_is_replaced_and_a_button_press_is_not():
    times = np.arange(100) / 15
    clean = np.column_stack([np.sin(3 * times), np.arange(100) == 40])
    wild = clean.copy()
    wild[[0, 50, 51], 0] = -9999
    (_, mended), (_, single) = without_spikes([(times, wild), (times[:1], clean[:1])])
    assert mended == pytest.approx(clean, abs=0.4)
    assert (mended == wild).sum() == wild.size - 3
    assert (single == clean[:1]).all()


def test_neither_dropped_frames_nor_bursts_nor_gaps_change_the_step():
    even = np.arange(300) / 15 + 9.0 * (np.arange(300) > 99)
    dropped = even[np.random.default_rng(0).random(300) > 0.3]
    bursts = np.repeat(even[::3], 3) + np.tile([0, 1e-4, 2e-4], 100)
    for times in (even, dropped, bursts):
        assert usual_interval([(times, times[:, None])]) == pytest.approx(1 / 15, rel=0.02)


def test_a_live_stream_is_paced_to_even_steps():
    pacer, times = Pacer(0.1), np.cumsum(np.random.default_rng(0).uniform(0.01, 0.25, 50))
    steps = [step for time in times for step in pacer.add(time, np.array([3 * time]))]
    assert np.diff([time for time, _ in steps]) == pytest.approx(0.1)
    assert [value[0] / 3 for _, value in steps] == pytest.approx([t for t, _ in steps], abs=0.011)
    assert [time for time, _ in pacer.add(0.0, np.zeros(1))] == [0.0]


def test_a_scene_and_its_mirror_image_are_seen_alike():
    rng = np.random.default_rng(0)
    channels, windows = (
        Channels.measure(CHANNELS, rng.normal(size=(9, 30))),
        rng.normal(size=(6, 4, 30)),
    )
    mirrored = windows * [-1 if name.endswith(("_x", "_xy")) else 1 for name in CHANNELS]
    views = channels.views(SYMMETRIES)
    assert len({tuple(view.order) for view in views}) == 4
    for view in views:
        assert view.turn(windows)[0] == pytest.approx(view.turn(mirrored)[0])


def test_unlike_channels_keep_their_own_units_and_allow_no_symmetry():
    values = np.array([[0.0, 0, 5], [2, 2000, 5]])
    channels = Channels.measure(("a_mouth", "b_pitch", "b_stuck"), values)
    assert channels.standardise(values).tolist() == [[-1, -1, 0], [1, 1, 0]]
    assert not any(map(channels.allows, SYMMETRIES))
