import itertools

import numpy as np
import pytest
from toy_problems import Blobs, case, entry, flat_mdp, random_tables, random_task

from behavior_pomdp.decision.em import Monitor, Outcome, fit
from behavior_pomdp.decision.episodes import START, Episodes, episodes_from_trials, played_episodes
from behavior_pomdp.decision.iohmm import infer
from behavior_pomdp.decision.task import robot_game
from behavior_pomdp.decision.values import action_values

PARENTS = [(), ("b",), ("action",), ("display",), ("display", "b", "action")]


def random_games(rng, games, steps):
    return played_episodes(
        rng.integers(12, size=(games, steps + 1)), rng.integers(2, size=(games, steps))
    )


@pytest.mark.parametrize("parents", PARENTS)
def test_forward_backward_matches_enumeration(parents):
    rng = np.random.default_rng(len(parents))
    task = random_task(rng, parents)
    tables = random_tables(task, 3, rng)
    # Episodes of three takes and of two. Take 1 has three trials and take 3 has none.
    episodes = Episodes(
        rng.integers(12, size=5),
        np.array([START, 0, 1, START, 1]),
        np.array([0, 1, 1, 1, 2, 4]),
        *(rng.integers(size, size=6) for size in (12, 2, 12)),
    )
    likelihoods = rng.random((5, 3))

    joint = np.ones((3,) * 5)
    for path in itertools.product(range(3), repeat=5):
        for take, display in enumerate(path):
            context, action = episodes.contexts[take], episodes.previous_actions[take]
            if action == START:
                chance = entry(tables.first, case(task, context, display, 0, 0))
            else:
                step = case(task, 0, path[take - 1], action, context, display)
                chance = entry(tables.following, step)
            joint[path] *= chance * likelihoods[take, display]
        for i, take in enumerate(episodes.trial_takes):
            step = case(
                task, episodes.before[i], path[take], episodes.actions[i], episodes.outcomes[i]
            )
            joint[path] *= np.prod([entry(factor, step) for factor in tables.outcomes])

    posterior = infer(task, episodes, tables, np.log(likelihoods))
    assert posterior.log_likelihood == pytest.approx(np.log(joint.sum()))
    joint /= joint.sum()
    for take in range(5):
        assert posterior.weights[take] == pytest.approx(np.einsum(joint, range(5), [take]))
    if "display" in parents:
        for take in (1, 2, 4):
            expected = np.einsum(joint, range(5), [take - 1, take])
            assert posterior.pairs[take] == pytest.approx(expected)


def test_a_long_episode_with_extreme_likelihoods_stays_finite():
    rng = np.random.default_rng(0)
    task = random_task(rng)
    log_likelihoods = rng.normal(scale=1e5, size=(2000, 4))
    posterior = infer(
        task, random_games(rng, 1, 2000), random_tables(task, 4, rng), log_likelihoods
    )
    assert posterior.weights.sum(axis=1) == pytest.approx(1)
    assert np.isfinite(posterior.log_likelihood)


@pytest.mark.parametrize("parents", PARENTS)
def test_no_em_step_lowers_the_objective(parents):
    rng = np.random.default_rng(1)
    weights = rng.dirichlet(np.ones(3), 60)
    displays = Blobs.fitted(rng.normal(scale=2, size=(60, 2)), weights)
    fitted = fit(random_task(rng, parents), random_games(rng, 6, 10), displays, weights, 30, -1)
    assert fitted.outcome is Outcome.OUT_OF_ITERATIONS
    assert np.diff(fitted.curve).min() > -1e-9
    assert fitted.curve[-1] > fitted.curve[0] + 1


@pytest.mark.parametrize(
    ("curve", "outcome"),
    [
        ([0, 5, 5.01], Outcome.CONVERGED),
        ([0, 5, 4.99], Outcome.GOT_WORSE),
        ([0, 1, 2, 3], Outcome.OUT_OF_ITERATIONS),
    ],
)
def test_the_monitor_tells_three_endings_apart(curve, outcome):
    monitor = Monitor(iterations=3, tolerance=0.1)
    assert [monitor.report(value) for value in curve] == [None] * (len(curve) - 1) + [outcome]


def test_a_step_that_gets_worse_is_undone():
    class Drifting(Blobs):
        def updated(self, weights):
            return Drifting(self.points, self.means + 10)

    task = robot_game(["go"])
    episodes = episodes_from_trials(task, [[("go", True, None)]] * 3)
    displays = Drifting(np.zeros((3, 1)), np.zeros((1, 1)))
    fitted = fit(task, episodes, displays, np.ones((3, 1)), 5, 0.01)
    assert fitted.outcome is Outcome.GOT_WORSE
    assert fitted.displays is displays


@pytest.mark.parametrize(("horizon", "discount"), [(1, 1), (4, 1), (3, 0.7), (None, 0.9)])
def test_factored_value_iteration_matches_the_flat_mdp(horizon, discount):
    rng = np.random.default_rng(2)
    task = random_task(rng, horizon=horizon, discount=discount)
    tables = random_tables(task, 2, rng)
    moves, rewards = flat_mdp(task, tables)
    q = np.zeros_like(rewards)
    for _ in range(horizon or 300):
        q = rewards + discount * np.tensordot(moves, q.max(axis=2))
    assert task.remembered == ("a", "b")
    ours = action_values(task, tables)[task.projection(task.remembered)]
    assert ours == pytest.approx(q, abs=1e-6)
