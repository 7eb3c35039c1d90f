"""Learn how fast nodes are from the tasks that ran on them, and say how sure that is.

    log runtime = log((fixed + per_byte × input) × input^bend) + slowness + affinity + noise
                  of the task type                               of node    of pair

Every term has a Gaussian prior. Nodes are compared only through the task types that they
share, so a node that happened to get the long tasks is not called slow; and since a pair has
an effect of its own, one type alone never makes the model sure of a node. The noise is
Student's t with a scale for each type, so that a straggler counts for little.

The posterior is the Laplace approximation at the mode, found by Gauss-Newton steps. Pairs and
nodes are integrated out in closed form, which leaves a system of three unknowns a type: a fit
takes time linear in the number of observations and of nodes.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from wfxform.labels.unseen_nodes import UnseenNodePrior
from wfxform.model.labels import Observation

NODE_SD = 0.4
"""Of log slowness, before anything is seen."""
BENCHMARKED_SD = 0.1
AFFINITY_SD = 0.1
NOISE_SD = 0.25
PRIOR_WEIGHT = 3.0
"""Both scales are fitted too. This is how many observations their priors are worth."""
CURVE_SD = np.array([10.0, 2.0, 0.5])
"""Of a curve's level, shape and bend."""
TAIL_DEGREES = 4.0
MAX_TYPES = 200
"""Only this many, the most frequent, are fitted: the cost grows with their cube."""

_TAIL_REACH = 2.132 / 1.645
"""The 95th percentile of that t over a Gaussian's, so that 90% intervals hold 90%."""
_MAX_RATIO = 1e6
_Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """A log-normal belief."""

    median: float
    log_sd: float

    def interval(self, share: float = 0.9) -> tuple[float, float]:
        reach = math.exp(NormalDist().inv_cdf((1 + share) / 2) * self.log_sd)
        return self.median / reach, self.median * reach


class Curve(Struct, frozen=True, gc=False):
    """A task type's runtime on a node of slowness 0."""

    level: float
    """The log runtime at the typical input size."""
    shape: float
    """The log odds that a second of that is spent on the input."""
    bend: float
    typical_bytes: float
    noise_sd: float

    def runtime_s(self, input_bytes: float | None = None) -> float:
        ratio = self.ratio(input_bytes)
        share = 1 / (1 + math.exp(-self.shape))
        return math.exp(self.level) * (1 + share * (ratio - 1)) * math.pow(ratio, self.bend)

    def ratio(self, input_bytes: float | None) -> float:
        if not input_bytes or not self.typical_bytes:
            return 1.0
        return min(max(input_bytes / self.typical_bytes, 1 / _MAX_RATIO), _MAX_RATIO)


def _linearised(curves: _Floats, ratio: _Floats) -> tuple[_Floats, _Floats]:
    """Log runtimes, and their slopes by level, shape and bend. Each row is one task."""
    level, shape, bend = curves.T
    share, log_ratio = 1 / (1 + np.exp(-shape)), np.log(ratio)
    growth = 1 + share * (ratio - 1)
    by_shape = share * (1 - share) * (ratio - 1) / growth
    slopes = np.column_stack([np.ones(len(ratio)), by_shape, log_ratio])
    return level + np.log(growth) + bend * log_ratio, slopes


