"""Action-reaction learning: speed beside scikit-learn and gmr, and errors on real tracks."""

import itertools
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence

import numpy as np

from behavior_pomdp.arl.cem import Prior, fit_conditional
from behavior_pomdp.arl.committee import GATE_COUNT, NOISE_COUNT
from behavior_pomdp.arl.evaluation import Split, avatar_errors, forecast_errors
from behavior_pomdp.arl.examples import Question, collect
from behavior_pomdp.arl.files.recordings import read_recordings
from behavior_pomdp.arl.generated.pair import ANSWERS, play, shuffled
from behavior_pomdp.arl.generated.pair_camera import PairCamera
from behavior_pomdp.arl.generated.pair_trials import CHANNELS, record
from behavior_pomdp.arl.learning import Choices, learn, prepare
from behavior_pomdp.arl.mixture import ConditionalMixture
from behavior_pomdp.arl.model import ReactionModel
from behavior_pomdp.arl.perception.blob_tracker import BlobTracker
from behavior_pomdp.arl.reactor import Reactor
from behavior_pomdp.arl.series import Recording
from behavior_pomdp.arrays import Floats
from behavior_pomdp.gaussians import fit_gaussians
from benchmarks.rows import Row, show
from support.recordings import RECORDINGS

_SAMPLES, _COMPONENTS, _INPUTS, _ITERATIONS = 5000, 25, 22, 10
# No setting was chosen on these.
SBU_TEST_PAIRS = ("s01s03", "s02s07", "s03s05", "s04s06")


def measure() -> list[Row]:
    """Times are CPU times."""
    return [*_speeds(), *_tracker_speed(), *(_real_tracks() if RECORDINGS.is_dir() else ())]


def eigenspace_pairs(
    names: tuple[str, ...], recordings: list[Recording], inputs: int
) -> tuple[Floats, Floats]:
    """The paper's pairs, in order of time: the leading eigenvectors, and the next change."""
    series, channels = prepare(names, recordings)
    examples = collect(series, channels, Question(1, np.arange(len(names))), len(series.times))
    order = np.argsort(examples.rows)
    x, y = examples.x[order, :inputs], examples.change[order]
    return x / x.std(), y / y.std()


def likelihoods(names: tuple[str, ...], recordings: list[Recording]) -> dict[str, Floats]:
    """Mean log p(y | x) by joint EM and by CEM. Each gets the best of three covariance floors."""
    x, y = eigenspace_pairs(names, recordings, 8)
    cut = int(0.7 * len(x))
    scores = []
    for floor in (0.01, 0.05, 0.2):
        mixture = fit_gaussians(np.hstack([x, y])[:cut], 4, floor)
        joint = ConditionalMixture.conditioning(mixture, x.shape[1])
        prior = Prior(joint, 10.0, NOISE_COUNT, GATE_COUNT)
        fit = fit_conditional(x[:cut], y[:cut], joint, prior, 200)
        scores.append([each.log_likelihood(x, y) for each in (joint, fit.mixture)])
    parts = zip(("trained on", "held out"), np.split(np.array(scores), [cut], axis=2), strict=True)
    return {name: part.mean(axis=2).max(axis=0) for name, part in parts}


def _seconds(work: Callable[[], object], repeats: int = 1) -> float:
    started = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - started) / repeats


