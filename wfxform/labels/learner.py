"""What is known of a cluster and its tasks, kept current as tasks finish.

A learner begins with whatever it is given: nothing, node speeds, earlier runs, or both. It
knows no engine, so the simulator's policies and a run on a real cluster share it.
"""

import math
from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from wfxform.labels.groups import group_nodes
from wfxform.labels.posterior import Posterior
from wfxform.labels.usage import Tally
from wfxform.model.labels import Knowledge, Labels, Node, NodeGroup, Observation
from wfxform.model.resources import Speeds

UNSURE = 0.2
"""Above this `Posterior.uncertainty`, half of the prior's, node labels would be guesses."""
REFIT_GROWTH = 1.25
"""The posterior is renewed when the run's observations have grown by this factor, so that learning
costs a constant time a task."""
REGROUP_SHIFT = 0.08
_LEARNED_ALIKE = Speeds(1.08, 1.08, 1.08)


class LabelLearner:
    """`cores` names the nodes. `strict` is the paper's order: least finished first, always."""

    def __init__(
        self, cores: Mapping[str, int], knowledge: Knowledge, strict: bool = False
    ) -> None:
        self.cores, self._is_strict = cores, strict
        self.observations = list(knowledge.history)
        self.finished: Counter[str] = Counter()
        """How many tasks of each type have finished in this run."""
        self.tally = Tally(knowledge.history)
        self.knows_speeds = all(node in knowledge.speeds for node in cores)
        self.orders = not (self.knows_speeds and knowledge.history)
        """Whether types take turns. With nothing to learn, jobs go as they came, as in Tarema."""
        self.revision = 0
        """Rises when `posterior` or `labels` may have changed."""
        self._speeds = knowledge.speeds
        self._given, self._revised_at = len(self.observations), 0
        self._posterior: tuple[int, Posterior] | None = None
        self._labels: tuple[tuple[int, int], Labels | None] | None = None
        self._grouped: tuple[list[float], tuple[NodeGroup, ...]] | None = None

    def observe(self, seen: Observation) -> None:
        self.observations.append(seen)
        self.finished[seen.name] += 1
        self.tally.add(seen)
        news = len(self.observations) - self._given
        if news >= self._revised_at * REFIT_GROWTH:
            self.revision, self._revised_at = self.revision + 1, news

    @property
    def posterior(self) -> Posterior:
        revision, earlier = self._posterior or (-1, None)
        if earlier and revision == self.revision:
            return earlier
        given = {node: speeds.overall for node, speeds in self._speeds.items()}
        fresh = Posterior(list(self.cores), self.observations, given, earlier)
        self._posterior = self.revision, fresh
        return fresh

    @property
    def is_unsure(self) -> bool:
        return not self.knows_speeds and self.posterior.uncertainty > UNSURE

    @property
    def explores(self) -> bool:
        return self._is_strict or self.is_unsure

    def turn(self, name: str) -> int:
        """The type with the lowest goes first. Taking the least finished collects data, but works
        against the critical path, so once speeds are known only unmeasured types are favoured.
        """
        return self.finished[name] if self.explores else int(name in self.tally.runtime_s)

    @property
    def labels(self) -> Labels | None:
        """None while the nodes' speeds are too uncertain. The same object until it changes."""
        state = self.revision, len(self.tally.runtime_s)
        if not self._labels or self._labels[0] != state:
            labels = None
            if not self.is_unsure:
                groups = self.groups()
                labels = Labels(groups=groups, tasks=self.tally.labels(groups))
            self._labels = state, labels
        return self._labels[1]

    def labels_as_alike(self) -> Labels:
        """With all nodes in one group, which steers nothing."""
        groups = group_nodes(tuple(Node(name, n, Speeds()) for name, n in self.cores.items()))
        return Labels(groups=groups, tasks=self.tally.labels(groups))

    def groups(self) -> tuple[NodeGroup, ...]:
        if self.knows_speeds:
            return group_nodes(tuple(Node(n, c, self._speeds[n]) for n, c in self.cores.items()))
        slowness = self.posterior.slowness
        mean = sum(slowness) / len(slowness)
        logs = [mean - value for value in slowness]
        if (
            not self._grouped
            or math.dist(logs, self._grouped[0]) > REGROUP_SHIFT * len(logs) ** 0.5
        ):
            nodes = zip(self.cores.items(), map(math.exp, logs), strict=True)
            learned = tuple(Node(name, cores, Speeds(s, s, s)) for (name, cores), s in nodes)
            # Runtimes do not say which resource made a node fast, so it has only the one rank.
            groups = group_nodes(learned, _LEARNED_ALIKE)
            self._grouped = logs, tuple(replace(g, label={"cpu": g.label["cpu"]}) for g in groups)
        return self._grouped[1]
