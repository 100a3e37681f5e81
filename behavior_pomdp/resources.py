"""Where things are on this machine: the files that ship beside the code, and ROS's logs."""

import os
from pathlib import Path

from behavior_pomdp.errors import SetupError


def share_path(relative: str) -> Path:
    """The shipped file or folder `relative`, such as "config/behavior_pomdp.yaml".

    A checkout keeps these beside the Python package. pip and colcon put them in
    share/behavior_pomdp under the prefix that also holds the package.
    """
    above = Path(__file__).parents[1:]
    for folder in (above[0], *(prefix / "share" / "behavior_pomdp" for prefix in above)):
        if (folder / "package.xml").is_file() and (folder / relative).exists():
            return folder / relative
    raise SetupError(f"{relative} is missing from this installation. Install the package again.")


def ensure_ros_can_log() -> None:
    """ROS refuses to start if it cannot write its log, by default in ~/.ros/log.

    Without a writable home, have it log to the temporary folder, unless the user chose another.
    """
    if os.environ.get("ROS_LOG_DIR") or os.environ.get("ROS_HOME"):
        return
    logs = Path(os.environ.get("HOME") or os.devnull, ".ros", "log")
    nearest = next(path for path in (logs, *logs.parents) if os.access(path, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        os.environ["ROS_LOG_DIR"] = os.environ.get("TMPDIR") or "/tmp"
