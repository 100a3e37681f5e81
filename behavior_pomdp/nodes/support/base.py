"""What every driving node has: checked parameters, a regular look at the graph, diagnostics."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.parameter import Parameter

from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.host import Host
from behavior_pomdp.nodes.support.parameters import BINDINGS
from behavior_pomdp.nodes.support.spinning import PolledNode

if TYPE_CHECKING:
    from behavior_pomdp.model import GestureModel

_DIAGNOSTICS_PERIOD = 1.0


def open_model(path: str) -> "GestureModel":
    """The model that the `model` parameter names."""
    # The watchdog shares this module, and must not pay for numba.
    from behavior_pomdp.storage.models import load_model

    if not path:
        raise InputError("no model is given: add --ros-args -p model:=FILE")
    return load_model(Path(path).expanduser())


class HostedNode(PolledNode):
    """A node that a `Host` runs. Its parameters are fixed at the start, but for `changeable`."""

    def __init__(self, kind: str, host: Host, changeable: tuple[str, ...] = ()) -> None:
        try:
            super().__init__(kind)
        except (NameValidationException, RuntimeError) as error:
            raise InputError(f"cannot start {kind}: {str(error).splitlines()[0]}") from error
        self.host = host
        self.values: dict[str, Any] = host.parameters.of(kind, self.get_fully_qualified_name())
        for name, value in self.values.items():
            if name == "use_sim_time":
                self.set_parameters([Parameter(name, value=value)])
            elif name.partition(".")[0] not in BINDINGS:
                descriptor = ParameterDescriptor(read_only=name not in changeable)
                self.declare_parameter(name, value, descriptor)
        self.add_on_set_parameters_callback(_refuse_bindings)
        self.declare_bindings(self.values)

    def declare_bindings(self, values: Mapping[str, Any]) -> None:
        """Have `ros2 param` show the velocities and calls in `values`, and no earlier ones."""
        # A parameter that is declared read-only could never be replaced.
        self.remove_on_set_parameters_callback(_refuse_bindings)
        for group in BINDINGS:
            for name in self.get_parameters_by_prefix(group):
                self.undeclare_parameter(f"{group}.{name}")
        for name, value in values.items():
            if isinstance(value, Velocity):
                for part, speed in vars(value).items():
                    self.declare_parameter(f"{name}.{part}", speed)
            elif name.partition(".")[0] in BINDINGS and value:
                self.declare_parameter(name, value)
        self.add_on_set_parameters_callback(_refuse_bindings)

    def clocks(self) -> list[float]:
        """What a sensor may be stamping by: the wall clock, and simulated time once it runs, s."""
        return [each for each in (time.time(), self.get_clock().now().nanoseconds * 1e-9) if each]


def _refuse_bindings(changes: list[Parameter]) -> SetParametersResult:
    if any(change.name.partition(".")[0] in BINDINGS for change in changes):
        reason = "velocities and calls are read-only: change their file, and call swap_model"
        return SetParametersResult(successful=False, reason=reason)
    return SetParametersResult(successful=True)


class Diagnostics:
    """A node's entry on /diagnostics."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._sent_at = 0.0

    def due(self) -> bool:
        """Whether it is time for a report, and somebody would read it."""
        waited = time.monotonic() - self._sent_at
        return waited >= _DIAGNOSTICS_PERIOD and self._publisher.get_subscription_count() > 0

    def report(self, trouble: str, values: Mapping[str, object]) -> None:
        """Publish a warning, or that all is well if `trouble` is empty."""
        self._sent_at = time.monotonic()
        entry = DiagnosticStatus(
            level=DiagnosticStatus.WARN if trouble else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=trouble or "ok",
            hardware_id="behavior_pomdp",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[entry])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
