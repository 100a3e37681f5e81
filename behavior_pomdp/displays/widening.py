"""Room in each state for people and places that training never saw.

Another person's gesture is roughly the taught one stretched, tilted, and stronger or
weaker. A small linear change acts linearly on Zernike coefficients, z ↦ z + ε·G z, so integrating
over ε ~ N(0, σ²) adds σ²·(Gμ)(Gμ)ᵀ to a state's covariance, for each such G.
"""

from dataclasses import replace

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.displays.coupled import CoupledHMM
from behavior_pomdp.displays.gaussians import Gaussians
from behavior_pomdp.vision.settings import Block
from behavior_pomdp.vision.zernike import disc_points, order_of, polynomials

_STRETCH = 0.13
"""σ of each entry of the linear change."""
_STRENGTH = 0.13
"""σ of the whole vector's length, as a share."""
_HASTE = 0.5
"""σ of the logarithm of an arm's speed."""
_REACH = 0.15
"""σ of how far an arm goes from where it hangs, as a share."""
_HANGING = {"elbow": (0.62, 0.78, 0.1), "wrist": (0.66, 1.5, -0.2, 0.0, 0.7, 1.5)}


def widened(model: CoupledHMM, blocks: tuple[Block, ...]) -> CoupledHMM:
    """The model with wider states."""
    states = [_spread(model.flow, flow_tangents(order_of(model.flow.means.shape[1] // 2)))]
    for block, own in zip(blocks, model.states[1:], strict=True):
        covariances = own.covariances
        if block.kind == "shape":
            covariances = _spread(own, pose_tangents(order_of(block.size))).covariances
        elif block.kind in ("velocity", "flutter"):
            # Speeds are on a logarithmic scale, where haste shifts all that are not near 0 alike.
            shifts = _HASTE * np.tanh(own.means)
            covariances = covariances + shifts[:, :, None] * shifts[:, None]
        elif block.kind in _HANGING:
            shifts = _REACH * (own.means - _HANGING[block.kind])
            covariances = covariances + shifts[:, :, None] * shifts[:, None]
        states.append(Gaussians(own.means, covariances))
    return replace(model, states=tuple(states))


def _spread(states: Gaussians, tangents: Floats) -> Gaussians:
    moves = np.einsum("gij,sj->sgi", tangents, states.means)
    moves = np.concatenate([moves, _STRENGTH * states.means[:, None]], axis=1)
    return Gaussians(states.means, states.covariances + moves.transpose(0, 2, 1) @ moves)


def deformations() -> Floats:
    """(4, 2, 2) σ·E for each entry E of the displacement u(p) = A p."""
    return _STRETCH * np.eye(4).reshape(4, 2, 2)


def _derivatives(order: int) -> Floats:
    """(4, n, n) D with ∇B·u = B D, for each deformation u. Both sides are polynomials."""
    x, y = disc_points(2 * order + 2)
    basis, step = polynomials(order, x, y), 1e-6
    moved = step * deformations() @ np.stack([x, y])
    slopes = [(polynomials(order, x + u, y + v) - basis) / step for u, v in moved]
    return np.asarray(np.linalg.pinv(basis) @ np.array(slopes))


def pose_tangents(order: int) -> Floats:
    """A pose is Σ m(p)·B(p), and the mass m moves to p + u(p)."""
    return _derivatives(order).transpose(0, 2, 1)


def flow_tangents(order: int) -> Floats:
    """The field moves and its vectors turn with it: v(p) ↦ (I + A)·v(p − u(p))."""
    derivatives = _derivatives(order)
    same = np.eye(derivatives.shape[1])
    pairs = zip(deformations(), derivatives, strict=True)
    return np.array([np.kron(u, same) - np.kron(np.eye(2), d) for u, d in pairs])
