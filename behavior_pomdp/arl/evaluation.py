"""A model's errors on recordings that it has not seen, beside those of simple rivals."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arl.channels import Channels, partner_of
from behavior_pomdp.arl.forecast import forecast
from behavior_pomdp.arl.mixture import with_one
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.reactor import Reactor
from behavior_pomdp.arl.series import Pacer, Recording, Series
from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.errors import TrainingError

_TRAINING_SHARE = 0.7
_RIDGE_WINDOWS = (2, 4, 8, 15, 30)
_RIDGE_STRENGTHS = np.logspace(-3, 3, 7)
_RIDGE_BLOCKS = 4


@dataclass(frozen=True)
class Split:
    """Recordings to learn from, and to test on."""

    training: Sequence[Recording]
    test: Sequence[Recording]
    start: int = 0
    """Rows of a test recording before this one are memory only, and are not scored."""

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "Split":
        """Learn from the first 70% of the recordings or, if there is only one, of its rows."""
        if len(recordings) > 1:
            cut = min(round(_TRAINING_SHARE * len(recordings)), len(recordings) - 1)
            return cls(recordings[:cut], recordings[cut:])
        times, values = recordings[0]
        cut = int(_TRAINING_SHARE * len(times))
        return cls([(times[:cut], values[:cut])], recordings, cut)


def forecast_errors(model: ReactionModel, split: Split, horizon: int) -> dict[str, float]:
    """RMS errors `horizon` rows ahead, in the recordings' units."""
    training, test = (Series.of(part, model.interval) for part in (split.training, split.test))
    known, rows = _origins(training, horizon), _origins(test, horizon)
    places = np.concatenate([np.arange(len(times)) for times, _ in split.test])
    rows = rows[places[rows] + horizon >= split.start]
    if len(known) < 2 * _RIDGE_BLOCKS or not len(rows):
        raise TrainingError(f"too few takes are longer than {horizon} rows: lower the horizon")
    now, truth = test.values[rows], test.values[rows + horizon]
    speed = now - test.read(rows, np.array([-1.0]))[:, 0]
    guesses = {
        "arl": np.concatenate([forecast(model, each, horizon) for each in split.test])[
            rows + horizon
        ],
        "hold": now,
        "velocity": now + speed * (test.times[rows + horizon] - test.times[rows])[:, None],
        "ridge": now + _tuned_ridge(training, known, test, rows, horizon),
    }
    return {name: _rms(guess - truth) for name, guess in guesses.items()}


def avatar_errors(model: ReactionModel, split: Split, plays: str = "b") -> dict[str, float]:
    """RMS errors in playing one person, who is seen in a test's first row and never again."""
    tests = [(times[split.start :], values[split.start :]) for times, values in split.test]
    return playing_errors(model.channels, plays, [perform(model, each, plays) for each in tests])


def perform(model: ReactionModel, recording: Recording, plays: str) -> tuple[Floats, Floats]:
    """The (n, c) recording at the model's rate, and the avatar's (n, k) part in it."""
    reactor, pacer = Reactor(model, plays), Pacer(model.interval)
    own, other = model.channels.of(plays), model.channels.of(reactor.partner)
    frames = [frame for row in zip(*recording, strict=True) for _, frame in pacer.add(*row)]
    played = [
        reactor.step(frame[other], None if step else frame[own]).avatar
        for step, frame in enumerate(frames)
    ]
    return np.array(frames), np.array(played)


def playing_errors(
    channels: Channels, plays: str, performances: Sequence[tuple[Floats, Floats]]
) -> dict[str, float]:
    """RMS errors of results of `perform`, of standing still, and of copying the partner."""
    own, other = channels.of(plays), channels.of(partner_of(plays))
    truth, played = map(np.concatenate, zip(*performances, strict=True))
    start = np.concatenate([np.broadcast_to(each[0], each.shape) for each, _ in performances])
    guesses = {"arl": played, "still": start[:, own]}
    if channels.parts("a") == channels.parts("b"):
        guesses["copy"] = start[:, own] + (truth - start)[:, other]
    return {name: _rms(guess - truth[:, own]) for name, guess in guesses.items()}


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _origins(series: Series, horizon: int) -> Integers:
    return np.flatnonzero(series.last - np.arange(len(series.last)) >= horizon)


def _tuned_ridge(
    training: Series, known: Integers, test: Series, rows: Integers, horizon: int
) -> Floats:
    """The change by ridge regression, with window and strength chosen by cross-validation."""
    centre, scale = training.values.mean(axis=0), np.sqrt(training.values.var(axis=0).mean()) or 1.0

    def inputs(series: Series, origins: Integers, length: int) -> Floats:
        windows = series.read(origins, -np.arange(length, dtype=float))
        windows[:, 1:] -= windows[:, :1]
        windows[:, 0] -= centre
        return with_one(windows.reshape(len(origins), -1) / scale)

    known = known[:: -(-len(known) // 10000)]
    y = training.values[known + horizon] - training.values[known]
    best = np.inf
    for length in (each for each in _RIDGE_WINDOWS if each * len(centre) <= 1000):
        x = inputs(training, known, length)
        blocks = np.array_split(np.arange(len(x)), _RIDGE_BLOCKS)
        parts = [(x[block].T @ x[block], x[block].T @ y[block]) for block in blocks]
        xx, xy = map(sum, zip(*parts, strict=True))
        errors = dict.fromkeys(_RIDGE_STRENGTHS, 0.0)
        for strength, (block, part) in itertools.product(errors, zip(blocks, parts, strict=True)):
            slopes = np.linalg.solve(xx - part[0] + strength * np.eye(x.shape[1]), xy - part[1])
            errors[strength] += np.sum((x[block] @ slopes - y[block]) ** 2)
        strength = min(errors, key=errors.__getitem__)
        if errors[strength] < best:
            best, slopes = errors[strength], np.linalg.solve(xx + strength * np.eye(x.shape[1]), xy)
            change = inputs(test, rows, length) @ slopes
    return change
