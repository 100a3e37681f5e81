"""The spotter's emissions and recursion, against brute force on a small random model."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from behavior_pomdp.displays.channels import Sequences
from behavior_pomdp.displays.emissions import EITHER, NEAR_MISSES, ORDINARY, REST, Emissions
from behavior_pomdp.displays.phases import PHASES
from behavior_pomdp.displays.spotter import Spotter, Track, whole_clip
from behavior_pomdp.displays.ticks import ticks_of
from behavior_pomdp.storage.models import load_model
from behavior_pomdp.training.generated.performance import perform
from behavior_pomdp.training.generated.poses import GESTURES


@pytest.fixture(scope="module")
def starter():
    return load_model("starter")


@pytest.fixture(scope="module")
def small(starter):
    """Two displays of one variant each, and one posture: 29 states."""
    repertoire = starter.repertoire
    variants = tuple(
        replace(v, display=n, share=1.0) for n, v in enumerate(repertoire.variants[:2])
    )
    postures = tuple(type(own)(own.means[:1], own.covariances[:1]) for own in repertoire.postures)
    return replace(repertoire, variants=variants, phases=repertoire.phases[:2], postures=postures)


def wave(model, seed=0):
    features = perform(GESTURES["follow"], 0, model.vision, np.random.default_rng(seed))
    return ticks_of(features, model.repertoire.pace)


@pytest.mark.parametrize("once", [False, True])
def test_transitions_are_probabilities(starter, once):
    following = starter.behaviour.following(0, 0)
    begins, others = Spotter(starter.repertoire).transitions(following, once)
    assert min(begins.min(), others.min()) >= 0
    np.testing.assert_allclose((begins + others).sum(axis=1), 1)


@pytest.mark.parametrize("seed", range(3))
def test_the_filter_and_the_onsets_match_enumeration(small, seed):
    rng, spotter = np.random.default_rng(seed), Spotter(small)
    track, states, times = Track(spotter), len(spotter.columns), [0.0, 0.1, 0.25]
    # Any step is possible here, so that three ticks reach every state in every way.
    begins, others = transitions = np.hsplit(rng.dirichlet(np.ones(2 * states), states), 2)
    track.belief = first = rng.dirichlet(np.ones(states))
    logs = 2 * rng.normal(size=(3, spotter.columns.max() + 1))
    for time, row in zip(times, logs, strict=True):
        track.step(transitions, time, row)

    likelihoods, joint, dated = np.exp(logs[:, spotter.columns]), *np.zeros((2, states))
    a, b, c, d = np.indices((states,) * 4)
    for begun in itertools.product((False, True), repeat=3):
        steps = [begins if own else others for own in begun]
        paths = first[a] * steps[0][a, b] * steps[1][b, c] * steps[2][c, d]
        weights = (paths * likelihoods[0, b] * likelihoods[1, c] * likelihoods[2, d]).sum((0, 1, 2))
        joint += weights
        dated += weights * max([0.0, *itertools.compress(times, begun)])
    np.testing.assert_allclose(track.belief, joint / joint.sum())
    np.testing.assert_allclose(track.onsets(), dated @ spotter.showing / (joint @ spotter.showing))


def test_a_whole_clip_is_the_filter_with_one_display(small):
    spotter, rng = Spotter(small), np.random.default_rng(0)
    transitions, track = spotter.transitions(np.full((3, 2), 0.5), once=True), Track(spotter)
    logs = rng.normal(size=(30, spotter.columns.max() + 1))
    for time, row in enumerate(logs):
        track.step(transitions, time, row)
    np.testing.assert_allclose(
        np.exp(whole_clip(spotter, sum(transitions), logs)), track.belief @ spotter.shown
    )


def test_a_long_run_of_extreme_likelihoods_stays_a_belief(small):
    spotter, rng = Spotter(small), np.random.default_rng(0)
    transitions, track = spotter.transitions(np.full((3, 2), 0.5)), Track(spotter)
    for time in range(5000):
        track.step(transitions, 0.1 * time, 500 * rng.normal(size=spotter.columns.max() + 1))
    assert track.belief.sum() == pytest.approx(1)
    assert np.isfinite(track.onsets()).all()


def test_the_display_before_sets_the_prior_of_the_next(small):
    spotter = Spotter(small)
    transitions = spotter.transitions(np.array([[0.1, 0.9], [0.9, 0.1], [0.5, 0.5]]))
    for before in (0, 1):
        track = Track(spotter)
        track.belief = np.eye(len(spotter.columns))[before]  # At rest after that display.
        started = track.belief @ transitions[0] @ spotter.holding
        assert started[1 - before] == pytest.approx(9 * started[before])


def test_emissions_match_their_formula(starter, small):
    ticks, variant, phase = wave(starter)[14:15], 1, 5
    ticks = replace(ticks, confidence=np.random.default_rng(0).choice([0, 0.5, 1], (1, 10)))
    points = Sequences.of([ticks], small.channels).points
    ratios = {True: 1.0, False: 1.0}
    for index, channel in list(enumerate(small.channels))[1:]:
        states, (z,) = small.variants[variant].model.states[index], points[index]
        mean, covariance = channel.broad.means[0], channel.broad.covariances[0]
        broad = sum(
            p * multivariate_normal.pdf(z, mean, w * covariance) for p, w in ((0.95, 1), (0.05, 6))
        )
        own = [
            multivariate_normal.pdf(z, *state)
            for state in zip(states.means, states.covariances, strict=True)
        ]
        trusted = (np.array(own) / broad) ** (channel.trust * ticks.confidence[0, index - 1])
        ratios[channel.dynamic] *= (1 - channel.outliers) * trusted + channel.outliers
    mixed = ratios[False] @ small.phases[variant].occupancy[phase] @ ratios[True]
    a, q = ticks.activity[0], small.phases[variant].activity[phase]
    expected = a * q * mixed ** (a * min(small.calibration.temper / 5, 1)) + (1 - a) * (1 - q)
    column = NEAR_MISSES + 2 + variant * PHASES + phase
    assert Emissions(small)(ticks)[0, column] == pytest.approx(np.log(expected))


def test_somebody_who_is_turned_away_shows_nothing_but_ordinary_movement(starter):
    ticks = wave(starter)
    logs = Emissions(starter.repertoire)(replace(ticks, facing=0 * ticks.facing))
    assert set(logs.argmax(axis=1)) <= {REST, ORDINARY, EITHER}


def test_a_mirrored_model_sees_the_mirror_image_as_the_model_sees_the_take(starter):
    model, mirror, ticks = (
        starter.repertoire.variants[3].model,
        starter.vision.mirror,
        wave(starter),
    )
    pairs = (
        (model, ticks),
        (model.mirrored(mirror), ticks.mirrored(mirror)),
        (model, ticks.mirrored(mirror)),
    )
    same, both, one = (
        m.infer(Sequences.of([t], starter.repertoire.channels)).log_likelihoods[0] for m, t in pairs
    )
    assert both == pytest.approx(same)
    assert abs(one - same) > 10
