"""The executor while the robot explores: every stop of driving, and slow, brief motions."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, TimeoutError
from dataclasses import replace

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.nodes.support.executor_base import ExecutorNode
from behavior_pomdp.nodes.support.host import Host
from behavior_pomdp.vision.features import Scene

MOST_LINEAR, MOST_ANGULAR, LONGEST_MOTION = 0.1, 0.3, 1.0
"""m/s, rad/s and s. Lower limits among the parameters still hold."""
_PATIENCE = 2.0


class TrialExecutor(ExecutorNode):
    """Obeys the game and not a model. The members below are for the main thread."""

    def __init__(self, host: Host, motions: Mapping[str, Velocity]) -> None:
        super().__init__(host)
        usual = self.driver.settings
        self.driver.settings = replace(
            usual,
            velocities={**usual.velocities, **motions},
            max_linear=min(usual.max_linear, MOST_LINEAR),
            max_angular=min(usual.max_angular, MOST_ANGULAR),
            motion_time=min(usual.motion_time, LONGEST_MOTION),
            turn_back=False,
        )
        self._requests: deque[Callable[[], None]] = deque()
        self._wake = self.create_guard_condition(self._serve)

    @property
    def moving(self) -> bool:
        """Whether the robot is under way."""
        return self.driver.moving

    @property
    def fault(self) -> str:
        """What keeps it from moving. A gap in the pictures is the game's own doing, and passes."""
        fault = self.driver.health.fault(time.monotonic())
        return "" if fault == stops.NO_PICTURES else fault

    def see(self, scene: Scene) -> None:
        """Note that a picture has been looked at. Without these the robot stops."""

        def note() -> None:
            self.note_picture(scene.time, not scene.subjects)
            self.react()

        self._request(note)

    def attempt(self, action: str) -> str:
        """Do the action once. Returns why not, if it does not."""
        outcome: Future[str] = Future()

        def start() -> None:
            if outcome.set_running_or_notify_cancel():
                # The game decides on a trial now, so it is never too old.
                refusal = self.obey(action, onset=math.inf)
                # An action without a motion is only named on the screen.
                refusal = "" if refusal == stops.NO_VELOCITY else refusal
                if not refusal:
                    self.announce_action(action)
                outcome.set_result(refusal)

        self._request(start)
        try:
            return outcome.result(_PATIENCE)
        except TimeoutError:
            return stops.EXECUTOR_LATE if outcome.cancel() else outcome.result()

    def _request(self, work: Callable[[], None]) -> None:
        # The executor's own tasks may run out of order, which would pass for a jump in time.
        self._requests.append(work)
        self._wake.trigger()

    def _serve(self) -> None:
        while self._requests:
            self._requests.popleft()()
