import numpy as np
import pytest

from behavior_pomdp.decision import em
from behavior_pomdp.decision.episodes import episodes_from_trials
from behavior_pomdp.decision.task import robot_game
from behavior_pomdp.displays.channels import Sequences
from behavior_pomdp.displays.mixture import Mixture
from behavior_pomdp.displays.repertoire import Calibration, Repertoire
from behavior_pomdp.displays.seeding import shared_parts
from behavior_pomdp.displays.ticks import Pace, Ticks, ticks_of
from behavior_pomdp.vision.features import Features
from behavior_pomdp.vision.settings import Block


def moving(precision, information, values):
    ones = np.ones(len(values))
    return Ticks(
        precision, information, values, ones[:, None], 6 * ones, 0 * ones, ones, ones.cumsum()
    )


def generated_takes(rng, kinds, blur=1.0):
    """Each kind passes through three phases. Flow feature 5 is the same noise in all of them."""
    phases = rng.normal(size=(max(kinds) + 1, 3, 9))
    phases[..., 5] = 0
    takes = []
    for kind in kinds:
        points = np.repeat(phases[kind], rng.integers(3, 8, 3), axis=0)
        points += blur * 0.3 * rng.normal(size=points.shape)
        roots = rng.normal(size=(len(points), 6, rng.integers(3, 9)))
        precision = 10 * roots @ roots.transpose(0, 2, 1)
        information = np.einsum("tij,tj->ti", precision, points[:, :6])
        takes.append(moving(precision, information, points[:, 6:]))
    return takes


def mixture_of(takes, groups):
    channels, priors = shared_parts(Ticks.joined(takes), "flow", [Block("shape", 3)], (0.5, 0.3))
    return Mixture.seeded(Sequences.of(takes, channels), priors, np.array(groups), seed=0)


@pytest.mark.parametrize("seed", range(4))
def test_no_em_step_lowers_the_objective(seed):
    rng = np.random.default_rng(seed)
    kinds = np.arange(18) % 3
    groups = rng.permutation(np.arange(18) % 4)
    mixture = mixture_of(generated_takes(rng, kinds, blur=6), groups)
    task = robot_game(["a", "b", "c"])
    trials = [
        [(a, rng.random() < 0.1 + 0.8 * (i == k), None) for i, a in enumerate("abc")] for k in kinds
    ]
    episodes, weights = episodes_from_trials(task, trials), np.eye(4)[groups]
    # Two displays become the variants of one, so that their shares are learned too.
    variants = [
        v.__class__(min(v.display, 2), 0.5 if v.display > 1 else 1, v.model)
        for v in mixture.variants
    ]
    mixture = Mixture(
        mixture.takes, mixture.priors, tuple(variants), mixture.columns, 0, temper=0.3
    )
    weights = np.column_stack([weights[:, :2], weights[:, 2:].sum(axis=1)])

    fitted = em.fit(task, episodes, mixture, weights, iterations=25, tolerance=-1.0)

    assert fitted.outcome is em.Outcome.OUT_OF_ITERATIONS
    assert np.diff(fitted.curve).min() > -1e-6
    assert fitted.curve[-1] > fitted.curve[0] + 1


def test_a_feature_that_tells_no_states_apart_gets_the_least_weight():
    takes = generated_takes(np.random.default_rng(3), [0] * 10)
    assert mixture_of(takes, [0] * 10).variants[0].model.weights[0].argmin() == 5


def test_merging_joins_like_gestures_and_keeps_unlike_ones():
    kinds = [0] * 8 + [1] * 4 + [2] * 4
    groups = np.arange(16) // 4
    mixture = mixture_of(generated_takes(np.random.default_rng(4), kinds), groups)
    weights = np.eye(4)[groups]

    like, unlike = mixture.merged(0, 1, weights), mixture.merged(3, 2, weights)

    assert [v.display for v in like.variants].count(0) == 1
    assert like.log_likelihoods.argmax(axis=1).tolist() == kinds
    assert [v.display for v in unlike.variants].count(2) == 2
    assert (unlike.log_likelihoods.argmax(axis=1)[8:] == 2).all()


def test_splitting_separates_two_gestures():
    takes = generated_takes(np.random.default_rng(5), [0, 1] * 5)
    split = mixture_of(takes, [0] * 10).split(0, np.ones((10, 1)), np.random.default_rng(0))
    assert split.log_likelihoods.argmax(axis=1).tolist() in ([0, 1] * 5, [1, 0] * 5)


def test_a_display_explains_its_own_samples_best():
    rng = np.random.default_rng(6)
    kinds = [0, 1] * 6
    mixture = mixture_of(generated_takes(rng, kinds), kinds)
    repertoire = Repertoire(
        Pace(0.1, 1), mixture.takes.channels, mixture.variants, (), Calibration()
    )
    samples = []
    for kind in kinds:
        flow, pose = repertoire.sample(kind, 15, rng)
        exact = np.tile(100 * np.eye(6), (15, 1, 1))
        samples.append(moving(exact, 100 * flow, pose))
    assert repertoire.log_likelihoods(samples).argmax(axis=1).tolist() == kinds


@pytest.mark.parametrize("intervals", [[0.1], [0.05], [0.25], [0.05, 0.13, 0.3, 0.07]])
def test_steady_movement_gives_the_same_ticks_at_any_frame_rate(intervals):
    time, take = 0.0, []
    for interval in intervals * round(5.5 / sum(intervals)):
        time += interval
        flow = np.array([2.0, -1.0])
        take.append(
            Features(0, time, interval, np.eye(2), flow, *np.ones((2, 1)), np.zeros(4), 2.0)
        )
    ticks = ticks_of(take, Pace(0.1, 1.0, moving=1.0))
    assert abs(len(ticks) - time / 0.1) <= 1.01
    np.testing.assert_allclose(ticks.flow(), np.tile(ticks.flow()[0], (len(ticks), 1)))
    np.testing.assert_allclose(ticks.speed, 2.0)
