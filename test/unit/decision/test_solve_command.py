import json

import numpy as np
import pytest

from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError
from behavior_pomdp.resources import share_path
from behavior_pomdp.storage.cassandra import read_pomdp

TIGER = share_path("config/problems/tiger.pomdp").read_text()
HEAD = "discount: 0.9\nvalues: reward\nstates: a b c\nactions: go stay\nobservations: 2\n"
BODY = "T: * uniform\nO: * uniform\n"


def written(tmp_path, text):
    path = tmp_path / "problem.pomdp"
    path.write_bytes(text.encode())
    return path


def solved(tmp_path, capsys, text, *options):
    assert main(["solve", str(written(tmp_path, text)), "--json", "--seconds", "99", *options]) == 0
    return json.loads(capsys.readouterr().out)


def test_tiger_has_its_known_value(tmp_path, capsys):
    row = solved(tmp_path, capsys, TIGER, "-o", str(tmp_path / "tiger.alpha"))
    assert row["value"] <= 19.3714 <= row["bound"] <= row["value"] + 0.001
    assert (row["action"], row["converged"]) == ("listen", True)
    plans = np.array((tmp_path / "tiger.alpha").read_text().split(), float).reshape(-1, 3)
    assert plans[:, 1:].mean(axis=1).max() == pytest.approx(row["value"])


def test_three_undiscounted_steps_of_tiger(tmp_path, capsys):
    # Listen twice. Open a door if the roars agree, and otherwise listen again.
    expected = -2 + 10 * 0.85**2 - 100 * 0.15**2 - 2 * 0.85 * 0.15
    row = solved(tmp_path, capsys, TIGER.replace("0.95", "1"), "--horizon", "3")
    assert row["value"] == pytest.approx(expected)


def test_costs_are_minimised_in_an_mdp(tmp_path, capsys):
    text = """discount: 0.5 values: cost states: 2 actions: stay swap start: 0
    T: stay identity  T: swap 0 1 1 0  R: stay 4 4 1 1  R: swap : * : * 2"""
    row = solved(tmp_path, capsys, text)
    assert row["value"] == pytest.approx(2 + 0.5 * 1 / (1 - 0.5), abs=1e-3)
    assert (row["action"], row["values"]) == ("swap", "cost")


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", [1 / 3] * 3),
        ("start: uniform", [1 / 3] * 3),
        ("start:\n0.2 0.3\n0.5", [0.2, 0.3, 0.5]),
        ("start: 0 0 1", [0, 0, 1]),
        ("start: b", [0, 1, 0]),
        ("start include: a 2", [0.5, 0, 0.5]),
        ("start exclude : a", [0, 0.5, 0.5]),
    ],
)
def test_every_form_of_start(tmp_path, line, start):
    problem = read_pomdp(written(tmp_path, f"{HEAD}{line}\n{BODY}T: go : c reset"))
    assert problem.start == pytest.approx(start)
    assert problem.pomdp.transitions[0, 2] == pytest.approx(start)


@pytest.mark.parametrize("seed", range(20))
def test_random_entries_match_full_tables(tmp_path, seed):
    rng = np.random.default_rng(seed)
    t, o, r = np.full((2, 3, 3), 1 / 3), np.full((2, 3, 2), 0.5), np.zeros((2, 3, 3, 2))
    text = HEAD + BODY
    for _ in range(12):
        kind, table, given = [("T", t, (1, 2)), ("O", o, (1, 2)), ("R", r, (2, 3, 4))][
            rng.integers(3)
        ]
        chosen = [rng.integers(-1, size) for size in table.shape[: rng.choice(given)]]
        data = rng.normal(size=table.shape[len(chosen) :])
        if kind != "R":
            data = (data == data.max(axis=-1, keepdims=True)) + (data > 0) * rng.random(data.shape)
            data /= data.sum(axis=-1, keepdims=True)
        table[tuple(slice(None) if i < 0 else i for i in chosen)] = data
        indices = " : ".join("*" if i < 0 else str(i) for i in chosen)
        text += f"{kind}: {indices}\n{' '.join(map(str, np.ravel(data).tolist()))}\n"
    pomdp = read_pomdp(written(tmp_path, text)).pomdp
    assert pomdp.transitions == pytest.approx(t)
    assert np.array(pomdp.observations) == pytest.approx(o)
    assert pomdp.rewards == pytest.approx(np.einsum("asn,ano,asno->as", t, o, r))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        (" : ", ":"),
        ("0.85", "0,85"),
        ("0.85 0.15", "8.5e-1,\t.15 # loud"),
        ("-100", "- 100"),
        ("# The tiger", "\ufeff# The tiger"),
        ("discount", "Discount "),
        ("T: listen identity", "T: listen : * : * 0\nT: 0 : 0 : 0 1.0\nT: listen:tiger-right:1 1"),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_problem(tmp_path, old, new):
    clean, typed = (
        read_pomdp(written(tmp_path, t)).pomdp for t in (TIGER, TIGER.replace(old, new))
    )
    for name in ("transitions", "observations", "rewards", "discount"):
        assert np.array_equal(getattr(clean, name), getattr(typed, name))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("discount", "discout", "line 3: .*did you mean 'discount'"),
        ("discount: 0.95", "", "no `discount:` line"),
        ("0.95", "1.5", "line 3: the discount must be from 0 to 1"),
        ("values: reward", "values: profit", "line 4: .*reward or cost"),
        ("start: uniform", "start: 0.5 0.6", "line 8: .*sums to 1.1"),
        ("start: uniform", "states: 2", "line 8: states: is also on line 5"),
        ("T: listen", "T: lisen", "line 11: .*did you mean 'listen'"),
        ("T: listen", "T: 3", "line 11: .*numbered from 0 to 2"),
        ("T: * uniform", "", "no probabilities for T: open-left : tiger-left"),
        ("0.15 0.85", "0.15 0.75", "line 14: O: listen : tiger-right sums to 0.9"),
        ("0.15 0.85", "0.15", "line 14: .*needs 4 numbers, and it has 3"),
        ("0.15 0.85", "-0.15 1.15", "line 14: a probability must be from 0 to 1"),
        ("0.15 0.85", "0.15 nan", "line 16: expected a number"),
        ("-100", "-1,000", "line 20: -1,000 is ambiguous"),
        ("R: listen : * : * : *", "R: listen", "line 19: R: takes from 2 to 4 indices"),
        ("states: tiger-left tiger-right", "states: 50000", "too large"),
        ("states: tiger-left tiger-right", "states: 99999999999999", "from 1 to 100,000"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        read_pomdp(written(tmp_path, TIGER.replace(old, new)))


def test_a_file_cut_anywhere_never_crashes_the_reader(tmp_path):
    refused = 0
    for end in range(TIGER.index("discount:"), len(TIGER)):
        try:
            read_pomdp(written(tmp_path, TIGER[:end]))
        except InputError:
            refused += 1
    assert refused > 300


def test_an_endless_sum_asks_for_a_horizon(tmp_path, capsys):
    assert main(["solve", str(written(tmp_path, TIGER.replace("0.95", "1")))]) == 1
    assert "give --horizon" in capsys.readouterr().err
