"""The feedback game without ROS: recorded clips for an operator, and a robot that only listens."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from behavior_pomdp.arrays import Picture
from behavior_pomdp.model import GestureModel
from behavior_pomdp.pipeline import classify_features
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.teaching.answers import Answers
from behavior_pomdp.teaching.game import Game
from behavior_pomdp.teaching.journal import Journal
from behavior_pomdp.teaching.watcher import Clip, Watcher
from behavior_pomdp.training import fit
from behavior_pomdp.training.extraction import Footage
from behavior_pomdp.vision.sampling import to_grey

_FRAME = 1 / 6
_PATIENCE = 4.0
"""s that the operator waits for the robot, before giving the gesture up."""


@dataclass
class StandingRobot:
    """It notes what it is asked to do."""

    moving: bool = False
    fault: str = ""
    refusal: str = ""
    tried: list[str] = field(default_factory=list)

    def announce(self, start: float, end: float) -> None:
        """Nobody records."""

    def attempt(self, action: str) -> str:
        if not self.refusal:
            self.tried.append(action)
        return self.refusal


class Player:
    """Joins clips into one stream, with the hand held still between them."""

    def __init__(self, actions: Sequence[str], journal: Journal, seed: int = 0) -> None:
        self.watcher, self.robot = Watcher(), StandingRobot()
        self.answers = Answers(self.watcher, journal)
        rng = np.random.default_rng(seed)
        self.game = Game(actions, self.watcher, self.answers, self.robot, rng)
        self.stamp = 0.0

    def gesture(self, clip: Clip) -> str | None:
        """Make a gesture once the game listens. Returns the action tried, if one is."""
        for _ in self.hold(clip[0][1], 10 * _PATIENCE):
            if self.game.listening:
                break
        origin = self.stamp + _FRAME
        for moment, picture in clip:
            self._show(origin + moment - clip[0][0], picture)
        return self.next_try()

    def next_try(self) -> str | None:
        """Hold still until the robot asks."""
        return next(filter(None, self.hold(self._picture, _PATIENCE)), None)

    def hold(self, picture: Picture, seconds: float) -> Iterator[str | None]:
        """Show one picture. Yields what the game asks."""
        for _ in range(round(seconds / _FRAME)):
            self._show(self.stamp + _FRAME, picture)
            yield self.game.asking

    def retrain(self) -> GestureModel:
        """As the background does."""
        self.game.model = fit(Footage(tuple(self.answers.recordings), self.watcher.vision))
        return self.game.model

    def _show(self, stamp: float, picture: Picture) -> None:
        self.stamp, self._picture = stamp, picture
        self.game.step(self.watcher.step(picture, stamp))


@dataclass(frozen=True)
class Curve:
    """One game."""

    points: list[tuple[int, float]]
    """(interactions, share of the test clips that the model of that moment gets right)."""
    first_tries: list[bool]
    unseen: int
    """Gestures in which no burst was found."""

    def at(self, interactions: int) -> float:
        """The accuracy of the last model that had no more answers than this."""
        return [share for count, share in self.points if count <= interactions][-1]


def load_clips(folder: Path) -> dict[str, list[Clip]]:
    """By action, in the order of recording."""
    return {
        action.name: [
            [(moment, to_grey(picture)) for moment, picture in read_clip(path)]
            for path in sorted(action.iterdir())
        ]
        for action in sorted(filter(Path.is_dir, folder.iterdir()))
    }


def play(
    clips: Mapping[str, list[Clip]],
    bag: Path,
    seed: int,
    interactions: int = 60,
    in_order: bool = False,
    lag: float = 1.2,
) -> Curve:
    """Teach with three fifths of the clips, and test on the rest.

    The operator picks a gesture at random, and answers until the robot is right. `in_order` teaches
    with the early clips and tests on the late ones; otherwise the split is random. The model is
    retrained once the answers have grown by the factor `lag`, as under a slow background.
    """
    rng = np.random.default_rng(seed)
    lessons, tests = {}, []
    with Journal(lambda: bag, mirrored=False) as journal:
        player = Player(list(clips), journal, seed)
        for action, own in clips.items():
            order = range(len(own)) if in_order else rng.permutation(len(own))
            ordered, cut = [own[index] for index in order], 3 * len(own) // 5
            lessons[action] = ordered[:cut]
            tests += [(action, player.watcher.measure(clip)) for clip in ordered[cut:]]
        game, points, unseen = player.game, [(0, 1 / len(clips))], 0
        for meant in rng.permutation([a for a, own in lessons.items() for _ in own]):
            tried = player.gesture(lessons[meant].pop(0))
            unseen += tried is None
            while tried and game.interactions < interactions:
                game.answer(tried == meant)
                tried = None if tried == meant else player.next_try()
            over = game.interactions >= interactions
            if over or game.interactions > lag * points[-1][0]:
                points.append((game.interactions, _accuracy(player.retrain(), tests)))
            if over:
                break
    return Curve(points, game.first_tries, unseen)


def _accuracy(model: GestureModel, tests: Iterable[tuple[str, Sequence]]) -> float:
    results = [(action, classify_features(model, features)) for action, features in tests]
    return float(
        np.mean([result is not None and result[0] == action for action, result in results])
    )
