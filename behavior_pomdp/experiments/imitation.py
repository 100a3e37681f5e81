"""Section 5.1, the imitation game: tell the prompt from displays that nobody labelled."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from behavior_pomdp import training
from behavior_pomdp.experiments.footage import (
    face_footage,
    log_likelihoods,
    real_clips,
    real_footage,
)
from behavior_pomdp.experiments.results import Result, Run, Source, share_of
from behavior_pomdp.sim.faces import EXPRESSIONS, GeneratedFace
from behavior_pomdp.storage.bags.takes import Trial
from behavior_pomdp.storage.tasks import load_task
from behavior_pomdp.training.extraction import Footage

TAKES = 10
_PROMPTS = 4
_SUBJECTS = ((0.3, 78, 95), (0.4, 74, 93), (0.5, 62, 84))
"""Each generated face's sloppiness, and the two scores of the paper's subject in its place."""
_EITHER_CHAIN = (68, 100)


def run_imitation(run: Run) -> list[Result]:
    """Leave one out of 40 trials, with four displays, for each subject and for each chain alone."""
    takes = 4 if run.quick else TAKES
    results = []
    for number, (sloppiness, *published) in enumerate(_SUBJECTS[: 1 if run.quick else None], 1):
        face = GeneratedFace(run.seed + number, sloppiness)
        footage = face_footage(face, EXPRESSIONS * takes)
        results += _scores(run, f"face {number}", footage, Source("faces"), published, number == 1)
    if run.data:
        footage = real_footage(real_clips(run.data / "hand-shapes", takes))
        source = Source("hand shapes", real=True)
        results += _scores(run, "hand", footage, source, list(_SUBJECTS[0][1:]), True)
    return results


def _scores(
    run: Run, subject: str, footage: Footage, source: Source, published: list[int], chains: bool
) -> list[Result]:
    task = load_task("imitation")
    # Context i is prompt i. Each take's action is to show the next prompt.
    trials = [
        Trial(task.actions[(prompt + 1) % _PROMPTS], False, task.context_text(prompt))
        for prompt in range(_PROMPTS)
    ]
    recordings = (
        replace(recording, trials=(trials[take % _PROMPTS],))
        for take, recording in enumerate(footage.recordings)
    )
    footage = replace(footage, recordings=tuple(recordings))
    both = training.Options(task, displays=_PROMPTS, seed=run.seed)

    def tried(options: training.Options) -> list[tuple[bool, bool]]:
        left_out = range(2 if run.quick else len(footage.recordings))
        return run.each(subject, _predicted, [(footage, options, take) for take in left_out])

    best, close = zip(*tried(both), strict=True)
    results = [
        share_of(f"{subject}: likeliest prompt", best, source, (published[0], 100)),
        share_of(f"{subject}: or a close second", close, source, (published[1], 100)),
    ]
    alone = {"dynamics": replace(both, pose_trust=0), "configuration": replace(both, flow_trust=0)}
    for chain, options in alone.items() if chains else ():
        hits = [hit for hit, _ in tried(options)]
        results.append(share_of(f"{subject}: {chain} alone", hits, source, _EITHER_CHAIN))
    return results


def _predicted(footage: Footage, options: training.Options, take: int) -> tuple[bool, bool]:
    """Whether the prompt is likeliest; and whether it is that, or second to one below 0.5."""
    others = footage.chosen(i for i in range(len(footage.recordings)) if i != take)
    model = training.fit(others, options, examples=False)
    (logs,) = log_likelihoods(model, [footage.recordings[take]])
    chances = model.behaviour.display_priors @ softmax(logs)
    first, second, *_ = np.argsort(-chances)
    prompt, unsure = take % _PROMPTS, chances[first] < chances.sum() / 2
    return first == prompt, first == prompt or (unsure and second == prompt)
