"""The mixture of coupled HMMs while it learns: the displays beneath the input-output HMM."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from joblib import cpu_count

from behavior_pomdp.arrays import Floats, Integers
from behavior_pomdp.displays.channels import Sequences
from behavior_pomdp.displays.coupled import CoupledHMM, Priors
from behavior_pomdp.displays.repertoire import Variant, by_display
from behavior_pomdp.displays.seeding import k_means, seeded_model, signatures

_NEGLIGIBLE = 1e-9
"""Posterior weight under which a take is left out of a variant's M-step."""
_ALIKE = 0.1
"""Two variants become one if the larger explains the other's takes this well, beside its own."""
_SHARE_COUNT = 0.5
"""Dirichlet pseudo-count of a variant within its display."""


@dataclass(frozen=True)
class Mixture:
    """Variants bound to the training takes. This is `decision.em.Displays`."""

    takes: Sequences
    priors: Priors
    variants: tuple[Variant, ...]
    columns: tuple[Floats, ...]
    """For each variant, (takes,) log P(take | variant)."""
    seed: int
    temper: float = 1.0
    """Exponent on the likelihood of a take, which sets how far it can outweigh its feedback."""

    @classmethod
    def seeded(
        cls, takes: Sequences, priors: Priors, groups: Integers, seed: int, temper: float = 1.0
    ) -> "Mixture":
        """One display for each group of takes; the groups are numbered from 0 without a gap."""
        empty = cls(takes, priors, (), (), seed, temper)
        return empty._with(
            lambda display: Variant(display, 1.0, empty._fitted_to(groups == display)),
            range(groups.max() + 1),
        )

    @property
    def log_likelihoods(self) -> Floats:
        """(takes, displays), tempered."""
        return self.temper * self._by_display

    @cached_property
    def _by_display(self) -> Floats:
        return by_display(self.variants, np.column_stack(self.columns))

    @property
    def log_prior(self) -> float:
        """Of all parameters, up to a constant."""
        return self.temper * sum(
            self.priors.log_density(variant.model) + _SHARE_COUNT * np.log(variant.share)
            for variant in self.variants
        )

    def updated(self, weights: Floats) -> "Mixture":
        """One M-step, given the (takes, displays) posterior."""
        responsibilities = self._responsibilities(weights)

        def stepped(index: int) -> Variant:
            variant, own = self.variants[index], responsibilities[index]
            model, used = variant.model, np.flatnonzero(own > _NEGLIGIBLE)
            if len(used):
                model = self.priors.em_step(model, self.takes.chosen(used), own[used])
            return Variant(variant.display, own.sum() + _SHARE_COUNT, model)

        indices = range(len(self.variants))
        return self._with(stepped, indices)._without(indices)

    def without(self, display: int) -> "Mixture":
        """Delete a display."""
        return self._without(self._variants_of(display))

    def merged(self, kept: int, dropped: int, weights: Floats) -> "Mixture":
        """Refit `kept` on the takes of both. Gestures that look unlike stay separate variants."""
        responsibilities = self._responsibilities(weights)
        own = self._variants_of(kept, dropped)
        own.sort(key=lambda i: -responsibilities[i].sum())
        groups = {own[0]: responsibilities[own[0]]}
        changed = set()
        for i in own[1:]:
            host = max(groups, key=lambda j: float(self.columns[j] @ responsibilities[i]))
            alike = self._gain(host, responsibilities[i]) > _ALIKE * self._gain(host, groups[host])
            # One odd take among many is a slip, and must not become a way to move the robot.
            lone = responsibilities[i].sum() < 1.5 and groups[host].sum() > 2.5
            if alike or lone:
                groups[host] = groups[host] + responsibilities[i]
                changed.add(host)
            else:
                groups[i] = responsibilities[i]

        def joined(i: int) -> Variant:
            model = self._fitted_to(groups[i] > 0.5) if i in changed else self.variants[i].model
            return Variant(kept, groups[i].sum() + _SHARE_COUNT, model)

        return self._with(joined, groups)._without(own)

    def split(self, display: int, weights: Floats, rng: np.random.Generator) -> "Mixture":
        """Divide a display's takes in two by the states that they visit."""
        members = np.flatnonzero(weights[:, display] > 0.5)
        if len(members) < 2:
            members = np.argsort(-weights[:, display])[:2]
        _, sides = k_means(signatures(self.takes.chosen(members), rng), 2, rng)
        if sides.min() == sides.max():
            sides = np.arange(len(members)) % 2

        def half(side: int) -> Variant:
            chosen = np.isin(np.arange(len(self.takes)), members[sides == side])
            return Variant(weights.shape[1] if side else display, 1.0, self._fitted_to(chosen))

        return self._with(half, range(2))._without(self._variants_of(display))

    def members(self, weights: Floats) -> list[Integers]:
        """For each variant, the takes that are its own."""
        return [np.flatnonzero(own >= own.max() / 2) for own in self._responsibilities(weights)]

    def _responsibilities(self, weights: Floats) -> list[Floats]:
        """For each variant, (takes,) P(display, variant | everything)."""
        return [
            weights[:, v.display] * v.share * np.exp(column - self._by_display[:, v.display])
            for v, column in zip(self.variants, self.columns, strict=True)
        ]

    def _gain(self, variant: int, members: Floats) -> float:
        """A variant's log-likelihood ratio for each tick of the weighted takes."""
        ticks = np.diff(self.takes.bounds) @ members
        return float(self.columns[variant] @ members / (ticks + 1e-9))

    def _fitted_to(self, members: np.ndarray) -> CoupledHMM:
        indices = np.flatnonzero(members) if members.any() else np.arange(len(members))
        rng = np.random.default_rng([self.seed, *indices.tolist()])
        return seeded_model(self.takes.chosen(indices), self.priors, rng)

    def _variants_of(self, *displays: int) -> list[int]:
        return [i for i, variant in enumerate(self.variants) if variant.display in displays]

    def _with(self, make: Callable[[int], Variant], keys: Iterable[int]) -> "Mixture":
        """One more variant for each key. They are made side by side, as kernels free the GIL."""

        def scored(key: int) -> tuple[Variant, Floats]:
            variant = make(key)
            return variant, variant.model.infer(self.takes).log_likelihoods

        # A job takes a few milliseconds, which is less than joblib needs to hand one over.
        with ThreadPoolExecutor(cpu_count()) as pool:
            variants, columns = zip(*pool.map(scored, keys), strict=True)
        return replace(self, variants=self.variants + variants, columns=self.columns + columns)

    def _without(self, dropped: Sequence[int]) -> "Mixture":
        """Drop variants, number the displays without a gap, and make their shares sum to 1."""
        kept = [i for i in range(len(self.variants)) if i not in dropped]
        variants = [self.variants[i] for i in kept]
        _, numbers = np.unique([variant.display for variant in variants], return_inverse=True)
        totals = np.bincount(numbers, [variant.share for variant in variants])
        tidy = [
            Variant(int(number), float(variant.share / totals[number]), variant.model)
            for variant, number in zip(variants, numbers, strict=True)
        ]
        return replace(self, variants=tuple(tidy), columns=tuple(self.columns[i] for i in kept))
