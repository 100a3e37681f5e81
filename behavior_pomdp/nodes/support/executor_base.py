"""What every executor does, whoever decides: `cmd_vel` and `status` out, under the watchdog."""

import math
import time

from std_msgs.msg import Bool, String

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.driver import Driver
from behavior_pomdp.driving.velocity import ZERO
from behavior_pomdp.msg import Status
from behavior_pomdp.nodes.support.base import Diagnostics, HostedNode
from behavior_pomdp.nodes.support.claim import Claim
from behavior_pomdp.nodes.support.commands import (
    STAMPED_BY_DEFAULT,
    TYPE_NAMES,
    CommandPublisher,
    subscribed_types,
)
from behavior_pomdp.nodes.support.context import MovingContext
from behavior_pomdp.nodes.support.host import Host
from behavior_pomdp.nodes.support.parameters import driving_settings
from behavior_pomdp.nodes.support.safety_inputs import SafetyInputs
from behavior_pomdp.nodes.support.scanner import Scanner
from behavior_pomdp.nodes.support.spinning import restart, steady_timer

_LAST_ZEROS = 4
_IDLE_PERIOD = 0.25
"""s between statuses while no commands are due."""
# A fault is logged once it has stopped the robot or has lasted this long, s.
_WORTH_A_WARNING = 5.0
_ORDINARY = (stops.FINISHED, stops.GESTURE, stops.SHUTDOWN, stops.ARRIVED, stops.CALLED)
_DETAILS = {
    stops.LATE_PICTURES: ("pictures",),
    stops.LATE_SCANS: ("scans",),
    stops.OBSTACLE: ("ahead", "behind"),
}


