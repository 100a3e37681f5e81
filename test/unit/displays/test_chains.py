import itertools

import numpy as np
import pytest

from behavior_pomdp.displays.chains import Chains, forward_backward


def random_chains(rng, poses, motions):
    return Chains(
        rng.dirichlet(np.ones(poses)),
        rng.dirichlet(np.ones(motions), poses),
        rng.dirichlet(np.ones(poses), (poses, motions)),
        rng.dirichlet(np.ones(motions), (poses, motions)),
    )


def every_path(chains, log_motion, log_pose):
    """Each joint path as ((w, x), …), with its probability and the observations'."""
    pairs = list(np.ndindex(chains.first_motion.shape))
    for path in itertools.product(pairs, repeat=len(log_motion)):
        p = chains.first_pose[path[0][0]] * chains.first_motion[path[0]]
        for (old_w, old_x), (w, x) in itertools.pairwise(path):
            p *= chains.next_pose[old_w, old_x, w] * chains.next_motion[w, old_x, x]
        seen = sum(log_motion[t, x] + log_pose[t, w] for t, (w, x) in enumerate(path))
        yield path, p * np.exp(seen)


@pytest.mark.parametrize("seed", range(6))
def test_forward_backward_equals_enumeration(seed):
    rng = np.random.default_rng(seed)
    poses, motions = rng.integers(1, 3), rng.integers(2, 4)
    chains, bounds = random_chains(rng, poses, motions), np.array([0, 4, 5, 8])
    weights = np.array([0.7, 1.0, 0.0])
    log_motion, log_pose = 2 * rng.normal(size=(8, motions)), 2 * rng.normal(size=(8, poses))

    found = forward_backward(chains, log_motion, log_pose, bounds, weights)

    counts = Chains(*map(np.zeros_like, chains.tables))
    motion, pose = np.zeros_like(log_motion), np.zeros_like(log_pose)
    for n, (start, end) in enumerate(itertools.pairwise(bounds)):
        paths = dict(every_path(chains, log_motion[start:end], log_pose[start:end]))
        total = sum(paths.values())
        assert found.log_likelihoods[n] == pytest.approx(np.log(total))
        for path, p in paths.items():
            share = weights[n] * p / total
            counts.first_pose[path[0][0]] += share
            counts.first_motion[path[0]] += share
            for t, (w, x) in enumerate(path):
                motion[start + t, x] += share
                pose[start + t, w] += share
            for (old_w, old_x), (w, x) in itertools.pairwise(path):
                counts.next_pose[old_w, old_x, w] += share
                counts.next_motion[w, old_x, x] += share
    np.testing.assert_allclose(found.motion, motion, atol=1e-12)
    np.testing.assert_allclose(found.pose, pose, atol=1e-12)
    for ours, theirs in zip(found.counts.tables, counts.tables, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_a_long_run_with_extreme_likelihoods_stays_finite():
    rng = np.random.default_rng(0)
    logs = 3000 * rng.normal(size=(2, 20_000, 5))
    found = forward_backward(random_chains(rng, 5, 5), *logs, np.array([0, 20_000]), np.ones(1))
    assert np.isfinite(found.log_likelihoods).all()
    np.testing.assert_allclose(found.motion.sum(axis=1), 1)
