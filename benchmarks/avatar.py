"""The avatar in a closed loop from generated video, and on real video of pairs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from behavior_pomdp.arl.evaluation import Split, avatar_errors, perform
from behavior_pomdp.arl.figure import HANDS, HIP, SHOULDERS, torso_length
from behavior_pomdp.arl.files.tracks import NoPairError
from behavior_pomdp.arl.files.videos import KEYPOINT_CHANNELS, track_videos
from behavior_pomdp.arl.generated import pair_faces, pair_show
from behavior_pomdp.arl.generated.pair import ANSWERS, RATE, play, shuffled
from behavior_pomdp.arl.generated.pair_trials import CHANNELS, film, judge, swapped
from behavior_pomdp.arl.learning import learn
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.perception.blob_tracker import BlobTracker
from behavior_pomdp.arl.reactor import Reactor
from behavior_pomdp.arl.series import Recording
from behavior_pomdp.arrays import Floats
from behavior_pomdp.storage.media.clips import read_clip
from benchmarks.rows import Row, show
from support.recordings import RECORDINGS, present

# No setting was chosen on these.
TEST_SEQUENCES = ("seq4_", "seq8_", "seq14_", "seq18_")


def measure() -> list[Row]:
    """An hour of new trials, from a model of five minutes."""
    model = learn(*pair_show.rehearse(each=10), forecasts=False)
    faces = learn(*pair_faces.rehearse(), forecasts=False)
    answers = pair_faces.perform(faces, lambda *_: None, each=10)
    right = sum(pair_faces.ANSWERS[action] == answer for action, answer in answers)
    return [
        *long_run(model, each=135),
        *crossing_hands(each=30),
        Row("generated faces: right answers", f"{right} of {len(answers)}"),
        *(_real_blobs() if present("arm-gestures") else ()),
        *(_real_pairs() if present("pair-videos") else ()),
    ]


def long_run(model: ReactionModel, each: int) -> Iterator[Row]:
    """One unbroken sitting with `each` new trials of every game, after which the person leaves."""
    scene = play(shuffled(tuple(ANSWERS), each, 7), 7)
    leaves = int(scene.turns[-1].until * RATE)
    times = np.arange(leaves + 4 * RATE) / RATE
    blobs = np.pad(scene.a, ((0, len(times) - len(scene.a)), (0, 0)), constant_values=np.nan)
    avatar = np.array([moment.avatar for moment in film(times, blobs, 7, Reactor(model))])
    verdicts = np.array(judge(scene, avatar))
    for action, answer in ANSWERS.items():
        right = verdicts[[turn.action == action for turn in scene.turns]].sum()
        met = bool(right >= 0.95 * each)
        yield Row(f"generated video: {action} gives {answer}", f"{right} of {each}", "", "95%", met)
    late = slice(leaves * 5 // 6, leaves)
    lively = _travel(avatar[late]) / _travel(scene.b[late])
    work = f"movement in the last sixth of {leaves / RATE / 60:.0f} minutes, to a person's"
    yield Row(work, f"{lively:.2f}", "", "0.5 to 1.5", 0.5 < lively < 1.5)
    beyond = max((scene.b.min(axis=0) - avatar).max(), (avatar - scene.b.max(axis=0)).max(), 0)
    work = "farthest beyond a person's range, in picture heights"
    yield Row(work, f"{beyond:.3f}", "", "0.05", bool(beyond < 0.05))
    speed = _travel(avatar[-2:])
    work = "speed 4 s after the person leaves, in picture heights a second"
    yield Row(work, f"{speed:.4f}", "", "0.001", speed < 0.001)


def crossing_hands(each: int) -> Iterator[Row]:
    """Swaps with and without perceptual feedback. Training is on true blobs, as with gloves."""
    games = ("cross", "clap", "rub-and-pat")
    taught, scene = play(shuffled(games, 6, 3), 3), play(shuffled((*games, "cross"), each, 4), 4)
    model = learn(CHANNELS, [(taught.times, np.hstack([taught.a, taught.b]))], forecasts=False)
    counts = []
    for reactor in (Reactor(model, feedback=True), None):
        tracked = np.array([moment.tracked for moment in film(scene.times, scene.a, 4, reactor)])
        wrong = swapped(scene.a, tracked)
        counts.append((sum(wrong[scene.during(turn)].any() for turn in scene.turns), wrong.sum()))
    units = f"of {len(scene.turns)} gestures with a swap", "frames with swapped blobs"
    for unit, ours, plain in zip(units, *counts, strict=True):
        work = f"generated crossing and touching hands, perceptual feedback: number {unit}"
        yield Row(work, str(ours), f"Kalman filter: {plain}", "fewer", bool(ours < plain))


def _travel(blobs: Floats) -> float:
    places = blobs.reshape(-1, 3, 5)[:, :, :2]
    return float(np.linalg.norm(np.diff(places, axis=0), axis=2).mean() * RATE)


def _real_blobs() -> Iterator[Row]:
    """The clips have no labels. In each, the head stays put and the hands keep to their sides."""
    for person, dress in (("p1", "black T-shirt"), ("p2", "skin-coloured shirt")):
        sound = []
        for clip in sorted((RECORDINGS / "arm-gestures").glob(f"*/{person}_*")):
            tracker = BlobTracker()
            found = [tracker.step(picture, time) for time, picture in read_clip(clip)]
            blobs = np.array([np.full(15, np.nan) if each is None else each for each in found])
            head, left, right = blobs.reshape(-1, 3, 5).transpose(1, 0, 2)
            steady = np.linalg.norm(head[:, :2] - np.nanmedian(head[:, :2], axis=0), axis=1) < 0.05
            small = head[:, 2::2].max(axis=1) < 0.06
            sound += list(steady & small & (left[:, 0] > head[:, 0]) & (right[:, 0] < head[:, 0]))
        work = f"real arm gestures, {dress}: frames with a steady head between the hands"
        yield Row(work, f"{np.mean(sound):.0%} of {len(sound)}")


def _real_pairs() -> Iterator[Row]:
    """UT-Interaction. It has no labels, but in a handshake or a push nobody changes sides."""
    clips = sorted((RECORDINGS / "pair-videos").glob("*/*.avi"))
    recordings = {}
    for clip in clips:
        with suppress(NoPairError):
            tracks = track_videos([clip])
            recordings[clip] = tracks.times, tracks.values
    yield Row(
        "real clips of pairs in which the pair is found", f"{len(recordings)} of {len(clips)}"
    )
    for label, aside in (("set aside", True), ("tuned on", False)):
        sound = [
            clip in recordings
            and _unswapped_share(recordings[clip], max(time for time, _ in read_clip(clip))) > 0.7
            for clip in clips
            if clip.parent.name in ("handshake", "push")
            and clip.name.startswith(TEST_SEQUENCES) == aside
        ]
        work = f"real handshakes and pushes, {label}: both on their own sides for 70% of the clip"
        yield Row(work, f"{sum(sound)} of {len(sound)}", "", "80%", bool(np.mean(sound) >= 0.8))
    for label, kinds in (
        ("handshakes and pushes", ("handshake", "push")),
        ("clips of all kinds", ()),
    ):
        taught = {c: each for c, each in recordings.items() if not kinds or c.parent.name in kinds}
        yield from _real_playing(f"trained on real {label}", taught)


def _real_playing(label: str, recordings: dict[Path, Recording]) -> Iterator[Row]:
    test = {clip: each for clip, each in recordings.items() if clip.name.startswith(TEST_SEQUENCES)}
    training = [each for clip, each in recordings.items() if clip not in test]
    model = learn(KEYPOINT_CHANNELS, training, forecasts=False)
    handshakes = [each for clip, each in test.items() if clip.parent.name == "handshake"]
    for person in "ab":
        for name, takes in (("clips", [*test.values()]), ("handshakes", handshakes)):
            errors = avatar_errors(model, Split(training, takes), person)
            work = f"{label}, playing {person} in {len(takes)} {name} set aside: RMS error × 1000"
            ours, still = 1e3 * errors["arl"], 1e3 * errors["still"]
            yield Row(work, f"{ours:.1f}", f"still {still:.1f}", "lower", ours < still)
        true, ours, unasked = np.mean([reaching(model, each, person) for each in handshakes], 0)
        work = "its reach towards the offered hand in those, in torso lengths"
        yield Row(work, f"{ours:.2f}", f"the person {true:.2f}; with no offer {unasked:.2f}")


def _unswapped_share(recording: Recording, seconds: float) -> float:
    a, b = recording[1].reshape(len(recording[0]), 2, -1, 2)[:, :, HIP, 0].T
    return float((a < b).sum() / RATE / seconds)


def reaching(model: ReactionModel, recording: Recording, plays: str) -> Floats:
    """How much further forward a hand is than at first, while the partner's is furthest out.

    For the person, for the avatar, and for the avatar if the partner keeps their first pose.
    """

    def forward(values: Floats, side: int) -> Floats:
        poses = values.reshape(len(values), -1, 2)
        ahead = side * (poses[:, HANDS, 0] - poses[:, SHOULDERS, 0].mean(axis=1, keepdims=True))
        return ahead.max(axis=1) / np.median([torso_length(pose) for pose in poses])

    times, values = recording
    truth, played = perform(model, recording, plays)
    _, unasked = perform(model, (times, np.tile(values[0], (len(times), 1))), plays)
    side = 1 if plays == "a" else -1
    own, partner = np.split(truth, 2, axis=1)[::side]
    offer = forward(partner, -side)
    reaches = np.array([forward(each, side) for each in (own, played, unasked)])
    return reaches[:, offer > 0.75 * offer.max()].mean(axis=1) - reaches[0, 0]


if __name__ == "__main__":
    show(measure())
