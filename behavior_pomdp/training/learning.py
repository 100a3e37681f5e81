"""Learning a gesture model from recordings: start with too many displays, fit, and merge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from behavior_pomdp import limits
from behavior_pomdp.arrays import Floats, Integers, Picture
from behavior_pomdp.decision import structure
from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.decision.episodes import Episodes, episodes_from_trials
from behavior_pomdp.decision.policy import NO_COMMAND, commands
from behavior_pomdp.decision.splitting import grow
from behavior_pomdp.decision.task import FEEDBACK, Task, robot_game
from behavior_pomdp.displays.grouping import group_takes
from behavior_pomdp.displays.mixture import Mixture
from behavior_pomdp.displays.seeding import FLOW_TRUST, POSE_TRUST
from behavior_pomdp.displays.ticks import Pace, Ticks, ticks_of
from behavior_pomdp.errors import InputError, TrainingError
from behavior_pomdp.model import GestureModel, TakeNote
from behavior_pomdp.storage.bags.takes import read_takes, right_trial
from behavior_pomdp.training.displays import Examples
from behavior_pomdp.training.extraction import (
    EXAMPLE_SHAPE,
    Footage,
    Progress,
    Recording,
    example_frames,
    extract,
    no_progress,
)
from behavior_pomdp.vision.settings import VisionSettings

_LEAST_TICKS = 2
"""Ticks of movement, or with a hand lifted, that a gesture needs."""
_TAKE_TICKS = 1.0
"""Ticks that a take's looks count for beside its feedback. Only takes left out may overrule that:
a display that has learned from a take says little about it."""


@dataclass(frozen=True)
class Options:
    """How to learn. The defaults serve the robot game."""

    task: Task | None = None
    """By default, the robot game over the actions that were tried."""
    displays: int | None = None
    """How many to start from; by default twice the actions, and at least 6."""
    split: bool = False
    """Grow displays while that raises held-out value, by default from one, and then merge."""
    seed: int = 0
    merging: structure.Settings = field(
        default_factory=lambda: structure.Settings(iterations=10, tolerance=0.1)
    )
    flow_trust: float = FLOW_TRUST
    pose_trust: float = POSE_TRUST
    """Exponents on the two chains' likelihoods; 0 leaves a chain out."""

    def __post_init__(self) -> None:
        if self.displays is not None and not 1 <= self.displays <= limits.DISPLAYS:
            raise InputError(f"displays must be from 1 to {limits.DISPLAYS}, not {self.displays}")
        if self.seed < 0:
            raise InputError(f"the seed must not be negative, as {self.seed} is")


@dataclass(frozen=True)
class Start:
    """The learning problem, with its displays initialised from the bottom up."""

    recordings: tuple[Recording, ...]
    """Those that can be learned from."""
    examples: Examples
    task: Task
    episodes: Episodes
    displays: Mixture
    weights: Floats
    """(recordings, displays)."""


def train(
    bags: Sequence[Path],
    options: Options | None = None,
    vision: VisionSettings | None = None,
    *,
    topic: str | None = None,
    partial: bool = False,
    progress: Progress = no_progress,
) -> GestureModel:
    """Learn from the takes of all the bags."""
    return fit(read_footage(bags, vision, topic, partial, progress), options, True, progress)


def read_footage(
    bags: Sequence[Path],
    vision: VisionSettings | None = None,
    topic: str | None = None,
    partial: bool = False,
    progress: Progress = no_progress,
) -> Footage:
    """The features of the bags' takes."""
    takes = [take for bag in bags for take in read_takes(Path(bag), topic, partial)]
    if not 0 < len(takes) <= limits.TAKES:
        raise InputError(f"training needs from 1 to {limits.TAKES:,} takes, not {len(takes):,}")
    return extract(takes, vision, progress)


def fit(
    footage: Footage,
    options: Options | None = None,
    examples: bool = True,
    progress: Progress = no_progress,
) -> GestureModel:
    """Joint EM and value-directed merging. Without `examples`, no picture is read."""
    options = options or Options()
    start = prepare(footage, options)
    *_, learned = progress(_stages(start, options), "learning", 2)
    return finish(footage, start, learned, examples)


def _stages(start: Start, options: Options) -> Iterator[structure.Learned[Mixture]]:
    problem = start.task, start.episodes, start.displays, start.weights
    if options.split:
        yield grow(*problem, np.random.default_rng(options.seed), options.merging)
        return
    fitted = structure.refit(*problem, options.merging)
    yield fitted
    yield structure.simplify(start.episodes, fitted, options.merging)


