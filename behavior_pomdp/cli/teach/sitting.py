"""What every way of teaching shares: its settings, its files and its last words."""

import argparse
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from behavior_pomdp import limits
from behavior_pomdp.cli.console import say
from behavior_pomdp.cli.run import ros_arguments
from behavior_pomdp.cli.teach.examples import SUGGESTIONS
from behavior_pomdp.cli.teach.interrupts import Interrupts
from behavior_pomdp.cli.teach.studio import Quit, Studio
from behavior_pomdp.decision.policy import NO_COMMAND
from behavior_pomdp.decision.task import FEEDBACK, Task, robot_game
from behavior_pomdp.driving.settings import PURSUITS
from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError
from behavior_pomdp.evaluation.model_summary import describe
from behavior_pomdp.model import GestureModel
from behavior_pomdp.nodes.support.host import has_ros, ros_running
from behavior_pomdp.nodes.support.parameters import Parameters, driving_settings
from behavior_pomdp.storage.bags.takes import action_name
from behavior_pomdp.storage.contexts import check_teachable, every_context
from behavior_pomdp.storage.tasks import load_task
from behavior_pomdp.storage.text import suggestion
from behavior_pomdp.teaching.journal import Journal
from behavior_pomdp.teaching.learner import Learner
from behavior_pomdp.teaching.motions import parse_motion
from behavior_pomdp.teaching.plan import DEFAULT_ACTIONS, action_names
from behavior_pomdp.teaching.workspace import Workspace
from behavior_pomdp.vision.settings import BODY, VisionSettings

if TYPE_CHECKING:
    from behavior_pomdp.nodes.teacher import Teacher


