import numpy as np

from behavior_pomdp.displays.widening import deformations, flow_tangents, pose_tangents
from behavior_pomdp.vision.zernike import polynomials

STEP = 1e-4


def test_pose_tangents_match_moving_the_mass():
    rng = np.random.default_rng(0)
    places, mass = rng.uniform(-0.7, 0.7, (2, 30)), rng.uniform(size=30)
    pose = mass @ polynomials(4, *places)
    for u, tangent in zip(deformations(), pose_tangents(4), strict=True):
        moved = mass @ polynomials(4, *(places + STEP * (u @ places)))
        np.testing.assert_allclose((moved - pose) / STEP, tangent @ pose, atol=2e-3)


def test_flow_tangents_match_deforming_the_field():
    rng = np.random.default_rng(1)
    places, flow = rng.uniform(-0.7, 0.7, (2, 30)), rng.normal(size=12)

    def field(coefficients, at):
        return coefficients.reshape(2, -1) @ polynomials(2, *at).T

    for u, tangent in zip(deformations(), flow_tangents(2), strict=True):
        source = places - STEP * (u @ places)
        deformed = (np.eye(2) + STEP * u) @ field(flow, source)
        change = (deformed - field(flow, places)) / STEP
        np.testing.assert_allclose(change, field(tangent @ flow, places), atol=2e-3)
