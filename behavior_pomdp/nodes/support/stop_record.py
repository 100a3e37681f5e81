"""The emergency stop on disk, so that it outlasts the executor and a power cut."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from rclpy.node import Node


class StopRecord:
    """A file that exists while the stop of this node's ROS domain and namespace holds."""

    def __init__(self, node: Node) -> None:
        name = quote(f"emergency_stop_{node.context.get_domain_id()}{node.get_namespace()}", "")
        home = Path(os.environ.get("ROS_HOME") or "~/.ros")
        # The second place serves a robot whose home folder is read-only.
        self._paths = [
            Path(os.path.expanduser(home), "behavior_pomdp", name),  # noqa: PTH111
            Path(tempfile.gettempdir(), f"behavior_pomdp_{os.getuid()}", name),
        ]

    def found(self) -> Path | None:
        """The file, if the stop holds."""
        return next((path for path in self._paths if os.access(path, os.F_OK)), None)

    def write(self) -> bool:
        """Record the stop. Returns whether that could be done."""
        for path in self._paths:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("w") as file:
                    os.fsync(file.fileno())
                return True
        return False

    def erase(self) -> None:
        """Forget the stop, where that is permitted."""
        for path in self._paths:
            with suppress(OSError):
                path.unlink()
