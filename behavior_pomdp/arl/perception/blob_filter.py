"""Constant-velocity Kalman filters, one for each parameter of each blob."""

import numpy as np

from behavior_pomdp.arrays import Floats, Integers

# The spectral density of acceleration, in picture heights squared a second cubed, for the place
# and the shape of the head and of each hand.
_AGITATION = np.outer([0.05, 1.0, 1.0], [1.0, 1.0, 0.002, 0.002, 0.002])
_FIRST_SPEED_VARIANCE = 0.1


class BlobFilter:
    """`values` and `speeds` are (3, 5)."""

    def __init__(self, blobs: Floats) -> None:
        self.values, self.speeds = blobs.copy(), np.zeros_like(blobs)
        self._value_variance = np.full_like(blobs, 1e-2)
        self._covariance = np.zeros_like(blobs)
        self._speed_variance = np.full_like(blobs, _FIRST_SPEED_VARIANCE)

    def predict(self, seconds: float) -> None:
        """Move on in time."""
        self.values = self.values + seconds * self.speeds
        self._value_variance += seconds * (2 * self._covariance + seconds * self._speed_variance)
        self._value_variance += _AGITATION * seconds**3 / 3
        self._covariance += seconds * self._speed_variance + _AGITATION * seconds**2 / 2
        self._speed_variance += _AGITATION * seconds

    def update(self, blobs: Floats, variances: Floats) -> None:
        """Take in a measurement with (3,) variances, infinite for a blob that was not seen."""
        total = self._value_variance + variances[:, None]
        value_gain, speed_gain = self._value_variance / total, self._covariance / total
        surprise = blobs - self.values
        self.values = self.values + value_gain * surprise
        # A blob out of sight waits where it was last seen.
        self.speeds = (self.speeds + speed_gain * surprise) * np.isfinite(variances)[:, None]
        self._speed_variance -= speed_gain * self._covariance
        self._covariance *= 1 - value_gain
        self._value_variance *= 1 - value_gain

    def relabel(self, order: Integers) -> None:
        """Blob i becomes what blob `order[i]` was."""
        for name, state in vars(self).items():
            setattr(self, name, state[order])
