"""Make the learned batch strategies from their weights, and tell what the inspector did."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from wfxform.formats.weights import read_weights
from wfxform.model.batch import LoggedJob, QueueRules
from wfxform.model.errors import BadInput
from wfxform.model.weights import Weights
from wfxform.sim.job_queue.learned.catalogue import AGENTS, CHOOSERS, untrained
from wfxform.sim.job_queue.learned.explanation import explained
from wfxform.sim.job_queue.learned.inspector import Inspection, Inspector
from wfxform.sim.job_queue.learned.records import Learning, Rejection
from wfxform.sim.job_queue.observation import Policy

Maker = Callable[[], Policy]
"""Each window gets a policy of its own."""
_LISTED = 10


class LearnedStrategies:
    """Those among `names`, for one simulation of `windows`. `bases` are the heuristics."""

    def __init__(
        self,
        names: Iterable[str],
        learning: Learning,
        rules: QueueRules,
        bases: Mapping[str, Maker],
        windows: Sequence[Sequence[LoggedJob]],
    ) -> None:
        models = [name for name in names if name in AGENTS]
        _refuse_idle_options(models, learning)
        self._learning, self._rules, self._windows = learning, rules, windows
        self._verdicts: list[list[Inspection]] = []
        path = Path(learning.weights) if learning.weights else None
        chance = np.random.default_rng(0)
        self._weights = {one: read_weights(path, one, untrained(one, chance)) for one in models}
        self.notes: list[str] = []
        self.makers: dict[str, Maker] = {}
        for model, weights in self._weights.items():
            if model in CHOOSERS:
                self.makers[model] = partial(CHOOSERS[model], weights.arrays, rules)
            else:
                self.makers[model] = partial(self._inspector, self._base(weights, bases))
                check_queues(learning.queues, (job for jobs in windows for job in jobs))
            trained_for = str(weights.settings.get("rules", rules.name))
            if learning.weights and rules.name not in trained_for.split(", "):
                self.notes.append(
                    f"These weights were trained for {trained_for}, not {rules.name}."
                )

    def explain(self) -> tuple[Rejection, ...]:
        """Once the simulation is over. This adds a summary to the notes."""
        if not self._learning.explain:
            return ()
        arrays, rejections = self._weights["inspector"].arrays, list[Rejection]()
        played = self._verdicts[: len(self._windows)]
        for window, (jobs, verdicts) in enumerate(zip(self._windows, played, strict=True)):
            names = {job.request.id: job.name for job in jobs}
            rejections += explained(arrays, verdicts, window, names)
        reasons = Counter(one.reason for one in rejections).most_common(3)
        shares = ", ".join(f"{name} {count / len(rejections):.0%}" for name, count in reasons)
        self.notes.append(
            f"It rejected {len(rejections):,} of {sum(map(len, played)):,} picks"
            + (f". The main reasons: {shares}." if shares else ".")
        )
        return tuple(rejections)

    def _base(self, weights: Weights, bases: Mapping[str, Maker]) -> Maker:
        trained_on = str(weights.settings.get("bases"))
        name = self._learning.base or (trained_on if trained_on in bases else "sjf")
        (name,) = checked_bases([name], bases)
        self.notes.append(f"The inspector's base is {name}.")
        return bases[name]

    def _inspector(self, base: Maker) -> Inspector:
        learning, verdicts = self._learning, list[Inspection]()
        self._verdicts.append(verdicts)
        return Inspector(
            self._weights["inspector"].arrays,
            self._rules,
            base(),
            frozenset(learning.queues),
            verdicts if learning.explain else None,
        )


def checked_bases(names: Iterable[str], known: Collection[str]) -> list[str]:
    spelt = list(dict.fromkeys(name.lower() for name in names))
    for name in spelt:
        if name not in known:
            raise BadInput(f"there is no base {name!r} to inspect. Use {', '.join(known)}.")
    return spelt


def check_queues(queues: Sequence[str], jobs: Iterable[LoggedJob]) -> None:
    used = {job.request.queue for job in jobs} if queues else set()
    for queue in queues:
        if queue not in used:
            known = ", ".join(map(repr, sorted(used - {""})[:_LISTED]))
            hint = f"Among their queues are {known}." if known else "They name no queue."
            raise BadInput(f"none of the jobs is in the queue {queue!r}. {hint}")


def _refuse_idle_options(models: Sequence[str], learning: Learning) -> None:
    if learning.weights and len(models) != 1:
        raise BadInput(f"--weights is for exactly one --strategy out of {', '.join(AGENTS)}.")
    if "inspector" not in models and (learning.base or learning.queues or learning.explain):
        raise BadInput("--base, --inspect-queue and --explain need --strategy inspector.")
