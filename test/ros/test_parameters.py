import pytest

from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import InputError
from behavior_pomdp.nodes.support.parameters import NODES, Parameters, driving_settings
from behavior_pomdp.resources import share_path

EXECUTOR = "policy_executor:\n  ros__parameters:\n"


@pytest.fixture
def read(tmp_path):
    def read(text, *words):
        (tmp_path / "robot.yaml").write_text(text, encoding="utf-8")
        parameters = Parameters(["--params-file", str(tmp_path / "robot.yaml"), *words])
        return driving_settings(parameters.of("policy_executor"))

    return read


def test_a_file_changes_only_what_it_names(read):
    found = read(
        EXECUTOR + "    max_linear: 1\n    motion_time: 1,5\n    velocities:\n"
        "      Gire à droite: {angular: -1}\n      forward: {linear: 0.3}\n"
    )
    assert (found.max_linear, found.motion_time, found.max_angular) == (1.0, 1.5, 1.0)
    assert isinstance(found.max_linear, float)
    assert found.velocities["gire à droite"] == Velocity(0.0, -1.0)
    assert found.velocities["forward"] == Velocity(0.3, 0.0)
    assert found.velocities["left"].angular > 0


def test_rules_come_after_files_and_other_words_go_on_to_ros(read):
    rules = ["-p", "max_linear:=2", "-p", "velocities.left.linear:=0.1"]
    found = read(EXECUTOR + "    max_linear: 1\n", *rules, "-p", "policy_executor:turn_back:=True")
    assert (found.max_linear, found.turn_back) == (2.0, True)
    assert found.velocities["left"] == Velocity(0.1, 0.15)
    words = ["--ros-args", "-r", "a:=b", "-p", "source:=0"]
    assert Parameters(words).other_arguments == words[:3]
    assert Parameters(words).of("camera_tracker")["source"] == "0"
    assert Parameters(["-p", "model:='e\u0301.npz'"]).of("watchdog")["model"] == "e\u0301.npz"


def limited(heading, speed=0.1):
    return f"{heading}:\n  ros__parameters:\n    max_linear: {speed}\n"


@pytest.mark.parametrize(
    "heading",
    [
        "policy_executor",
        "/**",
        "/**/policy_executor",
        "/one/policy_executor",
        "/one/**",
        "one:\n policy_executor",
    ],
)
def test_sections_find_a_node_in_a_namespace(read, heading):
    others = "amcl: {ros__parameters: {scan_topic: scan}}\n"
    others += "camera: {ros__parameters: {frame_id: eye, use_sim_time: true}}\n"
    others += "teleop: {ros__parameters: {max_linear: 1, axis: 2, button: 3}}\n"
    assert read(limited(heading) + others, "-r", "__ns:=/one").max_linear == 0.1


@pytest.mark.parametrize("heading", ["/two/policy_executor", "/two/**", "/policy_executor"])
def test_a_section_for_another_namespace_needs_one_for_this_namespace(read, heading):
    for beside in ("", limited("/**", 0.3), "/one/watchdog: {ros__parameters: {}}"):
        with pytest.raises(InputError, match=r"line 3: .* would not reach /one/policy_executor"):
            read(limited(heading) + beside, "-r", "__ns:=/one")
    shared = limited("/one/policy_executor", 0.2) + limited(heading)
    assert read(shared, "-r", "__ns:=/one").max_linear == 0.2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EXECUTOR + "    max_liner: 1\n", "line 3.*did you mean 'max_linear'"),
        (EXECUTOR + "    mirrored: true\n", "belongs to camera_tracker"),
        (EXECUTOR + "    max_linear: fast\n", "must be a number"),
        (EXECUTOR + "    max_linear: .nan\n", "must be a number"),
        (EXECUTOR + "    scan_topic:\n", "'scan_topic' is empty"),
        (EXECUTOR + "    picture_timeout: 0\n", "above zero"),
        (EXECUTOR + "    command_rate: 2\n", "command_rate is 2"),
        (EXECUTOR + "    command_type: stamped\n", "twist_stamped"),
        (EXECUTOR + "    velocities:\n      left: {anglar: 1}\n", "did you mean 'angular'"),
        (EXECUTOR + "    velocities:\n      left:\n", "give 'left'"),
        ("policy_executer:\n  ros__parameters:\n    max_linear: 1\n", "'policy_executor'"),
        ("policy_executor:\n  ros_parameters:\n    max_linear: 1\n", "two underscores"),
        ("policy_executor:\n  max_linear: 1\n", "ros__parameters"),
        ("max_linear: 1\n", "ros__parameters"),
        ("amcl:\n  ros__parameters:\n    alpha1: 0.2\n", "no section"),
        (limited("/robot1/policy_executor"), "would not reach /policy_executor.*__ns"),
        (limited("/**") + limited("executor"), "for policy_executor, and no node is called"),
        (limited("/**") + limited("/**/driver"), "no node is called 'driver'"),
        (limited("/**") + "executor: {ros__parameters: {scan_topic: a}}", "called 'executor'"),
        (limited("/**") + "eye: {ros__parameters: {mirrored: true}}", "for camera_tracker"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "rule",
    [
        "max_liner:=1",
        "max_linear=1",
        "velocities.left:=1",
        "x:model:=a",
        "/one/policy_executor:max_linear:=1",
    ],
)
def test_a_wrong_rule_is_named(rule):
    with pytest.raises(InputError, match=f"-p '{rule}'"):
        Parameters(["-p", rule])


def test_a_misspelt_action_cannot_leave_the_default_speed_in_force(read):
    found = read(EXECUTOR + "    velocities:\n      foward: {linear: 0.01}\n")
    with pytest.raises(InputError, match="did you mean 'forward'"):
        found.without_velocity(["forward", "left"])
    assert found.without_velocity(["left", "wave", "none"]) == ["wave"]


def test_a_copy_of_the_shipped_file_changes_nothing():
    copy = Parameters(["--params-file", str(share_path("config/behavior_pomdp.yaml"))])
    assert [copy.of(kind) for kind in NODES] == [Parameters().of(kind) for kind in NODES]
