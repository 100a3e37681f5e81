"""The conditional mixture and CEM, against brute force and against joint EM."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from behavior_pomdp.arl.cem import Prior, fit_conditional, fit_experts
from behavior_pomdp.arl.files.recordings import read_recordings
from behavior_pomdp.arl.mixture import ConditionalMixture, gate_forms
from behavior_pomdp.gaussians import GaussianMixture, fit_gaussians
from benchmarks.arl import likelihoods


def random_joint(rng, size, count=3):
    roots = rng.normal(size=(count, size, size))
    covariances = roots @ roots.transpose(0, 2, 1) + 0.3 * np.eye(size)
    return GaussianMixture(
        rng.dirichlet(np.ones(count)), rng.normal(size=(count, size)), covariances
    )


def density(joint, points):
    size = points.shape[1]
    parts = zip(joint.weights, joint.means, joint.covariances, strict=True)
    return sum(w * multivariate_normal(m[:size], c[:size, :size]).pdf(points) for w, m, c in parts)


def test_conditioning_divides_the_joint_by_the_marginal():
    rng = np.random.default_rng(0)
    joint, points = random_joint(rng, 5), rng.normal(size=(20, 5))
    found = ConditionalMixture.conditioning(joint, 3).log_likelihood(points[:, :3], points[:, 3:])
    assert found == pytest.approx(np.log(density(joint, points) / density(joint, points[:, :3])))
    assert joint.log_density(points) == pytest.approx(np.log(density(joint, points)))


def test_the_three_reactions_match_the_density():
    rng = np.random.default_rng(1)
    joint, x = random_joint(rng, 3), np.array([[0.3, -0.5]])
    mixture, grid = ConditionalMixture.conditioning(joint, 2), np.linspace(-20, 20, 4001)
    weights = density(joint, np.column_stack([np.tile(x, (len(grid), 1)), grid]))
    mean = np.average(grid, weights=weights)
    assert mixture.mean(x)[0, 0] == pytest.approx(mean)
    draws = mixture.sample(np.tile(x, (40000, 1)), rng)
    assert draws.mean() == pytest.approx(mean, abs=0.04)
    assert draws.var() == pytest.approx(np.average((grid - mean) ** 2, weights=weights), rel=0.04)
    marginal = GaussianMixture(joint.weights, joint.means[:, :2], joint.covariances[:, :2, :2])
    best = marginal.log_joint(x).argmax()
    assert mixture.likeliest(x)[0] == pytest.approx(np.append(x, 1) @ mixture.experts[best])


@pytest.mark.parametrize("seed", range(12))
def test_the_penalised_conditional_likelihood_never_falls(seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_t(3, size=(rng.integers(8, 300), 3))
    y = np.sign(x[:, :2]) * x[:, 2:] + 0.1 * rng.normal(size=(len(x), 2))
    if seed % 3 == 0:
        x[:, 1], y[:, 1] = x[:, 0], 0.0
    start = ConditionalMixture.conditioning(random_joint(rng, 5, 4), 3)
    prior = Prior(start, *10 ** rng.uniform(-2, 1.5, 3))
    fit = fit_conditional(x, y, start, prior, 25, tolerance=-np.inf)
    assert fit.outcome == "out of iterations"
    assert np.diff(fit.objectives).min() > -1e-7
    assert fit.objectives[-1] > fit.objectives[0] + 1
    direct = fit.mixture.log_likelihood(x, y).sum() + prior.log_density(fit.mixture)
    assert fit.objectives[-1] == pytest.approx(direct)


def test_it_converges_where_no_small_change_does_better():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(200, 1))
    y = np.abs(x) + 0.3 * rng.normal(size=x.shape)
    start = ConditionalMixture.conditioning(fit_gaussians(np.hstack([x, y]), 2, 0.01), 1)
    prior = Prior(start, 1.0, 5.0, 20.0)
    fit = fit_conditional(x, y, start, prior, 3000, tolerance=1e-9)
    assert fit.outcome == "converged"
    for name in ("gates", "experts", "noise") * 20:
        values = getattr(fit.mixture, name)
        nudge = 0.003 * rng.normal(size=values.shape)
        nudge = nudge if name == "experts" else nudge + nudge.transpose(0, 2, 1)
        near = replace(fit.mixture, **{name: values + nudge})
        assert near.log_likelihood(x, y).sum() + prior.log_density(near) < fit.objectives[-1] + 1e-4


def test_cem_beats_joint_em_on_the_papers_four_clusters():
    rng = np.random.default_rng(0)
    corners = np.array([[-4, -1], [-4, 1], [4, -1], [4, 1]])
    points, fresh = corners[rng.integers(4, size=(2, 400))] + rng.normal(0, 0.25, (2, 400, 2))
    x, y = points[:, :1], points[:, 1:]
    joints = [fit_gaussians(points, 2, 1e-4, seed=seed) for seed in range(4)]
    joint = max(joints, key=lambda each: each.log_density(points).sum())
    gates = gate_forms(np.zeros((2, 1)), np.full((2, 1, 1), x.var()), np.ones(2))
    blank = ConditionalMixture(np.arange(1), gates, np.zeros((2, 2, 1)), np.ones((2, 1, 1)))
    prior = Prior(blank, 0.1, 1.0, 1.0)
    starts = [fit_experts(prior, x, y, rng.dirichlet([0.2, 0.2], len(x))) for _ in range(4)]
    fits = [fit_conditional(x, y, start, prior, 150, -np.inf) for start in starts]
    cem = max(fits, key=lambda fit: fit.objectives[-1]).mixture
    em = ConditionalMixture.conditioning(joint, 1)
    ours, theirs = (each.log_likelihood(fresh[:, :1], fresh[:, 1:]).mean() for each in (cem, em))
    # Two lines of width 0.25 in place of one of width 1.03 gain log(1.03 / 0.25) − log 2.
    assert ours - theirs == pytest.approx(0.72, abs=0.15)


@pytest.mark.parametrize("folder", ["two-people", "sbu-interaction"])
def test_cem_beats_joint_em_on_real_tracks(recordings, folder):
    for em, cem in likelihoods(*read_recordings([recordings / folder])).values():
        assert cem > em


def test_it_stops_where_the_held_out_likelihood_peaks():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(460, 2))
    y = np.abs(x[:, :1]) + 0.3 * rng.normal(size=(len(x), 1))
    start = ConditionalMixture.conditioning(random_joint(rng, 3, 8), 2)
    problem = x[:60], y[:60], start, Prior(start, 0.01, 0.1, 1.0)
    fit = fit_conditional(*problem, 200, 0.0, (x[60:], y[60:]))
    steps = len(fit.objectives) - 1
    scores = [
        fit_conditional(*problem, count, -np.inf).mixture.log_likelihood(x[60:], y[60:]).mean()
        for count in range(steps + 2)
    ]
    assert (fit.outcome, np.argmax(scores)) == ("held-out peak", steps)
    assert steps > 2 and fit.held_out == pytest.approx(scores[:-1])
    assert fit.mixture.log_likelihood(x[60:], y[60:]).mean() == pytest.approx(max(scores))
