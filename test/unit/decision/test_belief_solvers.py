import numpy as np
import pytest
from scipy.stats import norm

from behavior_pomdp.decision.solvers.pointbased import Pomdp, sampled_observations
from behavior_pomdp.decision.solvers.search import solve
from behavior_pomdp.decision.solvers.waiting import command_payoffs, gaussian_evidence, plan_waiting


def random_pomdp(rng, states, discount):
    """Two actions, with two observations and three."""
    observations = tuple(rng.dirichlet(np.full(count, 0.5), states) for count in (2, 3))
    transitions = rng.dirichlet(np.full(states, 0.5), (2, states))
    return Pomdp(transitions, observations, rng.normal(size=(2, states)), discount)


def expectimax(pomdp, belief, steps):
    """Values scale with beliefs, so these stay unnormalised."""
    if steps == 0:
        return 0
    return max(
        rewards @ belief
        + pomdp.discount * sum(expectimax(pomdp, belief @ t * z, steps - 1) for z in seen.T)
        for t, seen, rewards in zip(
            pomdp.transitions, pomdp.observations, pomdp.rewards, strict=True
        )
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_finite_horizon_matches_the_whole_tree(seed):
    rng = np.random.default_rng(seed)
    pomdp, start = random_pomdp(rng, 4, [1.0, 0.8][seed % 2]), rng.dirichlet(np.ones(4))
    solution = solve(pomdp, start, horizon=5, precision=1e-7)
    assert [solution.lower, solution.upper] == pytest.approx([expectimax(pomdp, start, 5)] * 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_bounds_close_on_the_value_from_a_fine_grid(seed):
    pomdp = random_pomdp(np.random.default_rng(seed), 2, 0.8)
    grid = np.linspace(0, 1, 2001)
    beliefs, values = np.column_stack([1 - grid, grid]), np.zeros_like(grid)
    for _ in range(80):
        q = pomdp.rewards @ beliefs.T
        for action, seen in enumerate(pomdp.observations):
            for joint in (beliefs @ pomdp.transitions[action] * z for z in seen.T):
                chance = joint.sum(axis=1)
                q[action] += 0.8 * chance * np.interp(joint[:, 1] / chance, grid, values)
        values = q.max(axis=0)
    solution = solve(pomdp, beliefs[700])
    assert solution.lower - 1e-5 <= values[700] <= solution.upper + 1e-4
    assert solution.upper - solution.lower <= 1e-3


def test_running_out_of_time_still_gives_true_bounds():
    pomdp, start = random_pomdp(np.random.default_rng(0), 3, 0.7), np.ones(3) / 3
    exact = solve(pomdp, start)
    for allowed in (0, 3, 30, 40):
        calls = iter(range(10**6))
        hurried = solve(pomdp, start, out_of_time=lambda c=calls, n=allowed: next(c) >= n)
        assert hurried.lower <= exact.upper
        assert exact.lower <= hurried.upper


def test_sampled_observations_give_the_error_rate_of_the_continuous_ones():
    rng = np.random.default_rng(0)
    samples = np.concatenate([rng.normal(mean, 1, 5000) for mean in (0, 2)])
    table = sampled_observations(norm.logpdf(samples[:, None], [0, 2]))
    assert table[0, samples > 1].sum() == pytest.approx(norm.sf(1), abs=0.01)


def planned(nats, cost):
    evidence = gaussian_evidence(3, nats, 40, np.random.default_rng(0))
    return plan_waiting(command_payoffs(np.array([20.0, 2.0])), evidence, cost, lapse=0.1)


def test_with_perfect_evidence_waiting_is_worth_one_step():
    belief = np.array([0.5, 0.3, 0.2])
    assert planned(100, 0.05).value_of_waiting(belief) == pytest.approx(0.8 * (0.9 - 0.05))


def test_a_stop_needs_less_certainty_than_a_move():
    policy = planned(1, 0.05)
    assert policy.choose(np.array([0.9, 0.05, 0.05])) is None
    assert policy.choose(np.array([0.02, 0.96, 0.02])) == 1
    assert policy.choose(np.array([0.96, 0.02, 0.02])) is None
    assert policy.choose(np.array([0.999, 0.001, 0])) == 0
    assert policy.choose(np.array([0, 0, 1.0])) is None


def test_it_waits_longer_when_waiting_teaches_more():
    belief = np.array([0.98, 0.01, 0.01])
    assert planned(8, 0.05).choose(belief) is None
    assert planned(0.01, 0.05).choose(belief) == 0