class Posterior:
    """`benchmarked` holds speeds to begin from. `earlier` only saves steps."""

    def __init__(
        self,
        nodes: Sequence[str],
        observations: Sequence[Observation],
        benchmarked: Mapping[str, float] = {},
        earlier: "Posterior | None" = None,
    ) -> None:
        usable = [seen for seen in observations if seen.runtime_s > 0]
        frequent = Counter(seen.name for seen in usable).most_common(MAX_TYPES)
        self._types = {name: at for at, (name, _) in enumerate(frequent)}
        self._usable = usable = [seen for seen in usable if seen.name in self._types]
        # Runs on nodes that are gone, or unnamed, still tell of their task types.
        everywhere = dict.fromkeys([*nodes, *(seen.node for seen in usable)])
        self._nodes = {node: at for at, node in enumerate(everywhere)}
        given = -np.log([benchmarked.get(node or "", math.nan) for node in everywhere])
        known = ~np.isnan(given)
        prior = np.where(known, given - (np.nanmean(given) if known.any() else 0), 0.0)
        self._fit: _Fit = _Fit(
            usable, self._types, self._nodes, prior, np.where(known, BENCHMARKED_SD, NODE_SD)
        )
        fit, steps = self._fit, 2 if earlier else 10
        if earlier:
            fit.affinity_variance = earlier._fit.affinity_variance
            for name, at in self._types.items():
                if curve := earlier.curves.get(name):
                    fit.curves[at, 1:], fit.noise[at] = (curve.shape, curve.bend), curve.noise_sd**2
        for step in range(steps):
            fit.solve()
            if step < steps - 1:
                fit.reweigh()
        rows = np.column_stack([fit.curves, fit.typical_bytes, np.sqrt(fit.noise)]).tolist()
        self.curves: dict[str, Curve] = {name: Curve(*rows[at]) for name, at in self._types.items()}
        self.slowness: list[float] = fit.slowness[: len(nodes)].tolist()
        """The logarithm of what each of `nodes` multiplies a curve by."""
        self._centre = fmean(self.slowness)
        self._speed_sd = fit.relative_sd(len(nodes))
        self.uncertainty = float(np.sqrt(np.mean(self._speed_sd**2)))
        """The root mean square of the nodes' `log_sd`."""

    def speed(self, node: str) -> Estimate:
        """Relative to the geometric mean of `nodes`."""
        at = self._nodes[node]
        return Estimate(math.exp(self._centre - self.slowness[at]), float(self._speed_sd[at]))

    def runtime_s(self, name: str, node: str, input_bytes: float | None = None) -> Estimate | None:
        """Of one more task. None for a type that has not been seen to take any time."""
        if name not in self.curves:
            return None
        fit, curve, kind, at = self._fit, self.curves[name], self._types[name], self._nodes[node]
        logs, slopes = _linearised(fit.curves[[kind]], np.array([curve.ratio(input_bytes)]))
        # As far as the pair's own runs fix its effect, errors in the other terms cancel.
        affinity, explained = fit.affinity(kind, at)
        rest = 1 - explained[0]
        by_curves = -rest * fit.coupling[:, at]
        by_curves[3 * kind : 3 * kind + 3] += slopes[0] - explained
        variance = by_curves @ fit.covariance @ by_curves + rest**2 / fit.node_precision[at]
        # The noise is that of a typical task at any size: it also stands for the curve's misfit.
        variance += rest * fit.affinity_variance + (_TAIL_REACH * curve.noise_sd) ** 2
        affinity += self._unseen.affinity(name, node)
        return Estimate(math.exp(logs[0] + fit.slowness[at] + affinity), math.sqrt(variance))

    @cached_property
    def _unseen(self) -> UnseenNodePrior:
        fit, names, nodes = self._fit, list(self._types), list(self._nodes)
        pairs = zip(fit.pair_kind, fit.pair_node, fit.affinities, strict=True)
        return UnseenNodePrior(
            self._usable, {(names[k], nodes[n]): effect for k, n, effect in pairs}
        )


