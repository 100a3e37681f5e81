"""How `run` starts and ends."""

import os
import signal
import sys
import time

import pytest
from behavior_pomdp.msg import Status

from support.faults import ENDLESS, Scene
from support.rig import is_running


@pytest.mark.parametrize(
    ("ending", "options"),
    [
        (signal.SIGINT, ()),
        (signal.SIGTERM, ()),
        (signal.SIGKILL, ()),
        (signal.SIGKILL, ("--separate",)),
    ],
    ids=["SIGINT", "SIGTERM", "SIGKILL", "SIGKILL, separate"],
)
def test_a_signal_stops_the_robot_and_leaves_no_process(
    rig, generated_model, patient, ending, options
):
    scene = Scene(rig, stamped=ending == signal.SIGKILL)
    system = rig.run("--model", generated_model, *options, "--ros-args", *patient, *ENDLESS)
    scene.drive()
    family = system.family()
    assert len(family) == (6 if options else 2)
    system.send_signal(ending)
    rig.wait(lambda: not any(map(is_running, family)), "every process to end")
    rig.wait(lambda: not scene.base.moving, "a stop")
    assert system.wait() == (-ending if ending == signal.SIGKILL else 0)
    assert "Traceback" not in system.output


def test_the_watchdog_is_light_and_run_does_not_go_on_without_it(rig, generated_model, patient):
    scene = Scene(rig)
    system = rig.run("--model", generated_model, "--ros-args", *patient, *ENDLESS)
    scene.drive()
    _, watchdog = system.family()
    with open(f"/proc/{watchdog}/maps") as maps:  # noqa: PTH123
        libraries = maps.read()
    assert "rclpy" in libraries
    assert "llvmlite" not in libraries and "cv2" not in libraries
    os.kill(watchdog, signal.SIGKILL)
    rig.wait(lambda: not scene.base.moving, "a stop")
    assert system.wait(60) == 1
    assert "error: watchdog ended" in system.output


def test_the_watchdog_stops_a_base_that_it_finds_late(rig):
    watchdog = rig.start_node("watchdog")
    driving = Status(commanding=True, linear=0.1, timeout=0.1, command_topic="/cmd_vel")
    rig.publisher(Status, "status").publish(driving)
    rig.wait(lambda: "lost touch" in watchdog.output, "the watchdog to act")
    time.sleep(1.3)  # Longer than its zeros last for a base that it knows.
    base = rig.base()
    assert set(rig.wait(base.velocities, "a command")) == {(0.0, 0.0)}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--model", "missing.npz"], "missing.npz"),
        (["--model", __file__, "--separate"], __file__),
        (["--config", "missing.yaml"], "missing.yaml"),
        (["--source", "missing.mp4"], "missing.mp4"),
        (["--source", "987"], "no camera /dev/video987"),
        (["--nodes", "watchdg"], "did you mean 'watchdog'"),
        (["--ros-args", "-p", "max_liner:=1"], "did you mean 'max_linear'"),
        (["--ros-args", "--frobnicate"], "--frobnicate"),
    ],
)
def test_bad_input_gets_one_line(rig, generated_model, words, cause):
    system = rig.run("--model", generated_model, *words)
    assert system.wait(60) == 1
    waits = ("Still starting", "Compiling")
    [line] = [line for line in system.output.splitlines() if not line.startswith(waits)]
    assert line.startswith("error: ") and cause in line


def test_code_still_compiles_where_no_folder_is_writable(rig):
    script = rig.folder / "kernels.py"
    script.write_text(
        "from behavior_pomdp.compiled import kernel\n"
        "def double(x): return 2 * x\n"
        "def triple(x): return 3 * x\n"
        "print(kernel(double)(kernel(triple)(7)))\n"
    )
    # A file in each folder's place is unwritable even to root.
    (rig.folder / "__pycache__").touch()
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(script))
    process = rig.start([sys.executable, script], NUMBA_CACHE_DIR="", **nowhere)
    assert process.wait(60) == 0
    assert process.output.count("Set NUMBA_CACHE_DIR") == 1
    assert "42" in process.output.splitlines()
