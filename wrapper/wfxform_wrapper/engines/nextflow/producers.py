"""Follow one forecast reducer's producers, and say when an early run is worth having.

Nothing here touches a file or a clock.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import ceil

from wfxform_wrapper.engines.nextflow.forecast import Guess, TaskForecast
from wfxform_wrapper.engines.nextflow.task_files import process_of

# Each wrong order wastes an early run, so there is an end to trying.
MOST_STARTS = 4
_NUMBERED = re.compile(r" \(\d+\)$")


class ProducerWatch:
    def __init__(self, forecast: TaskForecast, by_completion: bool) -> None:
        self.forecast = forecast
        self.family = set(forecast.family())
        self.arrived: dict[int, str] = {}
        """The directory of each producer that has succeeded, in that order."""
        self.starts = 0
        self.is_over = False
        self.is_paused = False
        """No start until another producer has succeeded, or the one that failed is tried again."""
        self._by_completion = by_completion
        self._as_before = forecast.guess()
        reverse = forecast.family()[::-1]
        self._is_sure = not by_completion or self._as_before.is_like(forecast.guess(reverse))

    def arrive(self, producer: int, directory: str) -> None:
        self.arrived[producer] = directory
        self.is_paused = False

    def guess(self) -> Guess:
        return self.forecast.guess(list(self.arrived)) if self._by_completion else self._as_before

    def missing(self) -> Counter[str]:
        producers = enumerate(self.forecast.producers)
        return Counter(steady(p.name) for at, p in producers if at not in self.arrived)

    def is_due(self) -> bool:
        """There is something to work on, and something left to wait for."""
        if self.is_over or self.is_paused or self.starts >= MOST_STARTS or self.forecast.refusal:
            return False
        is_waiting = len(self.arrived) < len(self.forecast.producers)
        return is_waiting and not self.family.isdisjoint(self.arrived)

    def remaining_s(self, each_s: float, running: Iterable[str]) -> float:
        """Until the last producer ends, if the one that has just ended left a slot for them."""
        missing = self.missing()
        slots = 1 + sum(steady(name) in missing for name in running)
        return each_s * ceil(sum(missing.values()) / slots)

    def awaits_slots(self) -> bool:
        """A batch job could take a producer's slot, and an unsure order settles only late."""
        return self.forecast.task.executor != "local" or not self._is_sure

    def all_have_slots(self, running: Iterable[str]) -> bool:
        return not self.missing() - Counter(map(steady, running))


def steady(task_name: str) -> str:
    """A task without a tag is numbered as its inputs come, which differs between runs."""
    return process_of(task_name) if _NUMBERED.search(task_name) else task_name


def recognise(
    name: str, files: Collection[str], candidates: Sequence[tuple[ProducerWatch, int]]
) -> list[tuple[ProducerWatch, int]]:
    """Which awaited producers a finished task is: one at most for each reducer."""
    fitting = [
        (watch, at)
        for watch, at in candidates
        if steady(watch.forecast.producers[at].name) == steady(name)
        and all(source in files for source, _ in watch.forecast.producers[at].files)
    ]
    named = {w.forecast.task.process for w, at in fitting if w.forecast.producers[at].name == name}
    chosen: dict[ProducerWatch, int] = {}
    for watch, at in fitting:
        is_meant = watch.forecast.producers[at].name == name
        if at not in watch.arrived and (is_meant or watch.forecast.task.process not in named):
            chosen.setdefault(watch, at)
    return list(chosen.items())
