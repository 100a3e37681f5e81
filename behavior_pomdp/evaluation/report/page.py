"""One self-contained HTML page on a model. It has no script, and it loads nothing."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, tostring

import numpy as np

from behavior_pomdp.decision.behaviour import UNDECIDED, Behaviour, Round
from behavior_pomdp.evaluation.model_summary import summarise
from behavior_pomdp.evaluation.report import figures
from behavior_pomdp.evaluation.report.advice import Advice, advise
from behavior_pomdp.evaluation.report.markup import Content, image, name, names, table, tag
from behavior_pomdp.evaluation.report.style import STYLE
from behavior_pomdp.model import GestureModel
from behavior_pomdp.storage.text import counted

_ALLOWED = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MOST_SITUATIONS = 200


def render(model: GestureModel, title: str) -> str:
    """The page."""
    parts = {
        "Advice": [tag("ul", *map(_advice, advise(model)), class_="advice")],
        "Suspect takes": _suspects(model),
        "Displays": _displays(model),
        "Merges": _merges(model.behaviour.history),
        "EM curve": _em(model.behaviour.history),
        "Policy": _policy(model),
    }
    sections, links = [], []
    for heading, content in parts.items():
        if content:
            anchor = heading.lower().replace(" ", "-")
            sections.append(tag("section", tag("h2", heading), *content, id=anchor))
            links.append(tag("a", heading, href=f"#{anchor}"))
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_ALLOWED),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title}: gesture model"),
        tag("link", rel="icon", href="data:,"),
        tag("style", STYLE),
    )
    header = tag("header", *_overview(model, title), tag("nav", *links))
    page = tag("html", head, tag("body", header, tag("main", *sections)), lang="en")
    return f"<!DOCTYPE html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _note(*content: Content) -> Element:
    return tag("p", *content, class_="note")


def _overview(model: GestureModel, title: str) -> Iterator[Element]:
    facts = summarise(model)
    yield _note("behavior-pomdp gesture model")
    yield tag("h1", name(title))
    region = {"track": "follows the operator", "whole": "is the whole picture", "fixed": "is fixed"}
    yield _note(
        "Task ",
        name(facts["task"]),
        f". Front end: {model.vision.front_end}. "
        f"The region {region[model.vision.region]}. Taught on "
        f"{'mirrored' if model.mirrored else 'unmirrored'} pictures"
        f"{' of a hand held close' if model.vision.close_up else ''}.",
    )
    tiles = {
        "displays that give a command": facts["displays"],
        "displays at the start": facts["initial_displays"],
        "takes learned from": facts["takes"],
        "suspect takes": len(facts["suspect_takes"]),
    }
    yield tag("dl", *(tag("div", tag("dt", k), tag("dd", str(v))) for k, v in tiles.items()))


def _advice(advice: Advice) -> Element:
    about = (" ", names(advice.actions), ".") if advice.actions else ()
    pieces = enumerate(advice.remedy.split("`"))
    remedy = [tag("code", piece) if place % 2 else piece for place, piece in pieces]
    finding = tag("strong", advice.finding, *about)
    return tag("li", finding, " ", *remedy, class_="urgent" if advice.urgent else "")


def _meaning(model: GestureModel, display: int) -> Content:
    return "background" if model.idle[display] else name(model.display_actions[display])


def _link(model: GestureModel, display: int) -> Element:
    return tag("a", f"{display + 1}. ", _meaning(model, display), href=f"#display-{display + 1}")


def _suspects(model: GestureModel) -> list[Element]:
    rows = [
        [name(n.name), name(n.bag), name(n.said or "(only called wrong)"), _link(model, n.display)]
        for n in model.takes
        if n.suspect
    ]
    return [table(["take", "bag", "filed as", "looks like display"], rows)] if rows else []


def _displays(model: GestureModel) -> list[Element]:
    legend = _note(
        "A display is a movement that the learner found by itself. The frames are from its most "
        "typical take, as the camera saw it. The discs are its states in their usual order: first "
        "how the region moves, then where in the region the movement is. A feature's weight is "
        "high where the states differ in it; the features are Zernike coefficients, and A00 is "
        "the mean over the region."
    )
    return [legend, *(_display(model, display) for display in range(model.display_count))]


def _display(model: GestureModel, display: int) -> Element:
    notes = [note for note in model.takes if note.display == display]
    facts = counted(len(notes), "take")
    if suspects := sum(note.suspect for note in notes):
        facts += f", {suspects} suspect"
    if len(model.behaviour.situation_values) > 1:
        facts += "; its action depends on the context, and this is that of the first"
    number = tag("span", str(display + 1), class_="number")
    parts = [tag("h3", number, _meaning(model, display), tag("small", facts))]
    own = np.flatnonzero(model.learned_owners == display)
    for way, index in enumerate(own, 1):
        if len(own) > 1:
            shares = [model.repertoire.variants[other].share for other in own]
            share = shares[way - 1] / sum(shares)
            parts.append(tag("h4", f"Way {way} of {len(own)}, in about {share:.0%} of its takes"))
        parts += _variant(model, int(index))
    listed = tag("p", names(note.name for note in notes))
    parts.append(tag("details", tag("summary", "Its takes"), listed))
    return tag("article", *parts, id=f"display-{display + 1}")


def _variant(model: GestureModel, index: int) -> Iterator[Element]:
    def figure(caption: str, *content: Element, kind: str = "") -> Element:
        return tag("figure", tag("figcaption", caption), tag("div", *content, class_=kind))

    hmm = model.repertoire.variants[index].model
    frames = [image(f, f"frame {n}", "jpeg") for n, f in enumerate(model.examples[index], 1)]
    if frames:
        yield figure("Example frames", *frames, kind="frames")
    motions, poses = figures.state_orders(hmm.chains)
    if model.vision.grey:
        shapes = figures.pose_figures(hmm.states[1].means[poses])
        weights = [figure("Pose weights", figures.weights_figure(hmm.weights[1], ["pose"]))]
    else:
        shapes, weights = figures.arm_figures(hmm, model.vision.blocks, poses), []
    yield tag(
        "div",
        figure("Flow fields", *figures.flow_figures(hmm.flow.means[motions]), kind="states"),
        figure("Flow weights", figures.weights_figure(hmm.weights[0], ["across", "down"])),
        figure("Poses", *shapes, kind="states"),
        *weights,
        class_="chains",
    )


def _merges(history: Sequence[Round]) -> list[Element]:
    legend = _note(
        "Learning starts with too many displays, and merges two when they call for the same "
        "actions. Agreement is the share of contexts in which they do, and distance is the largest "
        "difference in their values. Displays are numbered afresh after each step."
    )
    rows: list[list[Content]] = [
        [
            str(step),
            _change(entry),
            "" if entry.agreement is None else f"{entry.agreement:.0%}",
            "" if entry.distance is None else f"{entry.distance:.3f}",
            str(entry.display_count),
            " ".join(f"{value:.2f}" for value in entry.values),
            tag("td", entry.outcome, class_="whole"),
        ]
        for step, entry in enumerate(history, 1)
    ]
    heads = ["step", "change", "agreement", "distance", "displays", "their values", "EM"]
    return [legend, table(heads, rows)]


def _change(entry: Round) -> Element:
    numbers = [str(display + 1) for display in entry.changed]
    words = {
        "refit": f"merged {' into '.join(reversed(numbers))}",
        "delete": f"deleted {' in favour of '.join(reversed(numbers))}",
        "drop": f"dropped {', '.join(numbers)}: no takes",
        "split": f"split {', '.join(numbers)}",
    }
    return tag("td", words.get(entry.change, entry.change), class_="whole")


def _em(history: Sequence[Round]) -> list[Element]:
    legend = _note(
        "The rise in the log posterior since the start of each step above, in nats. It never "
        "falls within a step, and it levels off as EM converges."
    )
    return [legend, tag("div", figures.em_figure(history), class_="scroll")]


def _policy(model: GestureModel) -> list[Element]:
    behaviour = model.behaviour
    if len(behaviour.situation_values) > 1:
        return _policy_by_context(behaviour)
    values = behaviour.situation_values[0]
    strengths = (values - values.min()) / (np.ptp(values) or 1.0)
    rows = []
    for display, best in enumerate(behaviour.best_actions()):
        cells = [
            tag(
                "td",
                tag("strong" if action == best else "span", f"{value:.2f}"),
                style=f"background:rgba(40,130,220,{0.45 * strengths[display, action]:.2f})",
            )
            for action, value in enumerate(values[display])
        ]
        rows.append([_link(model, display), *cells])
    legend = _note(
        "What each action is worth after each display; the best is in bold. With right and wrong "
        "as the only reward, that is the chance of its being right, and it nears 1 as takes are "
        "added. While the robot is unsure which display it saw, it waits."
    )
    return [legend, table(["display", *map(name, model.actions)], rows)]


def _policy_by_context(behaviour: Behaviour) -> list[Element]:
    task = behaviour.task
    rows: list[list[Content]] = []
    _, contexts = np.unique(behaviour.situations, return_index=True)
    for context in map(int, contexts[:_MOST_SITUATIONS]):
        values = behaviour.expected_values(np.eye(behaviour.display_count), context).max(axis=1)
        cells = [
            tag("span", "a tie" if best == UNDECIDED else name(task.actions[best]), f" {value:.2f}")
            for best, value in zip(behaviour.best_actions(context), values, strict=True)
        ]
        rows.append([task.context_text(context, task.remembered), *cells])
    legend = "The best action and its value, in each context."
    if len(rows) < len(contexts):
        legend += f" These are the first {len(rows)} of {len(contexts):,}."
    heads = ["context", *(f"display {d + 1}" for d in range(behaviour.display_count))]
    return [_note(legend), table(heads, rows)]