def _speeds() -> Iterator[Row]:
    from gmr import GMM
    from sklearn.mixture import GaussianMixture

    times, values = record(shuffled(tuple(ANSWERS), 13, 0), 0)
    recording = times[: _SAMPLES + 1], values[: _SAMPLES + 1]
    x, y = eigenspace_pairs(CHANNELS, [recording], _INPUTS)
    both = np.hstack([x, y])
    size = f"{len(x):,} × {both.shape[1]} values, {_COMPONENTS} components"
    yield from _training("generated blobs", CHANNELS, [recording])

    joint = fit_gaussians(both, _COMPONENTS, 0.01, 3)
    start = ConditionalMixture.conditioning(joint, _INPUTS)
    prior = Prior(start, 10.0, NOISE_COUNT, GATE_COUNT)
    each = _seconds(lambda: fit_conditional(x, y, start, prior, _ITERATIONS, -np.inf)) / _ITERATIONS
    peer = GaussianMixture(
        _COMPONENTS, reg_covar=0.01, max_iter=_ITERATIONS, tol=0, warm_start=True, random_state=0
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It is told not to converge.
        peer.fit(both)
        theirs = _seconds(lambda: peer.fit(both)) / _ITERATIONS
    against = f"scikit-learn: {1e3 * theirs:.0f} ms, on {size}"
    yield Row(
        "one CEM iteration",
        f"{1e3 * each:.0f} ms",
        against,
        "half",
        each <= theirs / 2,
        theirs / each,
    )

    rival = GMM(_COMPONENTS, peer.weights_, peer.means_, peer.covariances_)
    theirs = _seconds(lambda: rival.predict(np.arange(_INPUTS), x[:1]), 50)
    each = _seconds(lambda: start.mean(x[:1]), 2000)
    against = f"gmr: {1e3 * theirs:.2f} ms"
    yield Row(
        "one ARL prediction",
        f"{1e3 * each:.3f} ms",
        against,
        "1/20",
        each <= theirs / 20,
        theirs / each,
    )


def _training(
    label: str, names: tuple[str, ...], recordings: Sequence[Recording]
) -> Generator[Row, None, ReactionModel]:
    """What `arl train` does with the recordings, and how fast its model plays."""
    trained: list[Choices] = []
    started = time.process_time()
    model = learn(names, recordings, trained.append)
    spent, rows = time.process_time() - started, sum(len(times) for times, _ in recordings)
    yield Row(f"{label}: `arl train` on {rows:,} rows × {len(names)}", f"{spent:.0f} s")
    fits = [fit for choices in trained for fit in choices.fits]
    counts = [len(fit.objectives) - 1 for fit in fits]
    stopped = sum(fit.outcome in ("held-out peak", "converged") for fit in fits)
    gain = np.mean([fit.held_out[-1] - fit.held_out[0] for fit in fits])
    yield Row(
        f"{label}: its CEM runs that go on until the likelihood stops rising",
        f"{stopped} of {len(fits)}; {np.mean(counts):.0f} iterations and {gain:+.2f} nats a "
        "held-out pair on average",
    )
    reactor = Reactor(model)
    seen = itertools.cycle(recordings[0][1][:, model.channels.of("a")])
    each = _seconds(lambda: reactor.step(next(seen)), 2000)
    yield Row(f"{label}: one step of the avatar", f"{1e3 * each:.2f} ms", "", "1 ms", each < 1e-3)
    return model


def _tracker_speed() -> Iterator[Row]:
    scene, camera, tracker = play([*ANSWERS, "cross"], 1), PairCamera(1), BlobTracker()
    frames = iter(
        [(camera.picture(blobs), t) for t, blobs in zip(scene.times, scene.a, strict=True)]
    )
    each = _seconds(lambda: tracker.step(*next(frames)), len(scene.times))
    paper = "the paper: 50 ms an iteration"
    yield Row("blob tracking, 320×240", f"{1e3 * each:.2f} ms", paper, "1 ms", each <= 1e-3)


def _real_tracks() -> Iterator[Row]:
    names, rocket = read_recordings([RECORDINGS / "two-people" / "rocket.csv"])
    yield from _errors("NuiSI fist bump, last 30%", names, Split.of(rocket))
    pairs = sorted(path for path in (RECORDINGS / "sbu-interaction").iterdir() if path.is_dir())
    names, training = read_recordings([pair for pair in pairs if pair.name not in SBU_TEST_PAIRS])
    _, test = read_recordings([pair for pair in pairs if pair.name in SBU_TEST_PAIRS])
    yield from _errors("SBU, 4 pairs set aside", names, Split(training, test))


def _errors(label: str, names: tuple[str, ...], split: Split) -> Iterator[Row]:
    def row(work: str, errors: dict[str, float], share: float) -> Row:
        ours = errors.pop("arl")
        peers = ", ".join(f"{name} {1e3 * error:.1f}" for name, error in errors.items())
        met, target = ours <= share * min(errors.values()), f"{share:g} × the best"
        return Row(f"{label}: {work}", f"{1e3 * ours:.1f}", peers, target, met)

    model = yield from _training(label, names, split.training)
    for horizon, share in ((1, 1.0), (8, 0.9)):
        yield row(
            f"RMS error × 1000, horizon {horizon}", forecast_errors(model, split, horizon), share
        )
    for person in model.players:
        yield row(f"RMS error × 1000, playing {person}", avatar_errors(model, split, person), 0.9)


if __name__ == "__main__":
    show(measure())