class ExecutorNode(HostedNode):
    """Sends what `driver` commands. A subclass tells it of pictures, and of actions by `obey`."""

    def __init__(self, host: Host, changeable: tuple[str, ...] = ()) -> None:
        super().__init__("policy_executor", host, changeable)
        self._claim = Claim(self)
        self.driver = Driver(driving_settings(self.values))
        self.fingerprint = ""
        """Of the model that decides, if one does."""
        self.held_back = ""
        """For the status: why a movement was not obeyed."""
        self.facts: dict[str, object] = {}
        """A subclass's additions to the diagnostics."""
        self.guarded = not self.driver.settings.require_watchdog
        """Whether the watchdog has answered, or need not."""
        self._clock_time = 0
        self._status, self._status_since, self._warned = Status(), time.monotonic(), False
        self._subscribed_types: set[str] = set()
        kind = self.values["command_type"]
        stamped = STAMPED_BY_DEFAULT if kind == "auto" else kind == "twist_stamped"
        self._commands = CommandPublisher(self, "cmd_vel", stamped)
        self._statuses = self.create_publisher(Status, "status", 10)
        self._takes = self.create_publisher(String, "training/take", 10)
        self._actions = self.create_publisher(String, "training/action", 10)
        self.moving_context = MovingContext(self)
        self._diagnostics = Diagnostics(self)
        self._timer = steady_timer(self, _IDLE_PERIOD, self._tick)
        self.create_subscription(Bool, "watchdog/stopping", self._on_watchdog, 1)
        self._inputs = SafetyInputs(self, self.driver, self.react)
        self._scanner = Scanner(self, self.driver.health, self.react)

    def note_picture(self, stamp: float, operator_lost: bool, same_model: bool = True) -> None:
        """As `Driver.see`, at this moment."""
        self.driver.see(time.monotonic(), stamp, operator_lost, same_model, self.clocks())
        if not self.driver.health.pictures.comparable:
            self.get_logger().warning(
                "the pictures are stamped by another clock, so a steady delay cannot be noticed: "
                "for a bag or a simulator, publish /clock and set use_sim_time",
                once=True,
            )

    def obey(self, action: str, onset: float, continued: bool = False, served: bool = True) -> str:
        """As `Driver.obey`, and send the first command at once."""
        refusal = self.driver.obey(time.monotonic(), action, onset, continued, served)
        if not continued:
            if not self._commands.is_heard:
                self._follow_subscribers()
            self._tick()
        self.react()
        return refusal

    def react(self) -> None:
        """Send a change now, and do not wait for the next command or heartbeat."""
        now = time.monotonic()
        self.driver.check(now)
        if self._state(now) != (self._status.state, self._status.reason):
            self._tick()

    def explain(self, reason: str) -> str:
        """A reason for a stop or a refusal, with the measurements behind it."""
        seen = self.driver.health.report()
        details = [f"{key}: {seen[key]}" for key in _DETAILS.get(reason, ()) if seen.get(key)]
        return f"{reason} ({'; '.join(details)})" if details else reason

    def announce(self, start: float, end: float) -> None:
        """Tell any recorder the stamps of the take that the next actions answer."""
        self._takes.publish(String(data=f"window {start:.6f} {end:.6f}"))

    def announce_action(self, action: str) -> None:
        """Tell any recorder what the next answer on training/feedback is about."""
        self._actions.publish(String(data=action))

    def after_command(self, now: float) -> None:
        """Called once each status, and any command with it, has gone out."""

    def poll(self) -> None:
        self._claim.poll()
        self._inputs.poll()
        self._scanner.poll()
        self._follow_subscribers()
        if not self.guarded:
            self._tick()
        if self._diagnostics.due():
            blocked = self._status.state == Status.BLOCKED
            values = {
                "state": self._status.state,
                "last stop": self.driver.last_stop,
                "command_type": self.values["command_type"],
                "use_sim_time": self.get_parameter("use_sim_time").value,
                "picture_timeout": self.driver.settings.picture_timeout,
                "scan_topic": self.driver.settings.scan_topic,
                **self.driver.health.report(),
                **self.facts,
            }
            self._diagnostics.report(self._status.reason if blocked else "", values)

    def close(self) -> None:
        self.driver.latch(time.monotonic(), stops.SHUTDOWN)
        for _ in range(_LAST_ZEROS):
            self._tick()
            time.sleep(0.04)
        self._status.commanding = False
        self._statuses.publish(self._status)
        time.sleep(0.04)

    def _on_watchdog(self, stopping: Bool) -> None:
        self.driver.health.unanswered_since = math.inf
        self.guarded = True
        if stopping.data and self.driver.moving:
            self.driver.halt(time.monotonic(), stops.EXECUTOR_LATE)
            self._tick()

    def _state(self, now: float) -> tuple[str, str]:
        driver = self.driver
        fault = driver.health.fault(now)
        if (hindrance := driver.hindrance(now)) == stops.OPERATOR_LOST:
            return Status.BLOCKED, hindrance
        if driver.moving:
            return Status.TURNING_BACK if driver.turning_back else Status.MOVING, fault or hindrance
        if driver.errand:
            return Status.CALLING, fault
        return (Status.BLOCKED, fault) if fault else (Status.STANDING, driver.last_stop)

    def _tick(self) -> None:
        """Publish the status and, if one is due, a command."""
        now, driver, before = time.monotonic(), self.driver, self._status
        clock_time, self._clock_time = self._clock_time, self.get_clock().now().nanoseconds
        if self._clock_time < clock_time:
            driver.halt(now, stops.TIME_JUMP)
        velocity = driver.command(now)
        state, reason = self._state(now)
        self._status = Status(
            state=state,
            reason=reason,
            action=driver.action or driver.errand,
            linear=(velocity or ZERO).linear,
            angular=(velocity or ZERO).angular,
            commanding=velocity is not None,
            timeout=driver.settings.watchdog_timeout,
            model=self.fingerprint,
            command_topic=self._commands.topic,
            stamped=self._commands.stamped,
            frame_id=self.values["frame_id"],
            operator_identity=-1 if driver.operator is None else driver.operator,
            held_back=self.held_back,
        )
        # The watchdog hears first, so that no command is ever unguarded.
        self._statuses.publish(self._status)
        driver.health.unanswered_since = min(driver.health.unanswered_since, now)
        if velocity is not None:
            self._commands.send(velocity, self.values["frame_id"])
        restart(self._timer, _IDLE_PERIOD if velocity is None else driver.next_command(now) - now)
        self.moving_context.publish(driver.moving or bool(driver.errand))
        self._log_stop(before, now)
        self.after_command(now)

    def _log_stop(self, before: Status, now: float) -> None:
        state, reason = self._status.state, self._status.reason
        if (state, reason) != (before.state, before.reason):
            self._status_since, self._warned = now, False
        stopped = before.state == Status.MOVING != state
        stuck = state == Status.BLOCKED and now - self._status_since > _WORTH_A_WARNING
        if (stopped or stuck) and reason not in _ORDINARY and not self._warned:
            self._warned = True
            self.get_logger().warning(f"stopped: {self.explain(reason)}")
        elif state == Status.MOVING and reason and reason != before.reason:
            words = f"{self._status.action}: {self.explain(reason)}"
            self.get_logger().warning(words, throttle_duration_sec=_WORTH_A_WARNING)

    def _follow_subscribers(self) -> None:
        """Take the type that the subscribers take, or else say why they will hear nothing."""
        commands = self._commands
        # A base that is being driven must get its zeros in the type that set it going.
        if commands.is_heard and self._status.commanding:
            return
        types = subscribed_types(self, commands.topic)
        if self.values["command_type"] == "auto" and types == {TYPE_NAMES[not commands.stamped]}:
            commands.destroy()
            self._commands = commands = CommandPublisher(self, "cmd_vel", not commands.stamped)
        unserved = types - {TYPE_NAMES[commands.stamped]}
        if unserved and types != self._subscribed_types:
            self.get_logger().warning(
                f"{commands.topic} carries {TYPE_NAMES[commands.stamped]}, but a subscriber takes "
                f"{', '.join(sorted(unserved))}: set command_type to what the base takes, "
                "twist or twist_stamped"
            )
        self._subscribed_types = types
