import io
import json
from contextlib import redirect_stdout

import cv2
import pytest

from behavior_pomdp.cli.main import main
from behavior_pomdp.cli.reproduce import TITLES


@pytest.fixture(scope="module")
def plots(tmp_path_factory):
    return tmp_path_factory.mktemp("plots")


@pytest.fixture(scope="module")
def rows(plots):
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as output:
        patch.delenv("BEHAVIOR_POMDP_DATA", raising=False)
        assert main(["reproduce", "--quick", "--json", "-o", str(plots)]) == 0
    return {row["measure"]: row for row in map(json.loads, output.getvalue().splitlines())}


def test_every_experiment_has_rows_and_a_plot(rows, plots):
    assert {row["experiment"] for row in rows.values()} == set(TITLES)
    assert all(row["data"] and row["quick"] and not row["real"] for row in rows.values())
    assert all(cv2.imread(str(plots / f"{name}.png")).std() > 10 for name in TITLES)
    assert main(["reproduce", "--quick", "beliefs", "-o", str(plots)]) == 0, "it replaces its own"


def test_merging_and_splitting_both_learn_the_gestures(rows):
    assert rows["merging from 6 displays: right actions"]["published"] == "47/48"
    assert rows["merging from 6 displays: right actions"]["value"] >= 0.75
    assert rows["splitting from 1 display: right actions"]["value"] >= 0.75


def test_the_learned_card_player_earns_most_of_the_optimum(rows):
    row = rows["3 true, R_f 100: reward from 10 sequences"]
    assert row["value"] > 0.7 * row["optimum"] > 0
    assert rows["symmetry: test actions predicted"]["value"] >= 0.75


def test_the_belief_policy_beats_the_mdp_approximation(rows):
    ours, theirs = (
        rows[f"R_f 10: mean reward, {name}"]["value"]
        for name in ("belief policy", "MDP approximation")
    )
    assert ours > max(theirs, 0.5)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [(["robto"], "did you mean 'robot'"), (["--data", "nowhere"], "cannot read nowhere")],
)
def test_a_mistake_is_refused_before_any_work(words, complaint, tmp_path, capsys):
    assert main(["reproduce", *words, "-o", str(tmp_path / "plots")]) == 1
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "plots").exists()
