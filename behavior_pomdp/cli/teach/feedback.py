"""`teach --feedback` and `teach --while-driving`: learning from right and wrong."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from behavior_pomdp.cli.teach.questions import ask_for_motions, ask_whether_to_add
from behavior_pomdp.cli.teach.sitting import Sitting
from behavior_pomdp.cli.teach.studio import Quit, Studio
from behavior_pomdp.decision.policy import NO_COMMAND, Decision
from behavior_pomdp.errors import InputError, SetupError
from behavior_pomdp.model import GestureModel
from behavior_pomdp.teaching.answers import Answers
from behavior_pomdp.teaching.corrections import Corrections
from behavior_pomdp.teaching.game import Game
from behavior_pomdp.teaching.learner import Retraining, learn
from behavior_pomdp.teaching.prompt import Prompt
from behavior_pomdp.teaching.watcher import Watcher

_LAST_SWAP = 5.0
"""s for which a sitting that is ending waits for the robot to stand."""


def learn_from_feedback(sitting: Sitting) -> None:
    """Let the robot try actions until the operator ends the sitting, and then train."""
    from behavior_pomdp.nodes.trial_executor import TrialExecutor

    studio = sitting.studio
    ask_whether_to_add(sitting)
    actions = sitting.gestures
    if not actions:
        raise InputError(f"`{NO_COMMAND}` is no gesture: name some actions too")
    ask_for_motions(sitting, actions)
    model, retraining = _take_up(sitting)

    teacher = sitting.make_teacher()
    teacher.take_answers(sitting.arguments.buttons)
    teacher.declare_mirroring(studio.mirrored)
    robot = TrialExecutor(teacher.host, sitting.motions)
    with sitting.journal() as journal, teacher.spinning(robot, watchdog=sitting.words):
        answers = Answers(studio.watcher, journal)
        game = Game(actions, studio.watcher, answers, robot, np.random.default_rng())
        game.model = model
        studio.roll()
        with suppress(Quit, KeyboardInterrupt):
            while True:
                if sight := studio.look():
                    robot.see(sight.scene)
                    game.step(sight)
                _pass_answers(studio, game, actions)
                game.model = retraining.poll(answers) or game.model
                studio.show(game.prompt, _keys(actions))
    if answers.count:
        tries = game.first_tries[-10:]
        sitting.verdict = (
            f"{game.interactions} answers. "
            f"Right at the first try: {sum(tries)} of the last {len(tries)}."
        )
        job = sitting.learner.submit(learn, sitting.stock.bags, sitting.vision)
        sitting.save(studio.wait(job, Prompt("Training")))


def correct_while_driving(sitting: Sitting) -> None:
    """Record answers to a running executor's decisions, and keep its model up to date."""
    from behavior_pomdp.nodes.support.model_swap import ModelSwap

    studio, path = sitting.studio, sitting.workspace.model
    actions = sitting.gestures
    _, retraining = _take_up(sitting)

    teacher, swap = sitting.make_teacher(), ModelSwap()
    sitting.callback(swap.destroy_node)
    teacher.take_answers(sitting.arguments.buttons)
    teacher.take_decisions()
    with sitting.journal() as journal, teacher.spinning():
        answers = Answers(studio.watcher, journal)
        corrections = Corrections(studio.watcher, answers)

        def caught_up() -> bool:
            if newer := retraining.poll(answers):
                sitting.save(newer)
                swap.offer(newer.fingerprint)
            swap.poll()
            return not retraining.busy

        studio.roll()
        with suppress(Quit, KeyboardInterrupt):
            while True:
                if sight := studio.look():
                    corrections.step(sight)
                if teacher.told_mirrored and not studio.mirrored:
                    raise SetupError("`run` says that the camera mirrors: add --mirrored")
                _pass_answers(studio, corrections, actions)
                state = swap.outcome if caught_up() else "Retraining."
                prompt = corrections.prompt
                if not teacher.executors():
                    prompt = Prompt("Waiting for `run`", f"Start it with --model {path}")
                studio.show(replace(prompt, note=f"{prompt.note} {state}".strip()), _keys(actions))
        corrections.conclude()
        studio.until(caught_up, Prompt("Training"))
        deadline = time.monotonic() + _LAST_SWAP
        studio.until(
            lambda: caught_up() and (not swap.wanted or time.monotonic() > deadline),
            Prompt("Swapping the model in"),
        )
        sitting.verdict = swap.outcome if not swap.wanted else "The robot has not taken it up yet."


def _take_up(sitting: Sitting) -> tuple[GestureModel | None, Retraining]:
    """Learn from the earlier recordings, and have the studio measure as they were measured."""
    studio, bags, model = sitting.studio, sitting.stock.bags, None
    if bags:
        job = sitting.learner.submit(learn, bags, sitting.vision)
        model = studio.wait(job, Prompt("Training on the earlier recordings"))
        studio.watcher = Watcher(model, flip=studio.mirrored != model.mirrored)
    return model, Retraining(sitting.learner, bags, sitting.vision, studio.mirrored)


def _pass_answers(studio: Studio, pupil: Game | Corrections, actions: Sequence[str]) -> None:
    """Hand on what came by topic, by joystick and by key."""
    assert studio.teacher is not None
    while studio.inbox.events:
        event = studio.inbox.events.popleft()
        if not isinstance(event, Decision):
            pupil.answer(event)
        elif isinstance(pupil, Corrections):
            pupil.decided(event)
    meanings = {"x": NO_COMMAND, **{str(key): name for key, name in enumerate(actions[:9], 1)}}
    if (key := studio.key()) in ("y", "n", " "):
        studio.teacher.answer(key == "y")
    elif key in meanings:
        studio.teacher.answer(meanings[key] == pupil.asking)
        pupil.meant(meanings[key])
    elif key == "s":
        pupil.skip()


def _keys(actions: Sequence[str]) -> str:
    numbered = "   ".join(f"{key} {name}" for key, name in enumerate(actions[:9], 1))
    return f"y right   n or space wrong   s skips   q finishes\nI meant: {numbered}   x no gesture"
