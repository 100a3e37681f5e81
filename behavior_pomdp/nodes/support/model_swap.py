"""Asking a running executor to take up a retrained model."""

import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import Trigger

_RETRY, _PATIENCE = 0.5, 10.0


class ModelSwap(Node):
    """Calls swap_model until the executor, which refuses while the robot moves, accepts."""

    def __init__(self) -> None:
        super().__init__("teacher_swap", start_parameter_services=False)
        self._client = self.create_client(Trigger, "swap_model")
        # `poll` spins this, so that only the main thread touches `wanted` and `outcome`.
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self)
        self.wanted = ""
        """The fingerprint of the model that is still to be swapped in."""
        self.outcome = ""
        self._call: Any = None
        self._called_at, self._called_for = 0.0, ""

    def offer(self, fingerprint: str) -> None:
        """The model file now holds this model."""
        self.wanted, self.outcome = fingerprint, ""

    def poll(self) -> None:
        """Make progress without waiting."""
        waited = time.monotonic() - self._called_at
        if self._call is not None:
            self._executor.spin_once(timeout_sec=0.0)
            if self._call.done():
                self._conclude(self._call.result())
            if self._call.done() or waited > _PATIENCE:
                self._call = None
        elif self.wanted and waited > _RETRY and self._client.service_is_ready():
            self._called_at, self._called_for = time.monotonic(), self.wanted
            self._call = self._client.call_async(Trigger.Request())

    def destroy_node(self) -> None:
        self._executor.shutdown()
        super().destroy_node()

    def _conclude(self, response: Any) -> None:
        if not response.success:
            self.outcome = f"The new model waits: {response.message}."
        elif response.message == self.wanted:
            self.wanted, self.outcome = "", "The robot has the new model."
        elif self._called_for == self.wanted:
            self.wanted = ""
            self.outcome = "The robot keeps its model: it reads another file than this one."
