import json
from dataclasses import replace

import pytest

from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError, TrainingError
from behavior_pomdp.evaluation import Evaluation, Verdict, cross_validate, cross_validation
from behavior_pomdp.evaluation.summary import describe_evaluation, summarise_evaluation
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.storage.bags.takes import TakeWriter, Trial
from behavior_pomdp.training import read_footage

TRIED = ("left", "right", "none")


def write_bag(path, seed, gestures, mirrored=False):
    operator = GeneratedOperator(seed=seed)
    with TakeWriter(path, mirrored) as writer:
        for number, gesture in enumerate(gestures):
            frames = ((t, p[:, ::-1].copy() if mirrored else p) for t, p in operator.take(gesture))
            writer.add_take(f"{gesture}/{number}", frames, [Trial(a, a == gesture) for a in TRIED])
    return path


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    """Two bags of one name. The second camera mirrors, and only the first bag has `none`."""
    first = write_bag(tmp_path_factory.mktemp("a") / "takes.bag", 1, [*TRIED[:2] * 3, "none"])
    return first, write_bag(tmp_path_factory.mktemp("b") / "takes.bag", 2, TRIED[:2] * 3, True)


@pytest.fixture(scope="module")
def footage(bags):
    return read_footage(bags)


def test_the_figures_follow_from_the_verdicts():
    result = Evaluation(
        (
            Verdict("1", "b", "left", True, "left", ("left",), 2.0, 1.0),
            Verdict("2", "b", "left", True, "stop", ("stop", "left"), 2.0, 2.0),
            Verdict("3", "b", "stop", True, "stop", (), 2.0, None),
            Verdict("4", "b", "stop", True, "none", (), 2.0, None),
            Verdict("5", "b", "none", False, "left", ("left", "stop"), 30.0, None),
            Verdict("6", "b", "jump", False, "left", ("left",), 2.0, None),
        )
    )
    facts = json.loads(json.dumps(summarise_evaluation(result)))
    assert facts["actions"] == ["left", "none", "stop"]
    assert facts["confusion"] == [[1, 0, 1], [0, 0, 0], [0, 1, 1]]
    assert (facts["accuracy"], facts["spotted"], facts["wrong_commands"]) == (0.5, 0.5, 1)
    assert (facts["false_commands_per_minute"], facts["delay"]) == (4.0, 1.5)
    assert [mistake["take"] for mistake in facts["mistakes"]] == ["2", "4"]
    assert "2 in b is left, but was taken for stop" in describe_evaluation(result)


def test_every_take_is_tested_once_by_a_model_that_never_saw_it(footage, monkeypatch):
    learned_from, fit = [], cross_validation.fit

    def watched(part, *arguments, **keywords):
        learned_from.append({recording.take for recording in part.recordings})
        return fit(part, *arguments, **keywords)

    monkeypatch.setattr(cross_validation, "fit", watched)
    result = cross_validate(footage, folds=3)
    takes = [recording.take for recording in footage.recordings]
    left_out = [[take for take in takes if take not in seen] for seen in learned_from]
    assert [sum(take in fold for fold in left_out) for take in takes] == [1] * len(takes)
    assert [sum(t.name.startswith("left") for t in fold) for fold in left_out] == [2, 2, 2]
    assert [verdict.name for verdict in result.verdicts] == [take.name for take in takes]
    assert result.accuracy == 1 and result.spotted > 0.7 and result.wrong_commands == 0
    assert 0.2 < result.delay() < 2.5
    assert len(result.classified) == 12 and result.idle_seconds > 1


def test_a_misfiled_take_is_a_mistake(footage):
    slip = replace(footage.recordings[0], trials=footage.recordings[1].trials)
    result = cross_validate(replace(footage, recordings=(slip, *footage.recordings[1:])), folds=2)
    assert (result.verdicts[0].meant, result.verdicts[0].chosen) == ("right", "left")
    assert result.verdicts[0] in result.mistakes


def test_a_lone_take_is_not_tested_and_is_named(footage):
    result = cross_validate(footage.chosen([0, 1, 2, 4]), folds=2)
    assert result.untested == ("right",)
    assert result.false_commands_per_minute is None
    assert "not measured" in describe_evaluation(result)


@pytest.mark.parametrize(
    ("takes", "keywords", "error", "words"),
    [
        ([0, 1], {}, TrainingError, "more than one take"),
        ([0, 1, 2, 3], {"by": "bag"}, InputError, "two bags"),
        ([6, 7, 8], {"by": "bag"}, TrainingError, "2 of the 3 takes left out, every take"),
        ([0, 1, 2, 3], {"folds": 1}, InputError, "2 folds"),
        ([0, 1, 2, 3], {"by": "person"}, InputError, "by take or by bag"),
    ],
)
def test_what_cannot_be_divided_is_refused(footage, takes, keywords, error, words):
    with pytest.raises(error, match=words):
        cross_validate(footage.chosen(takes), **keywords)


def test_the_command_leaves_out_bags_of_one_name(bags, capsys):
    assert main(["evaluate", *map(str, bags), str(bags[0]), "--by", "bag", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["takes"], facts["gestures"]) == (12, 12)
    assert facts["accuracy"] > 0.9


def test_a_bag_counts_once_and_a_test_on_it_is_called_flattering(bags, tmp_path, capsys):
    bag, model = bags[1], str(tmp_path / "m.npz")
    (tmp_path / "link").symlink_to(bag)
    names = [bag, tmp_path / "link", *bag.iterdir()]
    assert main(["train", *map(str, names), "-o", model, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["takes"] == 6
    assert main(["evaluate", str(bag), "--model", model]) == 0
    assert "learned from 6 of these takes" in capsys.readouterr().err


def test_a_trained_model_is_tested_on_a_mirrored_bag(bags, generated_model, capsys):
    line = ["evaluate", str(bags[1]), "--model", str(generated_model)]
    assert main(line) == 0
    assert "6 of 6 right" in capsys.readouterr().out
    assert main([*line, "--seed", "0"]) == 1
    assert "--seed does not apply" in capsys.readouterr().err
