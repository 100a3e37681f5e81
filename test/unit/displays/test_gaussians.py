import numpy as np
import pytest
from scipy.stats import multivariate_normal

from behavior_pomdp.displays.gaussians import Gaussians, quadratic_terms
from behavior_pomdp.vision.optical_flow import GRID, PROJECTION_NOISE, project_flow


def spread(rng, d, count, rank=None):
    roots = rng.normal(size=(count, d, rank or d + 2))
    return roots @ roots.transpose(0, 2, 1) / (d + 2)


def test_flow_likelihood_equals_direct_integration():
    """∫ N(z; μ, Σ) Π_pixels N(μ_v; M z, Λ_p + Λ_v) dz on a grid, for three pixels and d = 2."""
    rng = np.random.default_rng(0)
    field, shares = np.zeros((5, GRID, GRID), np.float32), np.zeros((GRID, GRID), np.float32)
    pixels = []
    for (y, x), covariance in zip([(8, 8), (5, 9), (10, 4)], spread(rng, 2, 3), strict=True):
        mean, inverse = rng.normal(size=2), np.linalg.inv(covariance)
        field[:, y, x], shares[y, x] = [*mean, inverse[0, 0], inverse[0, 1], inverse[1, 1]], 1
        pixels.append((mean, covariance + PROJECTION_NOISE * np.eye(2)))
    states = Gaussians(rng.normal(size=(3, 2)), spread(rng, 2, 3) + 0.1 * np.eye(2))
    precision, information = project_flow(field, shares, np.ones((1, GRID**2), np.float32))

    ours = states.log_evidence(precision[None], information[None])[0]
    moments = states.posterior_moments(precision[None], information[None], np.ones((1, 3)))

    z = np.stack(np.meshgrid(*[np.linspace(-6, 6, 301)] * 2), axis=-1).reshape(-1, 2)
    seen = np.prod([multivariate_normal(mean, noise).pdf(z) for mean, noise in pixels], axis=0)
    priors = zip(states.means, states.covariances, strict=True)
    joint = np.array([multivariate_normal(mean, cov).pdf(z) * seen for mean, cov in priors])
    direct = np.log(joint.sum(axis=1))
    np.testing.assert_allclose(ours - ours[0], direct - direct[0], atol=1e-4)
    posterior = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(moments.sums, posterior @ z, atol=1e-4)
    squares = np.einsum("sn,ni,nj->sij", posterior, z, z)
    np.testing.assert_allclose(moments.squares, squares, atol=1e-4)


@pytest.mark.parametrize("d", [1, 5, 12, 42])
def test_evidence_is_the_gaussian_with_both_covariances(d):
    rng = np.random.default_rng(d)
    states = Gaussians(rng.normal(size=(7, d)), spread(rng, d, 7) + 0.1 * np.eye(d))
    precision, points = spread(rng, d, 11) + 0.1 * np.eye(d), rng.normal(size=(11, d))
    ours = states.log_evidence(precision, np.einsum("tij,tj->ti", precision, points))
    for row, point, noise in zip(ours, points, np.linalg.inv(precision), strict=True):
        pairs = zip(states.means, states.covariances, strict=True)
        direct = np.array([multivariate_normal(m, c + noise).logpdf(point) for m, c in pairs])
        np.testing.assert_allclose(row - row[0], direct - direct[0], atol=1e-7)


def test_a_blank_region_favours_no_state():
    rng = np.random.default_rng(0)
    states = Gaussians(rng.normal(size=(4, 6)), spread(rng, 6, 4))
    evidence = states.log_evidence(np.zeros((1, 6, 6)), np.zeros((1, 6)))
    np.testing.assert_allclose(evidence, 0, atol=1e-9)


def test_posterior_moments_with_singular_precision():
    rng = np.random.default_rng(1)
    states = Gaussians(rng.normal(size=(2, 6)), spread(rng, 6, 2))
    precision, weights = spread(rng, 6, 70, rank=2), rng.uniform(size=(70, 2))
    information = np.einsum("tij,tj->ti", precision, rng.normal(size=(70, 6)))
    found = states.posterior_moments(precision, information, weights)
    for s, own in enumerate(np.linalg.inv(states.covariances)):
        after = np.linalg.inv(own + precision)
        means = np.einsum("tij,tj->ti", after, own @ states.means[s] + information)
        squares = after + means[:, :, None] * means[:, None, :]
        np.testing.assert_allclose(found.sums[s], weights[:, s] @ means)
        np.testing.assert_allclose(found.squares[s], np.tensordot(weights[:, s], squares, 1))


def test_exact_observations():
    rng = np.random.default_rng(2)
    states = Gaussians(rng.normal(size=(3, 5)), spread(rng, 5, 3))
    points, weights = rng.normal(size=(20, 5)), rng.uniform(size=(20, 3))
    terms = quadratic_terms(points)
    pairs = zip(states.means, states.covariances, strict=True)
    direct = np.transpose([multivariate_normal(m, c).logpdf(points) for m, c in pairs])
    np.testing.assert_allclose(states.log_density(terms) - 2.5 * np.log(2 * np.pi), direct)
    squares = np.einsum("ts,ti,tj->sij", weights, points, points)
    np.testing.assert_allclose(states.moments(terms, weights).squares, squares)
