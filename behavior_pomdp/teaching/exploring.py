"""Which action to try for a movement whose meaning is not yet sure: posterior sampling.

The movement z is one of the displays d learned so far, or a new one, as in a Chinese restaurant
process with n_d takes at each table:

    P(a is right | z) ∝ Σ_d n_d L(z | d) Q(d, a)  +  α L(z | new) P(a | new)

Likelihoods are ratios to the model's broad Gaussians, so L(z | new) = 1. A new gesture probably
means an action that has none yet. Actions already called wrong for this movement are left out,
and the one to try is drawn from what remains.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from behavior_pomdp.arrays import Floats
from behavior_pomdp.displays.ticks import ticks_of
from behavior_pomdp.model import GestureModel
from behavior_pomdp.training.extraction import Recording

_NEW_DISPLAY = 1.0
"""α."""
_INDEPENDENT_TICKS = 6.0
"""A take counts as this many ticks at most. Ticks repeat each other, and a model of a few takes
would otherwise be certain of everything."""
_UNTAUGHT = 20.0
"""How much likelier a new gesture is to mean an action that has none."""
_SHARPNESS = 3.0
"""Power on the posterior. Every try moves a robot, and a wrong one is followed by another anyway,
so the draw leans to the best guess."""


def chances(model: GestureModel | None, take: Recording, actions: Sequence[str]) -> Floats:
    """(actions,) the probability that each is the right one, given the answers about `take`."""
    taught = Counter(note.said for note in model.takes) if model else Counter()
    weights = np.array([1.0 if taught[action] else _UNTAUGHT for action in actions])
    weights /= weights.sum()
    if model and (ticks := ticks_of(take.features, model.repertoire.pace)):
        ticks = ticks.trimmed()
        trust = min(_INDEPENDENT_TICKS / len(ticks), 1)
        logs = trust * model.repertoire.log_likelihoods([ticks])[0]
        counts = np.bincount([note.display for note in model.takes], minlength=len(logs))
        scale = max(logs.max(), 0.0)
        known = model.behaviour.expected_values(counts * np.exp(logs - scale))
        by_name = dict(zip(model.actions, known, strict=True))
        weights *= _NEW_DISPLAY * np.exp(-scale)
        weights += [by_name.get(action, 0.0) for action in actions]
    wrong = {trial.action for trial in take.trials if not trial.right}
    weights = (weights / weights.sum() + 1e-9) * [action not in wrong for action in actions]
    return np.asarray(weights / (weights.sum() or 1.0))


def choose(
    model: GestureModel | None, take: Recording, actions: Sequence[str], rng: np.random.Generator
) -> str | None:
    """The action to try, or None once all have been called wrong."""
    weights = chances(model, take, actions) ** _SHARPNESS
    return actions[rng.choice(len(actions), p=weights / weights.sum())] if weights.any() else None