def prepare(footage: Footage, options: Options) -> Start:
    """Turn features into ticks and trials into episodes, and make the first displays."""
    gestures = [r.features for r in footage.recordings if _said(r) != NO_COMMAND]
    if not gestures:
        raise TrainingError(f"every take is one of `{NO_COMMAND}`: record some gestures too")
    if not any(features.interval for take in gestures for features in take):
        raise TrainingError("every take is too short to show movement: record 1 s or more of each")
    pace = Pace.of(gestures)
    recordings, takes = _usable(footage.recordings, pace)
    actions = sorted({trial.action for recording in recordings for trial in recording.trials})
    task = options.task or robot_game(actions)
    trials = [[(t.action, t.right, t.context) for t in r.trials] for r in recordings]
    episodes_from_trials(task, trials)  # Trials that do not fit the task are refused at once.

    said, trust = [*map(_said, recordings)], (options.flow_trust, options.pose_trust)
    examples = Examples(takes, said, footage.vision, pace, trust, options.seed)
    supported = max(len(takes) // 2, len(set(said) - {None}), min(6, len(takes)))
    usual = 1 if options.split else min(max(6, 2 * len(task.actions)), supported)
    # A take that is surely misfiled joins its like, or two would found a display of their own.
    believed = [
        own if meant == told else [(a, a == meant, own[0][2]) for a in actions]
        for own, told, meant in zip(trials, said, examples.believed, strict=True)
    ]
    episodes = episodes_from_trials(task, believed)
    groups = group_takes(examples.signatures, _feedback(task, episodes), options.displays or usual)
    temper = _TAKE_TICKS * len(takes) / len(examples.takes.ticks) if any(said) else 1.0
    displays = Mixture.seeded(examples.takes, examples.priors, groups, options.seed, temper)
    return Start(recordings, examples, task, episodes, displays, np.eye(groups.max() + 1)[groups])


def finish(
    footage: Footage, start: Start, learned: structure.Learned[Mixture], examples: bool = True
) -> GestureModel:
    """The model of a finished run of learning."""
    mixture, chosen = learned.displays, learned.weights.argmax(axis=1)
    notes = (
        _note(recording, int(display), learned.behaviour, int(context))
        for recording, display, context in zip(
            start.recordings, chosen, start.episodes.contexts, strict=True
        )
    )
    _check_taught(start, learned.behaviour, chosen)
    members = mixture.members(learned.weights)
    repertoire = start.examples.repertoire([v.display for v in mixture.variants], members)
    frames: Picture = np.zeros((len(members), 0, *EXAMPLE_SHAPE[1:]), np.uint8)
    if examples and all(recording.take for recording in start.recordings):
        pairs = zip(members, mixture.columns, strict=True)
        frames = np.stack([_example(footage, start, own[fit[own].argmax()]) for own, fit in pairs])
    return GestureModel(
        footage.vision, footage.mirrored, repertoire, learned.behaviour, tuple(notes), frames
    )


def _check_taught(start: Start, behaviour: Behaviour, displays: Integers) -> None:
    """Refuse a model in which an action that was taught can no longer be asked for."""
    said, contexts = [*map(_said, start.recordings)], start.episodes.contexts
    by_context = {context: commands(behaviour, context) for context in set(contexts.tolist())}
    names = (*behaviour.task.actions, NO_COMMAND)  # UNDECIDED is the last.
    asked = [names[by_context[c][d]] for c, d in zip(contexts.tolist(), displays, strict=True)]
    if lost := sorted(map(str, set(said) - set(asked) - {None, NO_COMMAND})):
        action = lost[0]
        taken_for = [a for a, s in zip(asked, said, strict=True) if s == action]
        other = max(taken_for, key=taken_for.count)
        raise TrainingError(
            f"the takes of {action} cannot be told from {other}: record three or more takes of a "
            f"gesture for {action} that is unlike the others, or give more --displays"
        )


def _said(recording: Recording) -> str | None:
    trial = right_trial(recording.trials)
    return trial.action if trial else None


def _usable(
    recordings: Sequence[Recording], pace: Pace
) -> tuple[tuple[Recording, ...], list[Ticks]]:
    """Those that are a tick long or more, with their ticks. Every action must show something."""
    usable = [(r, ticks) for r in recordings if (ticks := ticks_of(r.features, pace))]
    active = {_said(r) for r, ticks in usable if (ticks.activity > 0.5).sum() >= _LEAST_TICKS}
    if missing := sorted(map(str, {*map(_said, recordings)} - active - {None, NO_COMMAND})):
        raise TrainingError(
            f"nothing moves in any take of {', '.join(missing)}: record 1 s or more of the "
            "gesture, in good light, with the hand in view"
        )
    if not active:
        raise TrainingError("nothing moves in any take: record gestures with the hand in view")
    return tuple(recording for recording, _ in usable), [ticks for _, ticks in usable]


def _feedback(task: Task, episodes: Episodes) -> Floats:
    """(takes, questions) 1, 0 or NaN: whether each action is right in each situation that arose."""
    takes = len(episodes.contexts)
    if FEEDBACK not in task.names:
        return np.zeros((takes, 0))
    situations = task.projection(task.remembered)[episodes.before]
    _, situations = np.unique(situations, return_inverse=True)
    right = task.columns(episodes.outcomes)[FEEDBACK] == task.labels(FEEDBACK).index("right")
    table = np.full((takes, situations.max() + 1, len(task.actions)), np.nan)
    table[episodes.trial_takes[right], situations[right]] = 0
    table[episodes.trial_takes, situations, episodes.actions] = right
    return table.reshape(takes, -1)


def _note(recording: Recording, display: int, behaviour: Behaviour, context: int) -> TakeNote:
    task, take = behaviour.task, recording.take
    best = task.actions[
        behaviour.expected_values(np.eye(behaviour.display_count), context)[display].argmax()
    ]
    suspect = FEEDBACK in task.names and any(
        trial.right != (trial.action == best) for trial in recording.trials
    )
    name, bag = (take.name, take.bag.name) if take else ("", "")
    return TakeNote(name, bag, display, _said(recording), suspect)


def _example(footage: Footage, start: Start, index: int) -> Picture:
    take, times = start.recordings[index].take, start.displays.takes[index].time
    assert take is not None
    return example_frames(take, times[0], times[-1], take.mirrored != footage.mirrored)