class Sitting(ExitStack):
    """One run of `teach`. Bad arguments are refused before the camera opens."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__()
        self.arguments = arguments
        if not 2 <= arguments.takes <= limits.GUIDED_TAKES:
            raise InputError(
                f"--takes must be from 2 to {limits.GUIDED_TAKES}, not {arguments.takes}"
            )
        if min(arguments.buttons) < 0 or len(set(arguments.buttons)) < 2:
            raise InputError("--buttons takes two different numbers, counted from 0")
        if arguments.while_driving and (arguments.camera or arguments.actions):
            raise InputError(
                "--while-driving has the camera and the actions of `run`: name neither"
            )
        self._named = action_names(arguments.actions) if arguments.actions else None
        self.workspace = Workspace(arguments.output, arguments.bags, arguments.force)
        self.words = ["--ros-args"]
        for path in arguments.config:
            self.words += ["--params-file", path]
        self.words += [*ros_arguments(arguments), "-p", f"model:='{arguments.output}'"]
        self.parameters = Parameters(self.words)
        settings = driving_settings(self.parameters.of("policy_executor"))
        self.velocities = settings.velocities
        self.bound = {NO_COMMAND, *settings.velocities, *settings.calls, *PURSUITS}
        """The actions that need no motion from this sitting."""
        self.earlier = self.workspace.earlier_model()
        self.stock = self.workspace.stock()
        if arguments.fresh:
            self.start_afresh()
        self.task = self._chosen_task()
        self.contexts: list[str | None] = [None]
        """Those to record for, as the bags spell them. None stands for all."""
        if self.from_starter and (self.task or arguments.feedback or arguments.while_driving):
            raise InputError("a model from starter is taught by guided takes, and has no --task")
        if self.task:
            self._check_task(self.task)
        if arguments.while_driving:
            self._check_correctable()
        self.motions: dict[str, Velocity] = {}
        for name, *speeds in arguments.motion:
            if (action := action_name(name)) not in (known := [*self.actions, *self.stock.actions]):
                raise InputError(f"--motion names {name!r}: {suggestion(action, known)}")
            self.motions[action] = parse_motion(speeds)
        self.model: GestureModel | None = None
        """The last one saved."""
        self.verdict = ""
        self._recorded = False

    @property
    def actions(self) -> list[str]:
        """Those that this sitting is about."""
        before = [action for action in self.stock.actions if action != NO_COMMAND]
        usual = [a for a in self.task.actions if a != NO_COMMAND] if self.task else DEFAULT_ACTIONS
        return self._named or before or list(SUGGESTIONS if self.from_starter else usual)

    @property
    def from_starter(self) -> bool:
        """Whether the starter's gestures are kept. Its generated takes are those with no bag."""
        notes = self.earlier.takes if self.earlier and self.stock.bags else ()
        return bool(self.arguments.base) or any(not note.bag for note in notes)

    @property
    def gestures(self) -> list[str]:
        """Every action but `none`, of earlier sittings and of this one."""
        return [a for a in dict.fromkeys([*self.stock.actions, *self.actions]) if a != NO_COMMAND]

    @property
    def vision(self) -> VisionSettings:
        """An earlier model's region. The rest is for the takes to say."""
        if self.from_starter:
            return VisionSettings(front_end=BODY)
        added = self.earlier if self.stock.bags else None
        return VisionSettings(added.vision.region, added.vision.box) if added else VisionSettings()

    def __enter__(self) -> "Sitting":
        arguments = self.arguments
        # While `run` drives, it or a driver has the camera.
        self._topic = arguments.topic or ("image_raw" if arguments.while_driving else None)
        # Even with a camera of its own, `teach` must tell a running robot to stand still.
        self.uses_ros = self._topic is not None or arguments.feedback or has_ros()
        mirrored = arguments.mirrored
        if mirrored is None:
            mirrored = self.parameters.of("camera_tracker")["mirrored"]
            # An interrupted first sitting has said it in its bag alone.
            mirrored |= self.stock.mirrored and not self.workspace.companion.exists()
        with ExitStack() as stack:
            if self.uses_ros:
                stack.enter_context(ros_running(self.parameters.other_arguments))
            camera = (arguments.camera or "0") if self._topic is None else None
            studio = Studio(camera, arguments.preview, mirrored, stack.enter_context(Interrupts()))
            self.learner = stack.enter_context(Learner())
            stack.callback(self._sum_up)
            self.studio = stack.enter_context(studio)
            self.push(stack.pop_all())
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> bool:
        super().__exit__(kind, error, traceback)
        return kind is Quit

    def start_afresh(self) -> None:
        """Leave this model's earlier recordings out."""
        self.workspace.start_afresh()
        self.stock = self.workspace.stock()

    def make_teacher(self) -> "Teacher":
        """The node, not yet spinning."""
        from behavior_pomdp.nodes.teacher import Teacher

        self.studio.teacher = Teacher(self.parameters, self.studio.inbox, self._topic)
        return self.studio.teacher

    @contextmanager
    def journal(self, context: str | None = None) -> Iterator[Journal]:
        """A new bag, which joins the stock if the block ends well."""

        def new_bag() -> Path:
            self._recorded = True
            return self.workspace.new_bag()

        contexts = [context] if context else every_context(self.task)
        with Journal(new_bag, self.studio.mirrored, contexts) as journal:
            yield journal
        self.stock = self.workspace.stock()

    def save(self, model: GestureModel) -> None:
        """Write the model and what goes with it."""
        self.workspace.save(model, self.motions, self.studio.mirrored)
        self.model = model

    def _chosen_task(self) -> Task | None:
        arguments = self.arguments
        if arguments.feedback or arguments.while_driving:
            if arguments.task or arguments.context:
                raise InputError("only guided takes have a --task and a --context")
            return None
        if arguments.task:
            return load_task(arguments.task)
        task = self.earlier.behaviour.task if self.earlier and self.stock.bags else None
        if task and task.name != robot_game(task.actions).name:
            return task
        if arguments.context:
            raise InputError("--context needs a task: add --task NAME_OR_FILE")
        return None

    def _check_task(self, task: Task) -> None:
        earlier = filter(None, self.stock.by_context)
        check_teachable(task, [*self.gestures, NO_COMMAND], [*earlier, *self.arguments.context])
        names = [name for name in task.names if name != FEEDBACK]
        spelt = (task.context_text(task.context_index(c), names) for c in self.arguments.context)
        self.contexts = [*dict.fromkeys(spelt)] or [None]
        every_context(task)  # It refuses a task with too many.

    def _check_correctable(self) -> None:
        path, model = self.workspace.model, self.earlier
        if model is None:
            raise InputError(f"{path} is no model: give -o the file that `run` is driving with")
        if model.behaviour.task.name != robot_game(model.actions).name:
            raise InputError(f"{path} has a task of its own: record a bag, and use `train --task`")
        # Corrections alone would make a far worse model than the one that they replace.
        if self.stock.takes.total() < sum(note.said is not None for note in model.takes):
            raise InputError(f"{path} learned from other takes too: name their bags, --with BAG")

    def _sum_up(self) -> None:
        """Once the screen is given back, also after an error."""
        workspace, lines = self.workspace, [f"Left out: {cause}" for cause in self.stock.unusable]
        if self.model:
            lines += [describe(self.model), self.verdict, *self._motion_lines(self.model)]
        if self._recorded:
            goes_on = "" if self.model else " The same command goes on from them."
            lines.append(f"The takes are in {workspace.recordings}.{goes_on}")
        if workspace.kept:
            lines.append(f"What this replaced is in {workspace.kept}.")
        if self.model:
            lines.append(f"Wrote {workspace.model}. Drive with:\n  {self._run_command()}")
        with suppress(OSError):  # The terminal may have hung up.
            for line in filter(None, lines):
                say(line)

    def _motion_lines(self, model: GestureModel) -> Iterator[str]:
        for action in model.actions:
            if (motion := self.motions.get(action)) is not None:
                yield f"{action}: {motion.linear:g} m/s forwards, {motion.angular:g} rad/s left"
            elif action not in self.bound:
                yield f"{action}: no motion; it is only published on `gesture`"

    def _run_command(self) -> str:
        words = ["behavior-pomdp", "run", "--model", str(self.workspace.model)]
        for path in self.arguments.config:
            words += ["--config", path]
        rest = ros_arguments(self.arguments)
        if self._topic is None:
            words += ["--source", self.arguments.camera or "0"]
        elif self._topic != "image_raw":
            rest = ["-r", f"image_raw:={self._topic}", *rest]
        return shlex.join([*words, "--ros-args", *rest] if rest else words)
