"""Priorities that are a formula of a job's wait, estimate and width. The lowest goes first."""

from collections.abc import Callable, Sequence
from math import log2, log10

from wfxform.model.batch import Request
from wfxform.sim.job_queue.observation import Policy, QueueView
from wfxform.sim.job_queue.queue import Order


class Fixed(Policy):
    def __init__(self, order: Order) -> None:
        self.order = order


class Scored(Policy):
    """For a priority that changes as jobs wait. Ties go by arrival."""

    backfills = True

    def scores(self, view: QueueView) -> list[float]:
        """One for each of `view.choices`."""
        raise NotImplementedError

    def pick(self, view: QueueView) -> Request | None:
        if len(view.choices) == 1:
            return view.choices[0]
        scores = self.scores(view)
        return view.choices[scores.index(min(scores))]

    def ranked(self, view: QueueView) -> Sequence[Request]:
        scores = self.scores(view)
        return [view.choices[at] for at in sorted(range(len(scores)), key=scores.__getitem__)]


class Wfp3(Scored):
    """Tang and others, 2009: favours jobs that are old for their length, and wide."""

    def scores(self, view: QueueView) -> list[float]:
        now_s = view.now_s
        return [((j.submit_s - now_s) / j.estimate_s) ** 3 * j.procs for j in view.choices]


class Unicep(Scored):
    """Tang and others, 2009: favours small jobs. One processor counts as two, as log 1 is 0."""

    def scores(self, view: QueueView) -> list[float]:
        now_s = view.now_s
        return [(j.submit_s - now_s) / ((log2(j.procs) or 1) * j.estimate_s) for j in view.choices]


def f1(job: Request) -> float:
    """Carastan-Santos and de Camargo, 2017, who fitted it to simulated schedules."""
    return log10(job.estimate_s) * job.procs + 870 * log10(max(job.submit_s, 0.1))


HEURISTICS: dict[str, Callable[[], Policy]] = {
    "fcfs": Policy,
    "sjf": lambda: Fixed(lambda job: job.estimate_s),
    "f1": lambda: Fixed(f1),
    "wfp3": Wfp3,
    "unicep": Unicep,
}
