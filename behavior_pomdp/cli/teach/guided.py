"""`teach` with prompts: record, train, test on takes left out, and ask again where it errs."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

from behavior_pomdp.cli.teach.examples import SUGGESTIONS
from behavior_pomdp.cli.teach.keyboard import ENTER
from behavior_pomdp.cli.teach.questions import ask_for_motions, ask_whether_to_add
from behavior_pomdp.cli.teach.sitting import Sitting
from behavior_pomdp.cli.teach.studio import Quit, Studio
from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.errors import InputError
from behavior_pomdp.evaluation import Evaluation
from behavior_pomdp.teaching.learner import assess, learn, learn_from_starter
from behavior_pomdp.teaching.lesson import Lesson
from behavior_pomdp.teaching.plan import Cue, cues_for, first_cues
from behavior_pomdp.teaching.prompt import Prompt
from behavior_pomdp.teaching.verdict import verdict_on, weak_actions

_MORE_TAKES, _MORE_ROUNDS = 2, 2
_SILENCES, _MORE_SILENCES = 8, 2
"""Takes in a row without movement which show that the operator has left: in the first round, and
in a further one."""
_MIRROR = (
    "Stand where you will drive from. The preview should act like a mirror: raise your left hand, "
    "and if it shows on the right, press m."
)


def guide(sitting: Sitting) -> None:
    """Hold a guided sitting."""
    studio = sitting.studio
    if sitting.uses_ros:
        teacher = sitting.make_teacher()
        teacher.hold_robots()
        sitting.enter_context(teacher.spinning())
    studio.roll()
    ask_whether_to_add(sitting)
    if sitting.actions == [NO_COMMAND] and not sitting.stock.bags:
        raise InputError(f"`{NO_COMMAND}` is no gesture: name some actions too")
    plans = {context: _first_cues(sitting, context) for context in sitting.contexts}
    if _begin(studio, [cue for cues in plans.values() for cue in cues], bool(sitting.stock.bags)):
        for context, cues in plans.items():
            if not _record(sitting, cues, context, _SILENCES).done:
                raise InputError(
                    f"nothing moved in {_SILENCES} takes in a row: check camera and light"
                )
    evaluation = _train(sitting)
    for _ in range(_MORE_ROUNDS):
        weak, lessons = weak_actions(evaluation), list[Lesson]()
        note = f"{sitting.verdict} More takes will help; q finishes without."
        for context in sitting.contexts:
            # An action has a gesture only in the contexts for which it has been recorded.
            taught = _recorded(sitting, context)
            cues = cues_for(Counter({action: _MORE_TAKES for action in weak if taught[action]}))
            if cues and all(lesson.done for lesson in lessons):
                lessons.append(_record(sitting, cues, context, _MORE_SILENCES, note))
        if not any(lesson.saved for lesson in lessons):
            return
        evaluation = _train(sitting)
        if not lessons[-1].done:
            return


def _recorded(sitting: Sitting, context: str | None) -> Counter[str]:
    return sitting.stock.by_context.get(context, Counter()) if context else sitting.stock.takes


def _first_cues(sitting: Sitting, context: str | None) -> list[Cue]:
    recorded = _recorded(sitting, context).copy()
    # Ordinary movement is the same in every context, so it is recorded once.
    later = context != sitting.contexts[0]
    recorded[NO_COMMAND] = sitting.stock.takes[NO_COMMAND] or int(later)
    return first_cues(sitting.actions, sitting.arguments.takes, recorded)


def _begin(studio: Studio, cues: Sequence[Cue], may_skip: bool) -> bool:
    """Settle the mirroring. Returns whether to record."""
    names = dict.fromkeys(cue.action for cue in cues if cue.action != NO_COMMAND)
    prompt = Prompt(
        "Press Enter to begin", f"To record: {', '.join(names) or 'background'}.", "ask", _MIRROR
    )
    keys = f"Enter begins   m mirrors   {'t only trains   ' if may_skip else ''}q quits"
    while studio.attended and (key := studio.key()) != ENTER:
        if key == "t" and may_skip:
            return False
        studio.mirrored ^= key == "m"
        studio.look()
        studio.show(prompt, keys)
    return True


def _record(
    sitting: Sitting, cues: Sequence[Cue], context: str | None, patience: int, preface: str = ""
) -> Lesson:
    """Go through the cues. With a `preface` a model stands already, and q ends only this round."""
    studio = sitting.studio
    actions = [*sitting.gestures, NO_COMMAND]
    with sitting.journal(context) as journal, suppress(Quit) if preface else nullcontext():
        lesson = Lesson(cues, actions, studio.watcher, journal, preface)
        while not lesson.done and lesson.silences < patience:
            prompt, action = lesson.prompt, cues[lesson.saved].action
            if action in SUGGESTIONS:
                prompt = replace(
                    prompt,
                    detail=f"{prompt.detail} For example, {SUGGESTIONS[action]}.",
                    example=action,
                )
            if context:
                prompt = replace(prompt, detail=f"For when {context}. {prompt.detail}")
            studio.show(prompt, "r redoes the last take   space pauses   q quits")
            if (key := studio.key()) == "r":
                lesson.redo()
            elif key == " ":
                lesson.toggle_pause()
            if sight := studio.look():
                lesson.step(sight)
    return lesson


def _train(sitting: Sitting) -> Evaluation | None:
    studio, problem = sitting.studio, (sitting.stock.bags, sitting.vision, sitting.task)
    if sitting.from_starter:
        learning = sitting.learner.submit(learn_from_starter, *problem[:2])
    else:
        learning = sitting.learner.submit(learn, *problem)
    assessing = sitting.learner.submit(assess, *problem)
    if sitting.model is None:
        ask_for_motions(sitting, list(sitting.stock.actions))
    sitting.save(studio.wait(learning, Prompt("Training")))
    sitting.verdict = ""
    evaluation = studio.wait(assessing, Prompt("Testing on takes left out"))
    sitting.verdict = verdict_on(evaluation)
    return evaluation
