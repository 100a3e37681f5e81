"""One hidden Markov model of a stream: rest, ordinary movement, and every gesture's phases.

    b_t(j) ∝ L_t(j) · Σ_i b_t-1(i) · A(i, j)

Rest and ordinary movement exist once for each display that may have come before them, and once for
none. So a gesture begins with the learned probability P(D′ | D, C, A) of following that display.
"""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.emissions import NEAR_MISSES, ORDINARY, REST
from behavior_pomdp.displays.phases import END, HOLD, PHASES, STROKE
from behavior_pomdp.displays.repertoire import Repertoire


@dataclass(frozen=True)
class Rates:
    """How often each thing happens, a second."""

    gesture: float = 0.05
    stirring: float = 0.2
    """From rest to ordinary movement."""
    settling: float = 0.5
    """From ordinary movement to rest."""
    resembling: float = 0.5
    """From ordinary movement to a near miss or a posture, and back."""
    aborting: float = 1.0
    """From a gesture that is not shown yet to its near miss or to ordinary movement."""
    releasing: float = 0.3
    """From a hold straight to rest or ordinary movement."""
    repeating: float = 0.5
    """From a gesture's end to its onset."""
    without_onset: float = 0.05
    """Share of gestures that begin with the stroke, because the hand was in place already."""


class Spotter:
    """The states and their transitions. `Track` holds a belief over them."""

    def __init__(self, repertoire: Repertoire, rates: Rates | None = None) -> None:
        self._repertoire, self._rates = repertoire, rates or Rates()
        owners, variants = repertoire.owners, len(repertoire.variants)
        displays = int(owners.max()) + 1
        # The last of the pairs of rest and ordinary movement follows no display.
        self._rest, self._ordinary = np.arange(2 * (displays + 1)).reshape(2, -1)
        self._near = 2 * (displays + 1) + np.arange(variants)
        self._phases = self._near[-1] + 1 + np.arange(variants * PHASES).reshape(variants, PHASES)
        self._postures = self._phases.max() + 1 + np.arange(repertoire.posture_count)
        background = np.repeat([REST, ORDINARY], displays + 1)
        others = np.arange(variants * (1 + PHASES) + len(self._postures))
        self.columns: Integers = np.append(background, NEAR_MISSES + others)
        """(states,) the column of the emissions that each has."""
        self.resembling = self._indicator(
            np.column_stack([self._near, self._phases[:, STROKE:HOLD]])
        )
        """(states, displays) 1 where the state resembles the display, and is not yet its hold."""
        shown = self._indicator(self._phases[:, HOLD:])
        self.shown = np.column_stack([shown, np.zeros(len(self.columns))])
        """(states, displays + 1) the display that was shown last; the last column is none."""
        self.shown[self._rest] = self.shown[self._ordinary] = np.eye(displays + 1)
        self.shown[:, -1] = 1 - self.shown[:, :-1].sum(axis=1)
        self.showing = shown
        """(states, displays) P(the display is being shown | state).

        Before the hold, that is the chance of getting there: s = Σ_j A(state, j) · s_j.
        """
        _, steps = self.transitions(np.zeros((displays + 1, displays)))
        early = self._phases[:, STROKE:HOLD].ravel()
        staying = np.eye(len(early)) - steps[np.ix_(early, early)]
        self.showing[early] = np.linalg.solve(staying, steps[early] @ shown)

    def transitions(self, following: Floats, once: bool = False) -> tuple[Floats, Floats]:
        """A, (states, states), in two parts: the steps that begin a gesture, and all the others.

        `following` is (displays + 1, displays) P(D′ | D), whose last row is for no display before.
        With `once`, a display is followed by nothing but itself, as in a clip of one display.
        """
        rates, tick, owners = self._rates, self._repertoire.pace.tick, self._repertoire.owners
        rest, ordinary, phases, postures = self._rest, self._ordinary, self._phases, self._postures
        near = np.append(self._near, postures)
        if once:
            following = following * np.vstack([np.eye(len(rest) - 1), np.ones(len(rest) - 1)])
        chances = following[:, owners] * [variant.share for variant in self._repertoire.variants]
        begins, others = np.zeros((2, len(self.columns), len(self.columns)))

        def begin(sources: Integers, weights: Floats) -> None:
            begins[sources[:, None], phases[:, 0]] += weights * (1 - rates.without_onset)
            begins[sources[:, None], phases[:, STROKE]] += weights * rates.without_onset

        begin(rest, rates.gesture * tick * chances)
        begin(ordinary, rates.gesture * tick * chances)
        begin(near, rates.gesture * tick * chances[-1:])
        begins[phases[:, END], phases[:, 0]] = rates.repeating * tick
        others[rest, ordinary] = rates.stirring * tick
        others[ordinary, rest] = others[near, rest[-1]] = rates.settling * tick
        others[near, ordinary[-1]] = rates.resembling * tick
        resembling = ordinary[-1:] if once else ordinary
        each_posture = np.full(len(postures), 1 / max(len(postures), 1))
        shares = np.append(chances[-1], each_posture)
        others[resembling[:, None], near] = rates.resembling * tick * shares
        for own, owner, miss, learned in zip(
            phases, owners, self._near, self._repertoire.phases, strict=True
        ):
            for phase, state in enumerate(own):
                shown = phase >= HOLD
                exits = [rest[owner], ordinary[owner]] if shown else [miss, ordinary[-1]]
                leaving = (rates.releasing if shown else rates.aborting) * tick
                others[state, exits] += leaving / 2
                if not shown and len(postures):
                    others[state, ordinary[-1]] -= leaving / 4
                    others[state, postures] = leaving / 4 * each_posture
                onward = (1 - leaving - begins[state].sum()) * learned.steps[phase]
                # No step passes over the hold, and a step beyond the end leads to the background.
                targets = np.minimum(phase + np.arange(3), HOLD if phase < HOLD else END)
                if phase == END:
                    others[state, exits] += onward[1:].sum() / 2
                    onward = onward * [1, 0, 0]
                np.add.at(others[state], own[targets], onward)
        staying = np.concatenate([rest, ordinary, near])
        others[staying, staying] = 1 - (begins + others)[staying].sum(axis=1)
        return begins, others

    def start(self) -> Floats:
        """(states,) the belief in somebody who has only just been seen."""
        belief = np.zeros(len(self.columns))
        belief[[self._rest[-1], self._ordinary[-1]]] = 0.4
        active = np.append(self._near, self._postures)
        belief[active] = 0.2 / len(active)
        return belief

    def _indicator(self, states: Integers) -> Floats:
        """(states, displays) 1 at the (variants, n) `states` of each variant's display."""
        table = np.zeros((len(self.columns), len(self._rest) - 1))
        table[states, self._repertoire.owners[:, None]] = 1
        return table