class _Fit:
    def __init__(
        self,
        seen: Sequence[Observation],
        types: Mapping[str, int],
        nodes: Mapping[str | None, int],
        prior: _Floats,
        prior_sd: _Floats,
    ) -> None:
        self.kind = np.array([types[one.name] for one in seen], np.intp)
        self.node = np.array([nodes[one.node] for one in seen], np.intp)
        self.pairs, self.pair = np.unique(self.kind * len(nodes) + self.node, return_inverse=True)
        self.pair_kind, self.pair_node = np.divmod(self.pairs, len(nodes))
        runtime_s = np.array([one.runtime_s for one in seen], float)
        self.measured = np.log(runtime_s)
        # Nextflow records whole seconds where a container's `date` has no finer unit.
        self.rounding = (runtime_s % 1 == 0) / (12 * np.maximum(runtime_s, 1) ** 2)
        self.count = np.bincount(self.kind, minlength=len(types))
        size = np.array([one.used.input_bytes or 0 for one in seen], float)
        is_sized, log_size = size > 0, np.log(np.where(size > 0, size, 1))
        sized = _sums(self.kind, is_sized.astype(float), len(types))
        typical = np.exp(_sums(self.kind, log_size, len(types)) / np.maximum(sized, 1))
        self.typical_bytes = typical * (sized > 0)
        self.ratio = np.where(is_sized, size / typical[self.kind], 1).clip(
            1 / _MAX_RATIO, _MAX_RATIO
        )
        self.prior, self.prior_precision = prior, prior_sd**-2
        self.prior_curves = np.zeros((len(types), 3))
        self.prior_curves[:, 0] = _sums(self.kind, self.measured, len(types)) / self.count
        self.curves = self.prior_curves.copy()
        self.noise, self.affinity_variance = np.full(len(types), NOISE_SD**2), AFFINITY_SD**2
        self.trust = np.ones(len(seen))

    def solve(self) -> None:
        """One Gauss-Newton step: a weighted ridge regression on the linearised curves."""
        types, nodes, kind, node = len(self.curves), len(self.prior), self.pair_kind, self.pair_node
        logs, slopes = _linearised(self.curves[self.kind], self.ratio)
        target = self.measured - logs + (slopes * self.curves[self.kind]).sum(axis=1)
        weight = self.trust / (self.noise[self.kind] * self._jitter(logs) + self.rounding)
        terms = np.column_stack([slopes, target])
        moments = _sums(self.pair, np.einsum("n,ni,nj->nij", weight, slopes, terms), len(kind))

        # The pairs' effects are integrated out. The first slope is 1, so row 0 has plain sums.
        plain = moments[:, 0]
        gain = self.affinity_variance / (1 + self.affinity_variance * plain[:, :1])
        self.explained, pull = gain * plain[:, :3], gain[:, 0] * plain[:, 3]
        moments = moments - self.explained[:, :, None] * plain[:, None, :]

        # Then the nodes.
        self.node_precision = self.prior_precision + _sums(node, moments[:, 0, 0], nodes)
        node_side = self.prior_precision * self.prior + _sums(node, moments[:, 0, 3], nodes)
        by_type = np.zeros((types, 3, nodes))
        by_type[kind, :, node] = moments[:, 0, :3]
        cross = by_type.reshape(3 * types, nodes)
        self.coupling = cross / self.node_precision
        own, each = _sums(kind, moments, types), np.arange(types)
        precision = (-self.coupling @ cross.T).reshape(types, 3, types, 3)
        precision[each, :, each, :] += own[:, :, :3] + np.diag(CURVE_SD**-2)
        side = (own[:, :, 3] + self.prior_curves / CURVE_SD**2).ravel() - self.coupling @ node_side

        self.covariance = np.linalg.inv(precision.reshape(3 * types, 3 * types))
        solution = self.covariance @ side
        self.slowness = node_side / self.node_precision - solution @ self.coupling
        curves = solution.reshape(types, 3)
        self.affinities = pull - (self.explained * curves[kind]).sum(axis=1)
        self.affinities -= self.explained[:, 0] * self.slowness[node]
        # A curve is far from linear in its shape, so a full step can overshoot.
        reach = np.maximum(np.abs(curves[:, 1:2] - self.curves[:, 1:2]), 1.0)
        curves[:, 1:] = self.curves[:, 1:] + (curves[:, 1:] - self.curves[:, 1:]) / reach
        self.curves = np.clip(curves, [-100, -12, -3], [100, 12, 6])

    def reweigh(self) -> None:
        """Fit the scales of the noise and the affinities, and distrust the outliers."""
        logs, _ = _linearised(self.curves[self.kind], self.ratio)
        fitted = logs + self.slowness[self.node] + self.affinities[self.pair]
        squares = (self.measured - fitted) ** 2 / (jitter := self._jitter(logs))
        spread = self.noise[self.kind] + self.rounding / jitter
        self.trust = (TAIL_DEGREES + 1) / (TAIL_DEGREES + squares / spread)
        total = PRIOR_WEIGHT * NOISE_SD**2 + _sums(self.kind, self.trust * squares, len(self.count))
        self.noise = total / (PRIOR_WEIGHT + self.count - 1)
        if len(self.pairs):
            # Types and nodes each take up the freedom of one pair.
            taken = (len(self.count) + len(np.unique(self.pair_node)) - 1) / len(self.pairs)
            freedom = float(self.explained[:, 0].sum()) * max(0.0, 1 - taken)
            # What all of a node's pairs share is no scatter, but a benchmark that was wrong.
            nodes, node = len(self.prior), self.pair_node
            shared = _sums(node, self.affinities, nodes)[node] / np.bincount(node)[node]
            scatter = PRIOR_WEIGHT * AFFINITY_SD**2 + float(((self.affinities - shared) ** 2).sum())
            self.affinity_variance = scatter / (PRIOR_WEIGHT + freedom)

    def _jitter(self, logs: _Floats) -> _Floats:
        """A long run evens out its jitter, so its relative variance falls with its length."""
        jitter: _Floats = np.exp((self.curves[self.kind, 0] - logs).clip(-5, 5))
        return jitter

    def affinity(self, kind: int, node: int) -> tuple[float, _Floats]:
        """A pair's effect, and by how much it offsets an error in each part of the curve."""
        key = kind * len(self.prior) + node
        at = int(np.searchsorted(self.pairs, key))
        if at == len(self.pairs) or self.pairs[at] != key:
            return 0.0, np.zeros(3)
        return self.affinities[at], self.explained[at]

    def relative_sd(self, nodes: int) -> _Floats:
        """Of each of the first `nodes` against their mean: runtimes cannot fix the common part."""
        alone, coupling = 1 / self.node_precision[:nodes], self.coupling[:, :nodes]
        centred = coupling - coupling.mean(axis=1, keepdims=True)
        through_types = (centred * (self.covariance @ centred)).sum(axis=0)
        variance = alone * (1 - 2 / nodes) + alone.sum() / nodes**2 + through_types
        sd: _Floats = np.sqrt(np.maximum(variance, 0))
        return sd


def _sums(index: NDArray[np.intp], values: _Floats, count: int) -> _Floats:
    """The sum of the rows that have each index."""
    columns = values.reshape(len(index), math.prod(values.shape[1:])).T
    sums = np.array([np.bincount(index, column, count) for column in columns], float)
    return sums.T.reshape(count, *values.shape[1:])
