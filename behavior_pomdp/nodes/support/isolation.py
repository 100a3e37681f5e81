"""An environment in which a demo or a test cannot reach a real robot."""

import os
import random
import socket
import sys
from pathlib import Path

from behavior_pomdp.errors import SetupError

# Each of these can name other hosts, which would defeat the limit to this one.
_ROUTES_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "ROS2_EASY_MODE",
    "ROS_LOCALHOST_ONLY",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "CYCLONEDDS_URI",
    "GZ_RELAY",
)
# These keep to the discovery range. rmw_zenoh, for one, ignores it and joins the host's router.
_CONFINABLE = ("rmw_fastrtps_cpp", "rmw_cyclonedds_cpp", "rmw_fastrtps_dynamic_cpp")
# Domain 0 is everybody's default, and the ports of those past 101 lie in Linux's ephemeral range.
_DOMAINS = range(1, 102)


def isolated_environment() -> dict[str, str]:
    """This process's environment, with ROS and Gazebo kept to this host and to an unused domain.

    The domain matters as much as the host: the demo may be started on the robot itself.
    """
    environment = {name: value for name, value in os.environ.items() if name not in _ROUTES_OUT}
    domain = _unused_domain()
    environment.update(
        RMW_IMPLEMENTATION=confinable_middleware(),
        ROS_DOMAIN_ID=str(domain),
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        SKIP_DEFAULT_XML_FILE="1",
        GZ_IP="127.0.0.1",
        GZ_PARTITION=f"behavior_pomdp_{os.getpid()}_{domain}",
    )
    if environment.get("ROS_DISTRO") == "humble":
        # Humble knows only this name for the range, and later releases complain of it.
        environment["ROS_LOCALHOST_ONLY"] = "1"
    return environment


def confinable_middleware() -> str:
    """The user's middleware if it can be kept to this host, or else an installed one that can."""
    if (chosen := os.environ.get("RMW_IMPLEMENTATION", "")) in _CONFINABLE:
        return chosen
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    for name in _CONFINABLE:
        if any(Path(prefix, "lib", f"lib{name}.so").exists() for prefix in prefixes):
            return name
    raise SetupError(
        f"without {_CONFINABLE[0]}, nothing keeps this from reaching a real robot: "
        "source your ROS distribution and install that package, or install the `ros` extra"
    )


def isolate_this_process(folder: Path) -> None:
    """Adopt `isolated_environment`, which children then share, and keep ROS's files in `folder`.

    Importing rclpy fixes the middleware, so call this first, or set `confinable_middleware`.
    """
    environment = {**isolated_environment(), "ROS_HOME": str(folder), "ROS_LOG_DIR": str(folder)}
    os.environ.clear()
    os.environ.update(environment)


def _unused_domain() -> int:
    own = os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0")
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        if str(domain) != own and _is_unused(domain):
            return domain
    raise SetupError("every ROS domain from 1 to 101 is in use on this host; stop some nodes")


def _is_unused(domain: int) -> bool:
    """Whether the domain's multicast port and its first participants' ports are all free."""
    base = 7400 + 250 * domain
    try:
        for port in (base, *range(base + 10, base + 74, 2)):
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True
