"""Fitting the target pose by kernel ridge regression, with its settings cross-validated."""

from dataclasses import replace

import numpy as np

from behavior_pomdp.arl.channels import Channels
from behavior_pomdp.arl.series import Series
from behavior_pomdp.arl.target import LAGS, Cues, Encoder, Target, kernel
from behavior_pomdp.arrays import Floats, Integers

_EXAMPLES, _CENTRES, _FOLDS = 8000, 500, 4
_RIDGES = (0.3, 1.0, 3.0, 10.0)
_WIDTH = 1.0
"""Of the kernel, in RMS distances of the inputs from their mean."""
_LATE_STARTS, _LONGEST_AGE = 0.3, 150
"""The share of examples that start in the middle of a take, and up to how many steps before."""
_IDLE = 0.2
"""The share of examples in which a take's first frame, if calm, just lasts. Clips that are cut to
one action each would otherwise teach the avatar to act by the clock."""
_CALM = 25
"""The percentile of the movement over the next steps, under which a frame is calm."""
_RETENTION = 0.98
_WORTHWHILE = 0.99
_FAMILIAR = 95
"""The percentile of held-out distances that is still familiar. A tracker's slips lie beyond."""


def choose_symmetries(series: Series, channels: Channels, person: str) -> tuple[str, ...]:
    """Those whose copies lower the cross-validated error."""
    best: tuple[str, ...] = ()
    errors = {best: fit_target(series, channels, person, best)[1]}
    # People who always keep their sides can change places only in a mirror.
    for more in (("mirror",), ("people",), ("mirror", "people"), ("hands",)):
        rival = tuple(filter(channels.allows, dict.fromkeys(best + more)))
        if rival not in errors:
            errors[rival] = fit_target(series, channels, person, rival)[1]
            best = rival if errors[rival] < _WORTHWHILE * errors[best] else best
    return best


def fit_target(
    series: Series, channels: Channels, person: str, symmetries: tuple[str, ...]
) -> tuple[Target, float]:
    """The target, and its mean squared error on stretches of time predicted from the rest."""
    views, own = channels.views(symmetries), channels.of(person)
    rows, cues = _draw_moments(series)
    frames = np.concatenate([cues.start[:, None], cues.recent], axis=1)
    plain = views[0].turn(frames)[0]
    for number, view in enumerate(views):
        frames[number :: len(views)] = view.turn(frames[number :: len(views)])[0]
    rest = np.median(plain[:, 1], axis=0)
    bounds = np.array([frames.min(axis=(0, 1)), frames.max(axis=(0, 1))])
    encoder = Encoder(channels, person, "mirror" in symmetries, _RETENTION, rest, bounds)

    def pairs(frames: Floats) -> tuple[Floats, Floats, Floats]:
        z, stance, onset = encoder.encode(Cues(frames[:, 0], frames[:, 1:], cues.ages))
        return z.astype(np.float32), frames[:, 1, own] - stance, onset[:, :1].astype(np.float32)

    (z, y, onset), (test_z, test_y, _) = pairs(frames), pairs(plain)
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
            weights = _ridge_weights(x, y[~held], ridge * prior[np.ix_(known, known)])
            errors[number] += np.sum((onset[held] * (tried @ weights) - test_y[held]) ** 2)
    weights = _ridge_weights(design, y, _RIDGES[errors.argmin()] * prior)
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
    change = _ridge_weights(design, offsets - design @ target.weights, prior)
    return replace(target, weights=target.weights + change)


def _draw_moments(series: Series) -> tuple[Integers, Cues]:
    """Rows, and what an avatar knows there. They are the same for any symmetries compared."""
    rng, count = np.random.default_rng(0), len(series.times)
    rows = np.resize(rng.permutation(count), min(2 * count, _EXAMPLES))
    firsts = series.first[rows]
    late = np.maximum(rows - rng.integers(_LONGEST_AGE, size=len(rows)), firsts)
    starts = np.where(rng.random(len(rows)) < _LATE_STARTS, late, firsts)
    travel = np.linalg.norm(series.read(np.arange(count), LAGS[2:3])[:, 0] - series.values, axis=1)
    idle = (travel[firsts] < np.percentile(travel, _CALM)) & (rng.random(len(rows)) < _IDLE)
    rows[idle] = starts[idle] = firsts[idle]
    ages = series.times[rows] - series.times[starts]
    recent = series.read(rows, -np.minimum(LAGS, ages[:, None]))
    ages[idle] = rng.uniform(_LONGEST_AGE / 5, _LONGEST_AGE, idle.sum())
    return rows, Cues(series.values[starts], recent, ages)


def _ridge_weights(design: Floats, y: Floats, prior: Floats) -> Floats:
    """(m, k) W that minimises |design W − y|² + tr Wᵀ prior W."""
    return np.linalg.solve(design.T @ design + prior + 1e-4 * np.eye(len(prior)), design.T @ y)
