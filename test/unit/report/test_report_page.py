import json
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from behavior_pomdp import api
from behavior_pomdp.cli.main import main
from behavior_pomdp.displays.chains import Chains
from behavior_pomdp.evaluation.report.advice import advise
from behavior_pomdp.evaluation.report.figures import flow_figures, state_orders
from behavior_pomdp.evaluation.report.page import render
from behavior_pomdp.storage.tasks import load_task

NAMES = ("à gauche", "<script>alert(1)</script>", "$x_{$ &amp;", "前进", '"><img src=x>')


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts, self.attributes = [], [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]


@pytest.fixture(scope="module")
def model(generated_model):
    return api.load_model(generated_model)


def test_the_page_is_whole_and_needs_nothing_else(model, generated_model, tmp_path, capsys):
    assert main(["inspect", str(generated_model), "-o", str(tmp_path / "r.html"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["takes"] == len(model.takes)
    source = (tmp_path / "r.html").read_text("utf-8")
    page = Page(source)
    assert {"Advice", "Displays", "Merges", "EM curve", "Policy"} <= set(page.texts)
    assert page.tags.count("article") == model.display_count
    for caption in ("Example frames", "Flow fields", "Poses", "Flow weights"):
        assert page.texts.count(caption) == len(model.learned_owners)
    assert page.tags.count("polyline") == len(model.behaviour.history)
    targets = {f"#{name}" for name in page.values("id")}
    assert all(link.startswith("data:") or link in targets for link in page.values("src", "href"))
    assert "script" not in page.tags and "url(" not in source
    assert not any("nan" in value for value in page.values("d", "points", "y", "height"))


def test_names_stay_text(model):
    def renamed(names, take):
        new = dict(zip((a for a in model.actions if a != "none"), names, strict=True))
        task = replace(model.behaviour.task, actions=tuple(new.get(a, a) for a in model.actions))
        notes = [
            replace(note, name=take, bag=take, said=new.get(note.said, note.said), suspect=True)
            for note in model.takes
        ]
        changed = replace(model, behaviour=replace(model.behaviour, task=task), takes=tuple(notes))
        return Page(render(changed, take))

    odd, tame = renamed(NAMES, "</title><!-- 1"), renamed("abcde", "take")
    assert odd.tags == tame.tags and odd.attributes == tame.attributes
    assert {*NAMES, "</title><!-- 1"} <= set(odd.texts)


def test_only_suspect_takes_are_pointed_out(model):
    notes = [replace(note, suspect=note.name == "left/2") for note in model.takes]
    source = render(replace(model, takes=tuple(notes)), "m")
    listed = Page(source.split('id="suspect-takes"')[1].split("</section>")[0]).texts
    assert [text for text in listed if "/" in text] == ["left/2"]
    innocent = tuple(replace(note, suspect=False) for note in notes)
    assert "Suspect takes" not in render(replace(model, takes=innocent), "m")


def test_advice_names_what_is_lacking(model):
    def findings(notes):
        return {advice.finding: advice.actions for advice in advise(replace(model, takes=notes))}

    kept = [n for n in model.takes if n.said not in ("none", "left") or n.name == "left/1"]
    scarce, whole = findings(tuple(kept)), findings(model.takes)
    assert {finding: scarce[finding] for finding in scarce.keys() - whole.keys()} == {
        "There are fewer than 4 takes of": ("left",),
        "No take shows ordinary movement.": (),
    }


def test_a_task_with_contexts_has_a_policy_for_each(generated_bag):
    model = api.train(generated_bag, api.Options(task=load_task("driving"), displays=6))
    assert {"moving=no", "moving=yes"} <= set(Page(render(model, "m")).texts)


def test_states_are_shown_in_their_order():
    cycle = 0.6 * np.eye(3) + 0.4 * np.eye(3)[[2, 0, 1]]
    chains = Chains(np.ones(1), np.array([[0.0, 1, 0]]), np.ones((1, 3, 1)), cycle[None])
    assert state_orders(chains) == ([1, 0, 2], [0])


def test_arrows_point_with_the_flow():
    (figure,) = flow_figures(np.array([[0.0, -1.0]]))
    shafts = figure[0].get("d").replace("L", " ").split("M")[1::3]
    x0, y0, x1, y1 = np.array([shaft.split() for shaft in shafts], float).T
    assert (x0 == x1).all() and (y1 < y0).all()


@pytest.mark.parametrize("output", ["model.html", "notes.txt", "absent/report.html"])
def test_a_harmful_output_is_refused(generated_model, tmp_path, capsys, output):
    model = shutil.copy(generated_model, tmp_path / "model.html")
    assert main(["inspect", str(model), "-o", str(tmp_path / output)]) == 1
    assert capsys.readouterr().err.count("\n") == 1
    assert list(tmp_path.iterdir()) == [model]
    assert model.read_bytes() == generated_model.read_bytes()
