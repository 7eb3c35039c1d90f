"""Repeated real runs of one workflow, which are compared by their medians."""

from collections.abc import Sequence
from statistics import median

from msgspec import Struct

from wfxform.model.wording import counted, duration
from wfxform.report.runs import Run


class Repeats(Struct, frozen=True):
    early_start: bool
    runs: int
    median_s: float
    least_s: float
    most_s: float

    @property
    def spread(self) -> str:
        between = f"{duration(self.least_s)} to {duration(self.most_s)} in " * (self.runs > 1)
        return between + counted(self.runs, "run")


def find_repeats(runs: Sequence[Run]) -> list[Repeats]:
    times = [(side[0].is_split, [run.makespan_s for run in side]) for side in _sides(runs)]
    return [Repeats(flag, len(s), median(s), min(s), max(s)) for flag, s in times]


def median_original(runs: Sequence[Run]) -> Run | None:
    """Of the repeated plain runs. Of two in the middle, the faster, which flatters no gain."""
    plain = [run for side in _sides(runs) for run in side if not run.is_split]
    return sorted(plain, key=lambda run: run.makespan_s)[(len(plain) - 1) // 2] if plain else None


def _sides(runs: Sequence[Run]) -> list[list[Run]]:
    """The plain runs, and then those with early start. Empty unless there are three complete
    real runs, which differ in nothing else that a trace shows. Other workflows are passed over.
    """
    real = [
        run for run in runs if run.is_complete and not (run.trace.simulated or run.trace.reused)
    ]
    workflows = [run.types for run in real]
    usual = max(workflows, key=workflows.count, default=None)
    real = [run for run in real if run.types == usual]
    sides = [side for flag in (False, True) if (side := [r for r in real if r.is_split == flag])]
    plans = {frozenset(_split_types(run)) for run in real if run.is_split}
    if len(real) < 3 or len(plans) > 1 or len(set(map(_setting, real))) > 1:
        return []
    return sides


def _split_types(run: Run) -> set[str]:
    reducers = {early.reducer for early in run.trace.early_runs}
    return {span.name for span in run.trace.spans if span.task in reducers}


def _setting(run: Run) -> object:
    trace = run.trace
    # A batch engine's trace has the slots that the run happened to get.
    slots = sum(trace.machines.values()) if trace.lends_slots else None
    return trace.strategy, trace.engine, slots
