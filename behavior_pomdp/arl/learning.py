"""From recordings of two people to a model of how they react to each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed

from behavior_pomdp.arl.cem import Fit
from behavior_pomdp.arl.channels import PEOPLE, Channels
from behavior_pomdp.arl.closed_loop import choose_pull
from behavior_pomdp.arl.committee import Sizes, fit_predictor
from behavior_pomdp.arl.examples import Examples, Question, collect
from behavior_pomdp.arl.feedback import fit_movement, labellings
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.predictor import Predictor
from behavior_pomdp.arl.selection import FEWEST_MEMBERS, Effort, choose_memory, choose_sizes
from behavior_pomdp.arl.series import Recording, Series, usual_interval
from behavior_pomdp.arl.slips import without_leaps, without_spikes
from behavior_pomdp.arl.target import Target
from behavior_pomdp.arl.target_fitting import choose_symmetries, fit_target
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import TrainingError
from behavior_pomdp.limits import TRACK_CHANNELS, check_limit

LEADS = (1, 3, 8)
"""Steps ahead that have a forecaster of their own."""

_FEWEST_PAIRS = 40
_TRIAL_FOLDS = 4
"""One of these is kept from a trial avatar, which then plays it to choose the pull."""
_PLAYER_DECAY = 0.85
_PLAYER_SIZES = Sizes(shared_ridge=1.0, expert_ridge=0.03)


@dataclass(frozen=True)
class Choices:
    """What was chosen for one predictor, and how its members' CEM ended."""

    name: str
    question: Question
    sizes: Sizes
    fits: Sequence[Fit]
    pull: float | None
    """Of a player's target."""


def learn(
    names: tuple[str, ...],
    recordings: Sequence[Recording],
    on_trained: Callable[[Choices], None] = lambda _: None,
    forecasts: bool = True,
) -> ReactionModel:
    """Train on recordings whose columns are `names`. Without `forecasts`, it can only interact."""
    check_limit(len(names), TRACK_CHANNELS, "the recording", "channels")
    series, channels = prepare(names, recordings)
    trainer = _Trainer(channels, Effort.for_series(series), on_trained)
    steady = without_leaps(series)
    # Neither half keeps two cores busy alone: each has stretches that cannot be divided.
    forecasters, (players, targets) = Parallel(-1, prefer="threads")(
        [
            delayed(trainer.forecasters)(series, LEADS if forecasts else ()),
            delayed(trainer.players)(steady),
        ]
    )
    movements = {
        person: fit_movement(steady, channels, person)
        for person in players
        if labellings(channels, person) is not None
    }
    rest, bounds = _resting_pose(steady), _bounds(steady)
    return ReactionModel(
        channels, series.interval, forecasters, players, movements, rest, bounds, targets
    )


@dataclass(frozen=True)
class _Trainer:
    """What the training of all predictors shares."""

    channels: Channels
    effort: Effort
    on_trained: Callable[[Choices], None]

    def forecasters(self, series: Series, leads: Sequence[int]) -> tuple[Predictor, ...]:
        leads = [lead for lead in leads if len(series.rows_with_future(lead)) >= _FEWEST_PAIRS]
        if not leads:
            return ()
        question = Question(leads[-1], np.arange(len(self.channels.names)))
        question, examples = choose_memory(series, self.channels, question, self.effort)
        sizes, trained = Sizes(), []
        for lead in reversed(leads):
            if lead != question.lead:
                question = replace(question, lead=lead)
                examples = collect(series, self.channels, question, self.effort.examples)
            if lead in (leads[0], leads[-1]):
                sizes = choose_sizes(examples, question, sizes, self.effort)
            members = max(self.effort.members // (1 if lead == leads[-1] else 2), FEWEST_MEMBERS)
            trained.append(self._fit(f"forecast {lead}", examples, question, sizes, members))
        return tuple(reversed(trained))

    def players(self, series: Series) -> tuple[dict[str, Predictor], dict[str, Target]]:
        players: dict[str, Predictor] = {}
        targets: dict[str, Target] = {}
        for person in reversed(PEOPLE) if all(len(self.channels.of(p)) for p in PEOPLE) else ():
            question = Question(1, self.channels.of(person), _PLAYER_DECAY, fed_back=True)
            examples = collect(series, self.channels, question, self.effort.examples)
            if not players:  # The avatar is usually b, and a is alike enough to share the choice.
                effort = replace(self.effort, members=FEWEST_MEMBERS, folds=1)
                sizes = choose_sizes(examples, question, _PLAYER_SIZES, effort)
                symmetries = choose_symmetries(series, self.channels, person)
            unseen = series.folds(_TRIAL_FOLDS) == _TRIAL_FOLDS - 1
            seen, brief = examples.only(~unseen[examples.rows]), replace(sizes, iterations=1)
            pull = choose_pull(
                fit_predictor(seen, question, brief, FEWEST_MEMBERS)[0],
                fit_target(series.only(~unseen), self.channels, person, symmetries)[0],
                series.only(unseen),
                _bounds(series),
            )
            target, _ = fit_target(series, self.channels, person, symmetries)
            targets[person] = replace(target, pull=pull)
            name = f"play {person}"
            players[person] = self._fit(name, examples, question, sizes, FEWEST_MEMBERS, pull)
        return players, targets

    def _fit(
        self,
        name: str,
        examples: Examples,
        question: Question,
        sizes: Sizes,
        members: int,
        pull: float | None = None,
    ) -> Predictor:
        most = max(sizes.member_examples, self.effort.examples // 2)
        sizes = replace(sizes, member_examples=most)
        predictor, fits = fit_predictor(examples, question, sizes, members)
        self.on_trained(Choices(name, question, sizes, fits, pull))
        return predictor


def prepare(names: tuple[str, ...], recordings: Sequence[Recording]) -> tuple[Series, Channels]:
    """The recordings as takes in standard units, or a TrainingError if they are too short."""
    pairs = sum(len(times) - 1 for times, _ in recordings)
    if pairs >= _FEWEST_PAIRS:
        recordings = without_spikes(recordings)
        channels = Channels.measure(names, np.concatenate([values for _, values in recordings]))
        standard = [(times, channels.standardise(values)) for times, values in recordings]
        series = Series.of(standard, usual_interval(recordings))
        pairs = len(series.rows_with_future(1))
    if pairs < _FEWEST_PAIRS:
        raise TrainingError(
            f"there are {pairs} steps to learn from, and learning needs {_FEWEST_PAIRS}: "
            "record a minute or more"
        )
    return series, channels


def _bounds(series: Series) -> Floats:
    return np.array([series.values.min(axis=0), series.values.max(axis=0)])


def _resting_pose(series: Series) -> Floats:
    """The mean of the most crowded tenth of the frames."""
    frames = series.values[:: -(-len(series.values) // 1000)]
    squares = (frames**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * frames @ frames.T
    crowd = len(frames) // 10 + 1
    middle = np.sort(distances, axis=1)[:, crowd].argmin()
    return frames[np.argsort(distances[middle])[:crowd]].mean(axis=0)
