"""The paper's games as an animation: the camera, what the tracker sees, and the avatar."""

from collections.abc import Callable

import numpy as np

from behavior_pomdp.arl.figure import draw_figure, figure_of
from behavior_pomdp.arl.generated.pair import ANSWERS, name_gesture, play, shuffled
from behavior_pomdp.arl.generated.pair_trials import CHANNELS, film, record
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.perception.blob_tracker import BlobTracker
from behavior_pomdp.arl.playback import side_by_side
from behavior_pomdp.arl.reactor import Reactor
from behavior_pomdp.arl.series import Recording
from behavior_pomdp.arrays import Picture

Screen = Callable[[float, Picture], None]


def rehearse(each: int = 6, seed: int = 0) -> tuple[tuple[str, ...], list[Recording]]:
    """The channels' names, and the tracks of two people who play every game `each` times."""
    return CHANNELS, [record(shuffled(tuple(ANSWERS), each, seed), seed)]


def perform(model: ReactionModel, screen: Screen) -> list[tuple[str, str]]:
    """Show a new person at each game, and then leaving. Return (action, the avatar's answer)."""
    scene = play([*ANSWERS, "wave"], seed=101)
    leaves = scene.turns[-1].end - 1.0
    blobs = np.where(scene.times[:, None] < leaves, scene.a, np.nan)
    outlines, avatar = BlobTracker(), []
    moments = film(scene.times, blobs, 102, Reactor(model, feedback=True))
    for time, moment in zip(scene.times, moments, strict=True):
        assert moment.avatar is not None
        avatar.append(moment.avatar)
        stage = np.full_like(moment.picture, 36)
        draw_figure(stage, figure_of(moment.avatar), (90, 200, 255))
        now = (turn.action for turn in scene.turns if turn.start <= time < turn.end)
        action = next(now, "pause") if time < leaves else "gone"
        pictures = moment.picture, outlines.annotate(moment.picture, moment.tracked), stage
        captions = f"generated person: {action}", "tracker", "avatar"
        screen(time, side_by_side(pictures, captions))
    return [
        (turn.action, name_gesture(np.array(avatar)[scene.during(turn)]))
        for turn in scene.turns[:-1]
    ]
