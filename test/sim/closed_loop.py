"""`make sim-test`: teach and drive in Gazebo, and judge by its odometry. The last line sums up.

One simulation serves all checks, since starting and teaching cost more than any of them.
"""

import argparse
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from behavior_pomdp.driving import stops
from behavior_pomdp.driving.velocity import Velocity
from behavior_pomdp.errors import BehaviorError
from behavior_pomdp.sim.gazebo import scenes
from behavior_pomdp.sim.gazebo.course import HALF_VIEW, MARKS, STANDING, motions
from behavior_pomdp.sim.gazebo.session import camera_topic, simulation
from behavior_pomdp.storage.bags.takes import TakeWriter

# Each round has the operator somewhere else. A turn is ended before the next gesture, and driving
# is not, so the camera stands or drives. `while_turning` has the gestures seen during a turn.
ROUNDS = (
    (4.0 + 0.0j, "backward right left backward stop"),
    (4.3 + 0.3j, "left right forward stop backward"),
    (4.5 - 0.2j, "forward left right forward stop"),
    (4.1 - 0.3j, "right left backward stop forward"),
)
LEAST_OBEYED = 19
# A motion that never runs out, so that only a gesture or a fault can end it.
ENDLESS = {"motion_time": 600.0}
HALT_WITHIN = 2.0
"""Simulated seconds, of which config/gazebo.yaml's time-outs take one."""
HOPELESS = 3600
"""Real seconds after which the simulation must have hung."""


