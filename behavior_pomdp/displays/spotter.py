"""One hidden Markov model of a stream: rest, ordinary movement, and every gesture's phases.

    b_t(j) ∝ L_t(j) · Σ_i b_t-1(i) · A(i, j)

Rest and ordinary movement exist once for each display that may have come before them, and once for
none. So a gesture begins with the learned probability P(D′ | D, C, A) of following that display.
A gesture that is over passes through an *ended* state, from which a repeat is likely.
"""

from dataclasses import dataclass

import numpy as np

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.emissions import EITHER, NEAR_MISSES, ORDINARY, REST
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
    aborting: tuple[float, ...] = (1.5, 1.5, 0.8, 0.25, 0.05)
    """From each phase before the hold to any kind of ordinary movement."""
    settling_in: float = 0.05
    """From a near miss to the stroke of its gesture, for one that began untidily."""
    releasing: float = 0.3
    """From a hold straight to the ended state."""
    forgetting: float = 2.0
    repeating: float = 0.5
    """From the ended state to rest or ordinary movement, and to the same gesture's onset."""
    without_onset: float = 0.05
    """Share of gestures that begin with the stroke, because the hand was in place already."""


class Spotter:
    """The states and their transitions. `Track` holds a belief over them."""

    def __init__(self, repertoire: Repertoire, rates: Rates | None = None) -> None:
        self._repertoire, self._rates = repertoire, rates or Rates()
        variants, displays = len(repertoire.variants), int(repertoire.owners.max()) + 1
        # The last of the states of rest and of ordinary movement follow no display.
        sizes = [displays + 1, displays + 1, displays, variants, variants * PHASES]
        states = np.arange(sum(sizes) + repertoire.posture_count)
        *background, phases, self._postures = np.split(states, np.cumsum(sizes))
        self._rest, self._ordinary, self._ended, self._near = background
        self._phases = phases.reshape(variants, PHASES)
        shared = np.repeat([REST, ORDINARY, EITHER], sizes[:3])
        own = NEAR_MISSES + np.arange(len(states) - len(shared))
        self.columns: Integers = np.append(shared, own)
        """(states,) the column of the emissions that each has."""

        reached = self._indicator(self._phases[:, HOLD:])
        reached[self._ended] = np.eye(displays)
        self.shown = np.column_stack([reached, np.zeros(len(states))])
        """(states, displays + 1) the display that was shown last; the last column is none."""
        self.shown[self._rest] = self.shown[self._ordinary] = np.eye(displays + 1)
        self.shown[:, -1] = 1 - self.shown[:, :-1].sum(axis=1)
        self.showing = reached.copy()
        """(states, displays) P(the present movement is the display | state).

        Late in the onset and in the stroke, that is the chance of reaching the hold:
        s = Σ_j A(state, j) · s_j.
        """
        _, steps = self.transitions(np.zeros((displays + 1, displays)))
        stroke = self._phases[:, STROKE:HOLD]
        early = self._phases[:, STROKE - 1 : HOLD].ravel()
        staying = np.eye(len(early)) - steps[np.ix_(early, early)]
        self.showing[early] = np.linalg.solve(staying, steps[early] @ reached)
        self.resembling = self._indicator(np.column_stack([self._near, stroke])) * (
            1 - self.showing
        )
        """(states, displays) P(it only resembles the display | state)."""
        self.holding = self._indicator(self._phases[:, STROKE:END])
        """(states, displays) 1 where the display is under way, and not yet ending."""

    def transitions(self, following: Floats, once: bool = False) -> tuple[Floats, Floats]:
        """A, (states, states), in two parts: the steps that begin a gesture, and all the others.

        `following` is (displays + 1, displays) P(D′ | D), whose last row is for no display before.
        With `once`, a display is followed by nothing but itself, as in a clip of one display.
        """
        rates, tick, owners = self._rates, self._repertoire.pace.tick, self._repertoire.owners
        rest, ordinary, ended, phases = self._rest, self._ordinary, self._ended, self._phases
        near, shares = (
            np.append(self._near, self._postures),
            [v.share for v in self._repertoire.variants],
        )
        same = np.eye(len(ended))
        if once:
            following = following * np.vstack([same, np.ones(len(ended))])
        chances = following[:, owners] * shares
        begins, others = np.zeros((2, len(self.columns), len(self.columns)))

        def begin(sources: Integers, weights: Floats) -> None:
            begins[sources[:, None], phases[:, 0]] = weights * (1 - rates.without_onset)
            begins[sources[:, None], phases[:, STROKE]] = weights * rates.without_onset

        begin(rest, rates.gesture * tick * chances)
        begin(ordinary, rates.gesture * tick * chances)
        begin(near, rates.gesture * tick * chances[-1:])
        begin(
            ended,
            tick * (rates.gesture * chances[:-1] + rates.repeating * same[:, owners] * shares),
        )
        begins[self._near, phases[:, STROKE]] += rates.settling_in * tick
        others[rest, ordinary] = rates.stirring * tick
        others[ordinary, rest] = others[near, rest[-1]] = rates.settling * tick
        others[ended, rest[:-1]] = others[ended, ordinary[:-1]] = rates.forgetting * tick / 2
        others[near, ordinary[-1]] = rates.resembling * tick
        each_posture = np.full(len(self._postures), 1 / max(len(self._postures), 1))
        wandering = ordinary[-1:] if once else ordinary
        others[wandering[:, None], near] = (
            rates.resembling * tick * np.append(chances[-1], each_posture)
        )
        for variant, learned in enumerate(self._repertoire.phases):
            self._add_phases(others, variant, learned.steps, each_posture)
        staying = np.concatenate([rest, ordinary, ended, near])
        others[staying, staying] = 1 - (begins + others)[staying].sum(axis=1)
        return begins, others

    def _add_phases(self, table: Floats, variant: int, steps: Floats, each_posture: Floats) -> None:
        """Fill in the rows of one variant's phases."""
        tick, ended = self._repertoire.pace.tick, self._ended[self._repertoire.owners[variant]]
        chain = np.append(self._phases[variant], ended)
        for phase, state in enumerate(chain[:-1]):
            if phase >= HOLD:
                table[state, ended] = self._rates.releasing * tick
            else:
                third = self._rates.aborting[phase] * tick / 3
                table[state, self._near[variant]] = third
                table[state, self._postures] = third * each_posture
                table[state, self._ordinary[-1]] = third * (2 - each_posture.sum())
            # No step passes over the first phase of the hold.
            targets = np.minimum(phase + np.arange(3), HOLD if phase < HOLD else PHASES)
            np.add.at(table[state], chain[targets], (1 - table[state].sum()) * steps[phase])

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
