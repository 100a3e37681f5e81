"""The ARL node: one person's `tracks` in, and the other's part out on `avatar`."""

import time

from sensor_msgs.msg import JointState

from behavior_pomdp.arl.files.models import load_reactions, save_reactions
from behavior_pomdp.arl.reactor import Reactor
from behavior_pomdp.arl.series import Pacer, longest_gap
from behavior_pomdp.arrays import Floats
from behavior_pomdp.errors import OutputError
from behavior_pomdp.nodes.support.avatar_base import (
    AvatarNode,
    Placement,
    TrackReader,
    state_message,
)
from behavior_pomdp.nodes.support.plain import run_plain
from behavior_pomdp.nodes.support.spinning import restart, steady_timer


class ReactorNode(AvatarNode):
    """Steps with the partner's stamps, so a bag gives the same answers at any speed.

    When they fall silent it steps by the steady clock, and the avatar comes to rest.
    """

    def __init__(self, placement: Placement | None = None) -> None:
        super().__init__("reactor", placement)
        model = load_reactions(self.needed_path("model"))
        options = {name: self.values[name] for name in ("plays", "reaction", "feedback", "learn")}
        self._reactor = reactor = Reactor(model, **options)
        self._output = self.path("save_model")
        if self._output and (self._output.exists() or not self._output.parent.is_dir()):
            raise OutputError(
                f"cannot write {self._output}: name a new file in a folder that exists"
            )
        self._interval, self._pacer = model.interval, Pacer(model.interval)
        self._own, self._other = map(model.channels.parts, (reactor.plays, reactor.partner))
        self._stand_in, self._partner = TrackReader(self, self._own), TrackReader(self, self._other)
        self._shown: tuple[float, Floats | None] = (0.0, None)
        self._avatar = self.create_publisher(JointState, "avatar", 10)
        self._prediction = self.create_publisher(JointState, f"{reactor.partner}/prediction", 1)
        self.create_subscription(JointState, f"{reactor.partner}/tracks", self._on_partner, 30)
        self.create_subscription(JointState, f"{reactor.plays}/tracks", self._on_stand_in, 1)
        self._silence = steady_timer(self, self._interval, self._on_silence)

    def close(self) -> None:
        if self._output:
            save_reactions(self._reactor.model, self._output)

    def _on_stand_in(self, message: JointState) -> None:
        if (values := self._stand_in.read(message)) is not None:
            self._shown = time.monotonic(), values

    def _on_partner(self, message: JointState) -> None:
        # The pacer bridges a message that is left out, and a run of them is a silence.
        if (values := self._partner.read(message)) is not None:
            restart(self._silence, longest_gap(self._interval))
            for moment, seen in self._pacer.add(self.stamp_of(message) * 1e-9, values):
                self._step(moment, seen)

    def _on_silence(self) -> None:
        restart(self._silence, self._interval)
        self._step(self.get_clock().now().nanoseconds * 1e-9, None)

    def _step(self, stamp: float, seen: Floats | None) -> None:
        heard_at, shown = self._shown
        fresh = time.monotonic() - heard_at < longest_gap(self._interval)
        answer = self._reactor.step(seen, shown if fresh else None)
        if answer.expected is not None and answer.expected_change is not None:
            speeds = answer.expected_change / self._interval
            then = stamp + self._interval
            self._prediction.publish(state_message(then, self._other, answer.expected, speeds))
        self._avatar.publish(state_message(stamp, self._own, answer.avatar))


def main() -> int:
    """Run this node."""
    return run_plain(ReactorNode)


if __name__ == "__main__":
    raise SystemExit(main())