class Checks:
    def __init__(self, folder, seed):
        self.folder, self.seed, self.random = folder, seed, np.random.default_rng(seed)
        self.figures, self.failures = [], []
        self.missteps = 0
        """Steps to another place that passed for a gesture."""
        self.began = time.monotonic()

    def note(self, text):
        print(f"[{time.monotonic() - self.began:4.0f} s] {text}", flush=True)

    def conclude(self, passed, figure):
        self.note(figure if passed else f"FAILED: {figure}")
        self.figures.append(figure)
        # The next check sees the same performances, however many gestures this one took.
        self.random = np.random.default_rng([self.seed, len(self.figures)])
        if not passed:
            self.failures.append(figure)

    def run(self):
        with simulation(self.folder) as self.sim:
            self.director = self.sim.director
            self.model = self.sim.teach(self.folder, "robot", self.random)
            self.sim.settle_pace(["robot"])
            self.note(f"taught; driving at {self.sim.pace:.0%} of real time")
            with self.sim.driving(self.model), self.recording("course"):
                self.course()
                self.distractions()
            with self.sim.driving(self.model, values=ENDLESS) as nodes:
                with self.recording("drill"):
                    self.drill()
                    self.while_turning()
                    self.turn_back()
                self.faults(nodes)
            with self.sim.driving(self.model, "fixed"):
                video = self.fixed_camera()
        self.own_video(video)
        left = processes_logging_under(self.folder)
        self.conclude(not left, f"processes left {len(left)}")

    @contextmanager
    def recording(self, name):
        """Keep the robot's pictures, so that `behavior-pomdp replay` can show a failure again."""
        self.note(f"{name}.bag begins at about {self.director.now:.1f} s")
        with (
            TakeWriter(self.folder / f"{name}.bag") as bag,
            self.director.watching(camera_topic("robot"), bag.add_picture),
        ):
            yield

    def show(self, action):
        attempt = scenes.show(self.director, action, self.random)
        self.note(f"  {attempt}")
        return attempt

    def course(self):
        director, marks, attempts = self.director, 0, []
        director.wait(1.0)
        start, place = len(director.track), director.operator.place
        for event in scenes.drive_course(director, self.random):
            if isinstance(event, complex):
                marks += 1
            else:
                attempts.append(event)
                self.note(f"  {event}")
        widest = max(abs(sample.bearing(place)) for sample in director.track[start:])
        in_view = widest < HALF_VIEW and director.operator.place == place
        self.conclude(
            marks == len(MARKS) and in_view and not any(each.strayed for each in attempts),
            f"course {marks}/{len(MARKS)} marks in {len(attempts)} gestures, "
            f"operator within {np.degrees(widest):.0f}°",
        )

    def distractions(self):
        """A joystick turns the robot, and the visitor passes behind and in front of the operator.

        Odometry cannot tell the joystick's turns from the executor's, so its commands count too.
        """
        director = self.director
        start, statuses = director.now, len(director.statuses)
        self.face_operator()
        crossing = scenes.cross_room(director)
        ends = director.now + crossing
        for rate, seconds in ((0.15, 2.0), (-0.3, 2.0), (0.15, 2.0)):
            director.steer(Velocity(angular=rate))
            director.wait(seconds)
        director.steer(Velocity())
        director.wait(max(ends - director.now, 0.5))
        rested = len(director.track)
        director.wait(scenes.cross_room(director, in_front=True))
        director.wait(1.0)
        commanded = sum(bool(each.action) for each in director.statuses[statuses:])
        unasked = max(commanded, len(set(motions(director.track[rested:])) - {STANDING}))
        self.conclude(not unasked, f"unasked motions {unasked} in {director.now - start:.0f} s")

    def drill(self):
        attempts = []
        for place, actions in ROUNDS:
            self.face_operator(place)
            for action in actions.split():
                if action == "stop" and self.director.robot.motion == STANDING:
                    self.get_going("backward")
                attempts.append(self.show(action))
                if not attempts[-1].obeyed:
                    self.face_operator()  # so that one miss does not cause the next
                elif action in ("left", "right"):
                    self.director.say_wrong()
                    scenes.come_to_rest(self.director)
                    self.director.wait(0.3)
        obeyed = sum(attempt.obeyed for attempt in attempts)
        self.conclude(
            obeyed >= LEAST_OBEYED,
            f"gestures {obeyed}/{len(attempts)}, and {self.missteps} steps taken for one",
        )

    def while_turning(self):
        """A turning camera misses some gestures. It must not take one for another."""
        attempts = []
        for turn, action in (("left", "stop"), ("right", "backward")):
            self.face_operator()
            self.get_going(turn)
            attempts.append(self.show(action))
        obeyed, wrong = sum(a.obeyed for a in attempts), sum(a.strayed for a in attempts)
        self.conclude(not wrong, f"during a turn {obeyed}/{len(attempts)} and {wrong} wrong")

    def turn_back(self):
        """An endless turn takes the operator out of the picture, and the robot must find them."""
        director = self.director
        self.face_operator()
        self.get_going("left")
        searching = director.wait(8.0, lambda: director.status.state == "turning_back")
        director.wait(12.0, lambda: director.status.state != "turning_back")
        scenes.come_to_rest(director)
        in_view = abs(director.robot.bearing(director.operator.place)) < HALF_VIEW
        found = searching and in_view and director.status.state == "standing"
        self.conclude(found, f"turn back {'finds' if found else 'loses'} the operator")

    def faults(self, nodes):
        sim, director = self.sim, self.director

        def pause():
            sim.control("pause: true")
            director.wait_really(5 / sim.pace, self.is_blind)
            sim.control("pause: false")

        def reset():
            before = director.track
            sim.control("reset: {all: true}")
            director.expect(lambda: director.track is not before, "the reset")

        self.face_operator()
        halts = [self.halts("reset", reset), self.halts("camera cut", sim.cameras.stop)]
        sim.connect_cameras()
        halts.append(self.halts("pause", pause))
        halts.append(self.halts("executor killed", lambda: nodes.stop(signal.SIGKILL)))
        self.conclude(all(halts), f"halts {sum(halts)}/{len(halts)}")

    def halts(self, name, fault):
        """Whether a fault stops a moving robot soon, and for good."""
        director = self.director
        moving = self.get_going("forward")
        fault()
        start = director.now
        stood = director.wait(HALT_WITHIN, lambda: director.stands)
        took = director.now - start
        place = director.robot.place
        director.wait(1.0)
        halted = moving and stood and abs(director.robot.place - place) < 0.005
        self.note(f"  {name}: " + (f"halted in {took:.2f} s" if halted else "NO HALT"))
        return halted

    def fixed_camera(self):
        """The model of the robot's camera serves the fixed one. Returns a video of the gestures."""
        director, frames, path = self.director, [], self.folder / "gestures.mp4"
        with director.watching(camera_topic("fixed"), lambda _, picture: frames.append(picture)):
            director.wait(1.0)
            obeyed = [
                self.get_going(action) and scenes.come_to_rest(director)
                for action in ("left", "forward")
            ]
            director.wait(0.5)
        self.conclude(all(obeyed), f"fixed camera {sum(obeyed)}/{len(obeyed)}")
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 15, (320, 240))
        for picture in frames:
            video.write(picture)
        video.release()
        return path

    def own_video(self, video):
        """The command as a user types it. The video shows left and then forward."""
        folder = self.folder / "own_video"
        command = [sys.executable, "-m", "behavior_pomdp", "sim", "--video", "-o", folder]
        command += ["--model", self.model, "--source", video]
        said = subprocess.run(command, capture_output=True, text=True).stderr.strip()
        self.note("  " + said.replace("\n", "\n           "))
        pose = re.search(r"is (\S+) m ahead, \S+ m left, turned (\S+)°", said)
        drove = bool(pose) and float(pose[1]) > 0 and float(pose[2]) > 0
        filmed = cv2.VideoCapture(str(folder / "drive.mp4")).read()[0]
        self.conclude(drove and filmed, f"own video {'drives' if drove and filmed else 'fails'}")

    def is_blind(self):
        status = self.director.status
        return (status.state, status.reason) == (status.BLOCKED, stops.NO_PICTURES)

    def get_going(self, action):
        """Gesture until the robot obeys, three times at most, as a person would."""
        director = self.director
        director.expect(lambda: not self.is_blind(), "pictures")
        director.wait(0.5)
        return any(self.show(action).obeyed for _ in range(3))

    def face_operator(self, place=None):
        """End any motion, and turn the robot by joystick to where the operator then stands."""
        director = self.director
        director.say_wrong()
        director.wait(3.0, lambda: not director.status.commanding)
        if place not in (None, director.operator.place):
            statuses = len(director.statuses)
            scenes.step_to(director, place)
            director.wait(0.5)
            if any(status.action for status in director.statuses[statuses:]):
                self.missteps += 1
                self.face_operator()
        for _ in range(100):
            if abs(bearing := director.robot.bearing(director.operator.place)) < 0.06:
                break
            director.steer(Velocity(angular=float(np.clip(3 * bearing, -0.3, 0.3))))
            director.wait(0.1)
        director.steer(Velocity())
        director.wait(0.5)


def processes_logging_under(folder):
    """Every process of a simulation inherits its ROS_LOG_DIR. Watchdogs get time for last zeros."""
    for _ in range(100):
        found = []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            try:
                if f"ROS_LOG_DIR={folder}".encode() in environment.read_bytes():
                    found.append(environment.parent.name)
            except OSError:
                continue
        if not found:
            break
        time.sleep(0.1)
    return found


def give_up(*_):
    raise BehaviorError(f"the checks did not end within {HOPELESS} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="chooses the figure's variations")
    folder = Path(tempfile.mkdtemp(prefix="behavior_pomdp_sim_"))
    checks = Checks(folder, parser.parse_args().seed)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(HOPELESS)
    try:
        checks.run()
    except BehaviorError as error:
        checks.conclude(False, str(error))
    if checks.failures:
        checks.note(f"The bags, the model and the logs are in {folder}.")
    else:
        shutil.rmtree(folder)
    print(f"sim-test {'FAILED' if checks.failures else 'passed'}: {'; '.join(checks.figures)}")
    return bool(checks.failures)


if __name__ == "__main__":
    sys.exit(main())
