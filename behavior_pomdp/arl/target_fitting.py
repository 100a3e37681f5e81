"""Fitting the target pose by kernel ridge regression, with its settings cross-validated."""

from dataclasses import dataclass, replace

import numpy as np

from behavior_pomdp.arl.channels import Channels
from behavior_pomdp.arl.series import Series
from behavior_pomdp.arl.target import LAGS, Cues, Encoder, Target, kernel
from behavior_pomdp.arrays import Floats, Integers

_EXAMPLES, _CENTRES, _FOLDS = 8000, 500, 4
_RIDGES = (0.3, 1.0, 3.0, 10.0)
_WIDTH = 1.5
"""Of the kernel, in RMS distances of the inputs from their mean."""
_LATE_STARTS, _LONGEST_AGE = 0.3, 150
"""The share of examples that start in the middle of a take, and up to how many steps before."""
_RETENTION = 0.95
_WORTHWHILE = 0.99
_FAMILIAR = 99
"""The percentile of held-out distances that is still familiar."""


@dataclass(frozen=True)
class TargetSettings:
    """What held-out data choose."""

    symmetries: tuple[str, ...] = ()
    retention: float = _RETENTION


def cues_at(series: Series, rows: Integers, starts: Integers) -> Cues:
    """What an avatar that joined at the rows `starts` knows at `rows`."""
    ages = series.times[rows] - series.times[starts]
    return Cues(series.values[starts], series.read(rows, -np.minimum(LAGS, ages[:, None])), ages)


def ridge_weights(design: Floats, y: Floats, prior: Floats) -> Floats:
    """(m, k) W that minimises |design W − y|² + tr Wᵀ prior W."""
    return np.linalg.solve(design.T @ design + prior + 1e-4 * np.eye(len(prior)), design.T @ y)


def choose_target(series: Series, channels: Channels, person: str) -> TargetSettings:
    """Take each change of the settings that lowers the cross-validated error."""
    best = TargetSettings()
    error = fit_target(series, channels, person, best)[1]
    for more in ((), ("mirror",), ("people",), ("mirror", "people"), ("hands",)):
        added = [name for name in more if name not in best.symmetries and channels.allows(name)]
        rival = TargetSettings((*best.symmetries, *added), best.retention if more else 1.0)
        if rival != best:
            _, rival_error = fit_target(series, channels, person, rival)
            if rival_error < _WORTHWHILE * error:
                best, error = rival, rival_error
    return best


def fit_target(
    series: Series, channels: Channels, person: str, settings: TargetSettings
) -> tuple[Target, float]:
    """The target, and its mean squared error on stretches of time predicted from the rest."""
    rng, views = np.random.default_rng(0), channels.views(settings.symmetries)
    count, own = len(series.times), channels.of(person)
    # Every view has the same rows and starts, so that settings are compared on equal terms.
    rows = np.resize(rng.permutation(count), min(2 * count, _EXAMPLES))
    late = np.maximum(rows - rng.integers(_LONGEST_AGE, size=len(rows)), series.first[rows])
    starts = np.where(rng.random(len(rows)) < _LATE_STARTS, late, series.first[rows])
    cues = cues_at(series, rows, starts)
    frames = np.concatenate([cues.start[:, None], cues.recent], axis=1)
    plain = views[0].turn(frames)[0]
    mixed = np.stack([view.turn(frames)[0] for view in views])
    mixed = mixed[np.arange(len(rows)) % len(views), np.arange(len(rows))]
    rest = np.median(plain[:, 1], axis=0)
    encoder = Encoder(channels, person, "mirror" in settings.symmetries, settings.retention, rest)

    def pairs(frames: Floats) -> tuple[Floats, Floats, Floats]:
        z, stance, onset = encoder.encode(Cues(frames[:, 0], frames[:, 1:], cues.ages))
        return z.astype(np.float32), frames[:, 1, own] - stance, onset[:, :1].astype(np.float32)

    (z, y, onset), (test_z, test_y, _) = pairs(mixed), pairs(plain)
    width = _WIDTH * float(np.sqrt(z.var(axis=0).sum())) or 1.0
    centres, folds = z[:_CENTRES], series.folds(_FOLDS)[rows]
    design, test = kernel(z, centres, width), kernel(test_z, centres, width)
    prior, design = design[:_CENTRES].astype(float), (design * onset).astype(float)
    errors, nearest = np.zeros(len(_RIDGES)), []
    for held in (folds == fold for fold in np.unique(folds)):
        known = ~held[:_CENTRES]
        x, tried = design[np.ix_(~held, known)], test[np.ix_(held, known)]
        nearest.append(tried.max(axis=1))
        for number, ridge in enumerate(_RIDGES):
            weights = ridge_weights(x, y[~held], ridge * prior[np.ix_(known, known)])
            errors[number] += np.sum((onset[held] * (tried @ weights) - test_y[held]) ** 2)
    weights = ridge_weights(design, y, _RIDGES[errors.argmin()] * prior)
    radius = np.percentile(-width * np.log(np.concatenate(nearest) + 1e-30), _FAMILIAR)
    target = Target(encoder, centres.astype(float), width, weights, float(radius) + 1e-6)
    return target, float(errors.min() / y.size)


def adapt_target(target: Target, design: Floats, offsets: Floats) -> Target:
    """Refit to (n, k) new offsets from the stance, with (n, m) kernel values times the onset.

    The change has a Gaussian process for its prior, and so fades away from the new inputs.
    """
    prior = _RIDGES[1] * kernel(target.centres, target.centres, target.width)
    # The centres stand in for the training data, each asking for no change.
    prior += prior @ prior
    change = ridge_weights(design, offsets - design @ target.weights, prior)
    return replace(target, weights=target.weights + change)
