"""Short-term memory: the last seconds of both people, reduced to the vector x(t)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Floats

LONGEST_WINDOW = 120
"""Steps."""
NEWEST = 5
"""Steps that the experts are given directly, since PCA blurs them."""

_EIGENVECTORS = 22
_FADED = 0.03
_SETTLING_STEPS = 8.0
# Shares of x's spread: eigenspace, pose, the newest step, the last four, activity.
_BLOCK_WEIGHTS = (1.0, 1.2, 1.2, 0.7, 0.5)
_ACTIVITY_STEPS = 16


def window_length(decay: float) -> int:
    """The steps after which a memory that decays by this factor a step has faded."""
    return int(np.clip(np.log(_FADED) / np.log(decay), NEWEST, LONGEST_WINDOW))


@dataclass(frozen=True)
class Memory:
    """Windows are (n, t, c) in standard units, with the newest step first."""

    decay: float
    """Weight of a step, relative to the one after it."""
    eigenvectors: Floats
    """(t·c, e) principal directions of the decayed window, measured from its newest step."""
    from_head: Floats
    """(c, c) see `Channels.from_head`."""
    speed: float
    """A usual change in one step. Larger ones are compressed: many are a tracker's slips."""
    centre: Floats
    """(d,) subtracted from x."""
    gain: Floats
    """(d,) multiplies x, so that its variances sum to about 1."""

    @classmethod
    def fit(cls, windows: Floats, decay: float, from_head: Floats) -> "Memory":
        """Find the eigenspace and the scales from a sample of windows."""
        length = window_length(decay)
        fading = decay ** np.arange(length)[:, None]
        decayed = ((windows[:, :length] - windows[:, :1]) * fading).reshape(len(windows), -1)
        speed = float(np.sqrt(np.mean((windows[:, 0] - windows[:, 1]) ** 2))) or 1.0
        raw = cls(decay, _principal_directions(decayed), from_head, speed, np.zeros(1), np.ones(1))
        blocks = raw._blocks(windows)
        gains = [
            np.full(block.shape[1], weight / max(np.sqrt(block.var(axis=0).sum()), 1e-3))
            for block, weight in zip(blocks, _BLOCK_WEIGHTS, strict=True)
        ]
        gain = np.concatenate([*gains, [1.0]])
        centre = np.concatenate([*(block.mean(axis=0) for block in blocks), [0.0]])
        gain /= np.linalg.norm(_BLOCK_WEIGHTS)
        return cls(decay, raw.eigenvectors, from_head, speed, centre, gain)

    @cached_property
    def length(self) -> int:
        """Steps in a window."""
        return window_length(self.decay)

    @cached_property
    def _fading(self) -> Floats:
        return self.decay ** np.arange(self.length)

    def recall(self, windows: Floats, ages: Floats) -> Floats:
        """(n, d) x. Its last entry falls from 1 to 0 with the (n,) steps since the take began."""
        young = np.exp(-ages / _SETTLING_STEPS)[:, None]
        x = np.concatenate([*self._blocks(windows), young], axis=1)
        return (x - self.centre) * self.gain

    def momentum(self, windows: Floats) -> Floats:
        """(n, c, 6) each channel's newest steps, plain and with large ones cut short."""
        steps = windows[:, : NEWEST - 1] - windows[:, 1:NEWEST]
        limited = self.speed * np.tanh(steps[:, :2] / self.speed)
        return np.concatenate([steps, limited], axis=1).transpose(0, 2, 1)

    def _blocks(self, windows: Floats) -> list[Floats]:
        windows = windows[:, : self.length]
        now = windows[:, 0]
        decayed = windows - now[:, None]
        decayed *= self._fading[:, None]
        recent = np.abs(np.diff(windows[:, :_ACTIVITY_STEPS], axis=1))
        fading = self._fading[: recent.shape[1]]
        return [
            decayed.reshape(len(now), -1) @ self.eigenvectors,
            now @ self.from_head,
            self._compress(now - windows[:, 1]),
            self._compress((now - windows[:, NEWEST - 1]) / (NEWEST - 1)),
            self._compress(fading @ recent / fading.sum()),
        ]

    def _compress(self, steps: Floats) -> Floats:
        return np.arcsinh(2 * steps / self.speed)


def _principal_directions(rows: Floats) -> Floats:
    """The leading eigenvectors of the rows' covariance, by subspace iteration."""
    rows = rows - rows.mean(axis=0)
    sketch = np.random.default_rng(0).standard_normal((len(rows), _EIGENVECTORS + 10))
    for _ in range(3):
        basis = np.linalg.qr(rows.T @ sketch)[0]
        sketch = rows @ basis
    return basis @ np.linalg.svd(sketch, full_matrices=False)[2][:_EIGENVECTORS].T
