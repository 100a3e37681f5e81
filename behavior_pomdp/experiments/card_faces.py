"""Section 5.3.2: a few card games with an ally who nods and shakes, with and without symmetry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from behavior_pomdp import training
from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.decision.factors import draw
from behavior_pomdp.decision.simulation import Games, Watcher, play
from behavior_pomdp.decision.values import optimal_actions
from behavior_pomdp.experiments.allies import HEAD, true_behaviour
from behavior_pomdp.experiments.footage import face_footage, log_likelihoods
from behavior_pomdp.experiments.results import Result, Run, Source, share_of
from behavior_pomdp.sim.faces import GeneratedFace
from behavior_pomdp.storage.bags.takes import Trial
from behavior_pomdp.storage.tasks import load_task
from behavior_pomdp.training.extraction import Footage

_FIRST_DISPLAYS = 4
_TAUGHT_STEPS = 40
_TEST_STEPS = 20
_PAIRS = 10
_SOURCE = Source("nods and shakes")


@dataclass(frozen=True)
class _Outcome:
    found: bool
    """There is one display for each gesture, and no other."""
    taught_hits: list[bool]
    test_hits: list[bool]
    reward: float
    """As a share of the true model's."""


def run_card_faces(run: Run) -> list[Result]:
    """Learn from a bidder who plays well, then predict that bidder's actions, and then play."""
    cases = [([run.seed, pair],) for pair in range(1 if run.quick else _PAIRS)]
    plain, symmetric = zip(*run.each("pairs of players", _played, cases), strict=True)
    return [
        *_summary("no symmetry", plain, (14, 20), (5, 7), (1, 1)),
        *_summary("symmetry", symmetric, (19, 20), (6, 7), None),
    ]


def _played(seed: list[int]) -> list[_Outcome]:
    rng = np.random.default_rng(seed)
    task = load_task("cards")
    truth = true_behaviour(task, HEAD)
    optimal = optimal_actions(truth.situation_values)[truth.situations]

    def bidder(contexts: Integers, displays: Integers) -> Integers:
        return draw(optimal[contexts, displays].astype(float), rng)

    game = play(task, truth.tables, bidder, 1, _TAUGHT_STEPS + _TEST_STEPS, rng)
    footage = _filmed(truth, game, GeneratedFace(int(rng.integers(2**31))))
    outcomes = []
    for variant in (replace(task, symmetries=()), task):
        options = training.Options(variant, displays=_FIRST_DISPLAYS, seed=seed[0])
        model = training.fit(footage.chosen(range(_TAUGHT_STEPS)), options, examples=False)
        seen = log_likelihoods(model, footage.recordings)
        contexts, chosen = game.episodes.contexts, seen.argmax(axis=1)
        predicted = model.behaviour.q_values[contexts, chosen].argmax(axis=1)
        hits = optimal[contexts, game.displays, predicted].tolist()
        taught = game.displays[:_TAUGHT_STEPS]
        meant = {np.bincount(chosen[:_TAUGHT_STEPS][taught == d]).argmax() for d in set(taught)}
        found = len(meant) == model.display_count == len(HEAD)
        held_out = game.displays[_TAUGHT_STEPS:], seen[_TAUGHT_STEPS:]
        reward = _reward(truth, model.behaviour, *held_out, seed)
        outcomes.append(_Outcome(found, hits[:_TAUGHT_STEPS], hits[_TAUGHT_STEPS:], reward))
    return outcomes


def _filmed(truth: Behaviour, game: Games, face: GeneratedFace) -> Footage:
    """Each step as a take, with its context and the bidder's action."""
    task, episodes = truth.task, game.episodes
    footage = face_footage(face, [HEAD[display] for display in game.displays])
    steps = zip(footage.recordings, episodes.actions, episodes.contexts, strict=True)
    recordings = (
        replace(recording, trials=(Trial(task.actions[action], False, task.context_text(context)),))
        for recording, action, context in steps
    )
    return replace(footage, recordings=tuple(recordings))


def _reward(
    truth: Behaviour, behaviour: Behaviour, shown: Integers, seen: Floats, seed: list[int]
) -> float:
    """Play on, with each of the ally's gestures shown by one of its held-out takes."""
    video_rng = np.random.default_rng([*seed, 1])

    def filmed(displays: Integers) -> Floats:
        return seen[draw((displays[:, None] == shown) + 1e-9, video_rng)]

    def known(displays: Integers) -> Floats:
        return 50.0 * np.eye(len(HEAD))[displays]

    ours, best = (
        play(truth.task, truth.tables, watcher, 100, 100, np.random.default_rng([*seed, 2]))
        for watcher in (Watcher(behaviour, filmed), Watcher(truth, known))
    )
    return float(ours.rewards.mean() / best.rewards.mean())


def _summary(
    name: str,
    outcomes: Sequence[_Outcome],
    taught: tuple[int, int],
    test: tuple[int, int],
    found: tuple[int, int] | None,
) -> list[Result]:
    reward = float(np.mean([outcome.reward for outcome in outcomes]))
    finds = [outcome.found for outcome in outcomes]
    taught_hits = [hit for outcome in outcomes for hit in outcome.taught_hits]
    test_hits = [hit for outcome in outcomes for hit in outcome.test_hits]
    return [
        share_of(f"{name}: finds just nod, shake and nothing", finds, _SOURCE, found),
        share_of(f"{name}: training actions predicted", taught_hits, _SOURCE, taught),
        share_of(f"{name}: test actions predicted", test_hits, _SOURCE, test),
        Result(f"{name}: reward, of the true model's", reward, f"{reward:.0%}", _SOURCE),
    ]
