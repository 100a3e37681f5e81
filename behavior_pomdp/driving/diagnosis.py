"""From what was seen of a running system to why the robot does not move, and what to do."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from behavior_pomdp.driving import stops


@dataclass
class Survey:
    """What a few seconds of listening showed. Topics have their full names."""

    namespace: str = "/"
    missing_nodes: list[str] = field(default_factory=list)
    camera: str = ""
    """The topic, or the device or file that the tracker has opened."""
    camera_found: bool = False
    best_effort: bool = False
    rate: float = 0.0
    slowest_rate: float = 5.0
    picture_trouble: str = ""
    other_cameras: list[str] = field(default_factory=list)
    command_topic: str = ""
    command_type: str = ""
    """Empty if no executor runs."""
    subscribed_types: list[str] = field(default_factory=list)
    other_bases: list[str] = field(default_factory=list)
    qos_clashes: list[str] = field(default_factory=list)
    simulated_time: bool = False
    clock_advances: bool = False
    without_velocity: str = ""
    blocked_by: str = ""
    model_path: str = ""
    sensors: dict[str, str] = field(default_factory=dict)
    """The executor's diagnostics, which hold what `Health.report` gives."""


@dataclass(frozen=True)
class Finding:
    """The result of one check. It has a remedy if, and only if, something is wrong."""

    check: str
    found: str
    remedy: str = ""


_LATE = (
    "cut the delay, or synchronise the hosts' clocks (chrony); "
    "for a bag or a simulator, publish /clock and set use_sim_time"
)
_REMEDIES = {
    stops.LATE_PICTURES: _LATE,
    stops.LATE_SCANS: _LATE,
    stops.TEACHING: "finish `behavior-pomdp teach`",
    stops.EMERGENCY: "call the service reset_emergency_stop",
    stops.DISABLED: "call the service enable with true",
    stops.NO_WATCHDOG: "start the watchdog beside the executor, in the same namespace",
    stops.NO_PICTURES: "put right what is said above of the camera or the nodes",
    stops.MODELS_DIFFER: "give every node the same model file",
    stops.NO_SCAN: "start the scanner, or correct scan_topic; an empty one drives without it",
    stops.OPERATOR_LOST: "stand in front of the camera, with your head and shoulders in view",
}


def diagnose(survey: Survey) -> list[Finding]:
    """Every check, in the order in which data flows."""
    return [*_nodes(survey), *_camera(survey), *_base(survey), *_executor(survey)]


def _nodes(survey: Survey) -> Iterator[Finding]:
    if survey.missing_nodes:
        yield Finding(
            "nodes",
            f"not running in {survey.namespace}: {', '.join(survey.missing_nodes)}",
            "start `behavior-pomdp run --model FILE`, with the same ROS_DOMAIN_ID as here",
        )
    else:
        yield Finding("nodes", f"all are running in {survey.namespace}")


def _camera(survey: Survey) -> Iterator[Finding]:
    if not survey.camera_found:
        remedy = "start a camera driver, or open a webcam with `run --source 0`"
        if survey.other_cameras:
            remedy = f"give `run` --ros-args -r image_raw:={' or '.join(survey.other_cameras)}"
        yield Finding("camera", f"nobody publishes pictures on {survey.camera}", remedy)
        return
    remedy = "raise the camera's frame rate; in dim light, webcams lower it"
    if survey.best_effort:
        remedy = (
            "large best-effort frames get lost: publish reliably, or run "
            "`sudo sysctl net.core.rmem_max=4194304` and restart; or else " + remedy
        )
    if not survey.rate:
        found = survey.picture_trouble or f"no picture comes from {survey.camera}"
        yield Finding(
            "camera", found, remedy if survey.best_effort else "check the camera's driver"
        )
    elif survey.rate < 0.9 * survey.slowest_rate:
        found = f"{survey.rate:.1f} pictures a second; driving needs {survey.slowest_rate:.1f}"
        yield Finding("frame rate", found, remedy)
    else:
        yield Finding("camera", f"{survey.rate:.1f} pictures a second from {survey.camera}")


def _base(survey: Survey) -> Iterator[Finding]:
    topic, sent, taken = survey.command_topic, survey.command_type, survey.subscribed_types
    if not taken:
        remedy = "start the base's driver, or give `run` --ros-args -r cmd_vel:=ITS_TOPIC"
        if survey.other_bases:
            remedy = f"give `run` --ros-args -r cmd_vel:={' or '.join(survey.other_bases)}"
        yield Finding("base", f"nobody subscribes to {topic}", remedy)
    elif sent and (others := [each for each in taken if each != sent]):
        yield Finding(
            "message type",
            f"{topic} carries {sent}, and a subscriber takes {', '.join(others)}",
            "set command_type to what the base takes, twist or twist_stamped",
        )
    else:
        yield Finding("base", f"{topic} is taken as {', '.join(taken)}")
    for clash in survey.qos_clashes:
        yield Finding("QoS", clash, "give that subscriber the QoS of the publisher")


def _executor(survey: Survey) -> Iterator[Finding]:
    if survey.simulated_time and not survey.clock_advances:
        yield Finding(
            "clock",
            "use_sim_time is set, and no running clock comes on /clock",
            "unpause the simulator and bridge /clock, play the bag with --clock, or unset it",
        )
    if survey.without_velocity:
        yield Finding(
            "velocities",
            f"these actions have none: {survey.without_velocity}",
            "add them under `velocities` or `calls` in a file, and give `run` --config FILE",
        )
    if ahead := survey.sensors.get("ahead"):
        yield Finding(
            "scan",
            f"the way ahead is blocked: {ahead}",
            "clear the way, or check the scanner; if that is part of the robot, raise "
            "footprint_radius; if the bearing is wrong, publish the mounting on TF or set scan_yaw",
        )
    elif "ahead" in survey.sensors:
        yield Finding("scan", f"free ahead; behind, {survey.sensors['behind'] or 'free too'}")
    if survey.blocked_by:
        remedy = _REMEDIES.get(survey.blocked_by, "start the nodes again")
        age = survey.sensors.get(survey.blocked_by.split()[0]) if remedy == _LATE else ""
        found = f"blocked: {survey.blocked_by}" + (f" ({age})" if age else "")
        yield Finding("executor", found, remedy)
    elif survey.command_type and not ahead:
        yield Finding("executor", "ready for a gesture")
