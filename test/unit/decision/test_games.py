from dataclasses import replace

import numpy as np
import pytest
from toy_problems import Blobs, flat_mdp, random_tables, random_task

from behavior_pomdp.decision.behaviour import Behaviour
from behavior_pomdp.decision.em import fit
from behavior_pomdp.decision.episodes import episodes_from_trials
from behavior_pomdp.decision.iohmm import Posterior, estimate, infer
from behavior_pomdp.decision.simulation import Watcher, play, random_player
from behavior_pomdp.decision.splitting import grow
from behavior_pomdp.decision.task import robot_game
from behavior_pomdp.decision.values import action_values
from behavior_pomdp.experiments.allies import HEAD, SIGNS, true_behaviour
from behavior_pomdp.storage.tasks import load_task

ACTIONS = ("left", "right", "forward", "stop")


@pytest.fixture(scope="module")
def cards():
    return load_task("cards")


def random_games(truth, games, steps, seed=0):
    rng = np.random.default_rng(seed)
    return play(truth.task, truth.tables, random_player(truth.task, rng), games, steps, rng)


def toy_behaviour(rng):
    task = random_task(rng)
    tables = random_tables(task, 2, rng)
    return Behaviour(task, tables, tables.first, action_values(task, tables))


def test_sampled_games_give_back_their_tables_and_rewards():
    truth = toy_behaviour(np.random.default_rng(0))
    games = random_games(truth, 4000, 30)
    episodes = games.episodes
    counted = estimate(truth.task, episodes, Posterior.guessed(np.eye(2)[games.displays]))
    for ours, true in zip(counted.outcomes, truth.tables.outcomes, strict=True):
        assert ours.table == pytest.approx(true.table, abs=0.04)
    assert counted.following.table == pytest.approx(truth.tables.following.table, abs=0.04)
    expected = flat_mdp(truth.task, truth.tables)[1]
    expected = expected[episodes.before, games.displays, episodes.actions]
    assert games.rewards.mean() == pytest.approx(expected.mean(), abs=0.01)


def test_the_watcher_filters_as_forward_backward_does():
    rng = np.random.default_rng(1)
    truth = toy_behaviour(rng)
    seen = rng.normal(size=(6, 1, 2))
    steps = iter(seen)
    watcher = Watcher(truth, lambda _: next(steps))
    games = play(truth.task, truth.tables, watcher, 1, 6, rng)
    so_far = games.episodes.with_trials_of(np.arange(6) < 5)
    posterior = infer(truth.task, so_far, truth.tables, seen[:, 0])
    assert watcher.beliefs[0] == pytest.approx(posterior.weights[-1])


def test_recorded_steps_make_the_same_episode_as_the_game(cards):
    played = random_games(true_behaviour(cards, HEAD), 1, 30).episodes
    steps = zip(played.actions, played.contexts, strict=True)
    takes = [[(cards.actions[action], False, cards.context_text(c))] for action, c in steps]
    recorded = episodes_from_trials(cards, takes)
    assert np.array_equal(recorded.contexts, played.contexts)
    assert np.array_equal(recorded.previous_actions, played.previous_actions)
    assert np.array_equal(recorded.outcomes, played.outcomes[:-1])


def test_symmetry_ties_the_suits_and_helps_when_data_is_scarce(cards):
    truth = true_behaviour(cards, HEAD)
    games = random_games(truth, 1, 100)
    known = Posterior.guessed(np.eye(3)[games.displays])
    plain, tied = (
        estimate(task, games.episodes, known) for task in (replace(cards, symmetries=()), cards)
    )
    # Swap hearts and clubs along (action, bid, display, ally').
    ally, suits = tied.outcomes[0].table, [0, 3, 2, 1]
    assert ally[np.ix_([0, 3, 2, 1, 6, 5, 4], suits, range(3), suits)] == pytest.approx(ally)
    errors = [
        abs(t.outcomes[0].table - truth.tables.outcomes[0].table).sum() for t in (plain, tied)
    ]
    assert errors[1] < errors[0]


def test_em_still_rises_with_symmetry(cards):
    rng = np.random.default_rng(2)
    games = random_games(true_behaviour(cards, HEAD), 2, 40)
    weights = rng.dirichlet(np.ones(3), 80)
    displays = Blobs.fitted(2 * np.eye(3)[games.displays] + rng.normal(size=(80, 3)), weights)
    assert np.diff(fit(cards, games.episodes, displays, weights, 15, -1).curve).min() > -1e-9


def grown(task, episodes, points):
    weights = np.ones((len(points), 1))
    return grow(task, episodes, Blobs.fitted(points, weights), weights, np.random.default_rng(0))


def grown_robot(looks, meanings):
    task = robot_game(ACTIONS)
    trials = [[(a, a == ACTIONS[meant], None) for a in ACTIONS] for meant in meanings]
    points = 10 * np.eye(4)[looks] + np.random.default_rng(3).normal(size=(len(looks), 4))
    return grown(task, episodes_from_trials(task, trials), points)


def test_one_display_splits_into_the_four_that_matter():
    gestures = np.arange(48) % 4
    learned = grown_robot(gestures, gestures)
    assert [entry.change for entry in learned.behaviour.history] == ["start"] + ["split"] * 3
    assert all(entry.gain > 0.1 for entry in learned.behaviour.history[1:])
    assert (learned.behaviour.best_actions()[learned.weights.argmax(axis=1)] == gestures).all()


def test_unlike_gestures_of_one_meaning_are_not_split():
    assert len(grown_robot(np.arange(48) % 4, [0] * 48).behaviour.history) == 1


def test_splitting_finds_the_signs_in_the_card_game(cards):
    task = replace(cards, symmetries=(), horizon=5)
    games = random_games(true_behaviour(task, SIGNS), 20, 100)
    points = 10 * np.eye(3)[games.displays] + np.random.default_rng(4).normal(size=(2000, 3))
    learned = grown(task, games.episodes, points)
    assert learned.behaviour.display_count == 3
    assert len(set(zip(games.displays, learned.weights.argmax(axis=1), strict=True))) == 3