class Track:
    """The forward filter of one subject."""

    def __init__(self, spotter: Spotter) -> None:
        self._spotter = spotter
        self.belief = spotter.start()
        """(states,) P(state | the ticks so far)."""
        self._ages = np.zeros(len(self.belief))
        """(states,) E[s since the gesture began | state] times the belief."""
        self._time: float | None = None

    def step(self, transitions: tuple[Floats, Floats], time: float, logs: Floats) -> None:
        """Take in the tick that began at `time`, with its row of the emissions."""
        begins, others = transitions
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        carried, ages = np.array([self.belief, self._ages + elapsed * self.belief]) @ others
        likelihoods = np.exp(np.maximum(logs - logs.max(), -200))[self._spotter.columns]
        belief = (carried + self.belief @ begins) * likelihoods
        self.belief, self._ages = belief / belief.sum(), ages * likelihoods / belief.sum()

    def onsets(self) -> Floats:
        """(displays,) when each began if it is being shown, s."""
        ages, chances = np.array([self._ages, self.belief]) @ self._spotter.showing
        return np.asarray((self._time or 0.0) - ages / (chances + 1e-300))


def whole_clip(spotter: Spotter, transitions: Floats, logs: Floats) -> Floats:
    """(displays + 1,) log P(the clip, and that it shows this display); the last is no display.

    It is up to a constant. `transitions` is A with `once`, and `logs` are the clip's emissions.
    """
    likelihoods = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -200))
    belief = spotter.start()
    for row in likelihoods[:, spotter.columns]:
        belief = belief @ transitions * row
        # The floor keeps a hypothesis that is far behind from vanishing, and out of denormals.
        belief = np.maximum(belief / belief.sum(), 1e-150)
    return np.asarray(np.log(belief @ spotter.shown))
