"""Predicting a recording from its own past, any number of rows ahead."""

import numpy as np
from scipy.interpolate import CubicSpline

from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.series import Recording, Series
from behavior_pomdp.arrays import Floats

_FARTHEST = 120
"""Steps. A time beyond, as after a gap, gets the forecast for this one."""

_CHUNK = 512


def forecast(model: ReactionModel, recording: Recording, horizon: int) -> Floats:
    """(n, c) values, of which row i uses no values but those of rows 0 to i − horizon.

    The first `horizon` rows have no past to go on, and hold the resting pose.
    """
    times, values = recording
    series = Series.of([(times, model.channels.standardise(values))], model.interval)
    result = np.tile(model.rest, (len(times), 1))
    offsets = -np.arange(max(each.memory.length for each in model.forecasters), dtype=float)
    for start in range(0, len(times) - horizon, _CHUNK):
        rows = np.arange(start, min(start + _CHUNK, len(times) - horizon))
        leads = np.minimum((times[rows + horizon] - times[rows]) / model.interval, _FARTHEST)
        result[rows + horizon] = _ahead(model, series.read(rows, offsets), series.ages(rows), leads)
    return model.channels.restore(result)


def _ahead(
    model: ReactionModel, windows: Floats, ages: Floats, leads: Floats, fed_back: bool = False
) -> Floats:
    """A spline joins the forecasters' answers. Past the last, they are fed back as memory."""
    knots = [0, *(each.lead for each in model.forecasters)]
    weights = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    path = np.repeat(windows[None, :, 0], len(knots), axis=0)
    for place, each in zip(path[1:], model.forecasters, strict=True):
        views = model.channels.views(each.symmetries)
        place += each.expected_change(windows, ages, views)
    if fed_back:
        # Momentum that feeds on itself can grow without end, so no new ground is broken.
        least, most = model.bounds
        path = path.clip(np.minimum(least, path[0]), np.maximum(most, path[0]))
    result = np.einsum("nk,knc->nc", weights(leads), path)
    far = leads > knots[-1] + 0.5
    if far.any():
        steps = np.einsum("tk,knc->ntc", weights(np.arange(knots[-1], 0, -1)), path)
        later = np.concatenate([steps, windows], axis=1)[far, : windows.shape[1]]
        result[far] = _ahead(
            model, later, ages[far] + knots[-1], leads[far] - knots[-1], fed_back=True
        )
    return result
