"""Pair each early-start run with its original, and say in one sentence what the runs show.

A gain is claimed only between complete runs of the same tasks, both real or both simulated.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from wfxform.model.advice import Forecast
from wfxform.model.prediction import gain
from wfxform.model.wording import counted, duration, figure, percent
from wfxform.report.repeats import Repeats, find_repeats, median_original
from wfxform.report.runs import Run


class Case(Struct, frozen=True):
    """One run, or an early-start run with its original. Runs are known by their position."""

    label: str
    run: int
    original: int | None = None
    gain: float | None = None

    @property
    def runs(self) -> list[int]:
        return [self.run] if self.original is None else [self.original, self.run]


class Comparison(Struct, frozen=True):
    cases: list[Case]
    """The leading case first."""
    shown: list[int]
    """The one or two runs that the answer is about."""
    headline: str
    cautions: list[str]
    measure: str | None = None
    """The name of what ranks the cases, if every run states the same; otherwise makespans do."""
    repeats: list[Repeats] = []
    forecast: Forecast | None = None
    """On a page of advice, its figures lead, and not the lengths of the timelines."""
    is_of_real_run: bool = False
    """Whether that forecast's original time is a recorded one."""

    @property
    def median_gain(self) -> float | None:
        return gain(*(side.median_s for side in self.repeats)) if len(self.repeats) == 2 else None


def compare(runs: Sequence[Run]) -> Comparison:
    names = {run.trace.measure.name if run.trace.measure else None for run in runs}
    measure = names.pop() if len(names) == 1 else None

    def cost(case: Case) -> float:
        run = runs[case.run]
        return run.trace.measure.value if measure and run.trace.measure else run.makespan_s

    def rank(case: Case) -> tuple[bool, bool, float]:
        run = runs[case.run]
        return not run.is_complete, run.trace.simulated, cost(case)

    cases = sorted(_cases(runs), key=rank)
    if not measure and (repeats := find_repeats(runs)):
        return _by_medians(runs, cases, repeats)
    lead = cases[0]
    rivals = [case for case in cases[1:] if _comparable(runs[lead.run], runs[case.run])]
    shown = lead.runs
    if len(shown) == 1 and len(cases) > 1:
        shown = [(rivals or cases)[-1].run, lead.run]
        shown = sorted(shown) if len(runs) == 2 else shown
    if measure:
        ends = (f"{figure(cost(case))} under {case.label}" for case in (lead, *rivals[-1:]))
        headline = f"{measure}: {', and '.join(ends)}"
    else:
        headline = _headline(runs, cases, rivals)
    return Comparison(cases, shown, headline, list(_cautions(runs, cases)), measure)


def _by_medians(runs: Sequence[Run], cases: list[Case], repeats: list[Repeats]) -> Comparison:
    """The run nearest to the median leads, and not the luckiest."""
    before, after = repeats[0], repeats[-1]

    def distance(case: Case) -> tuple[bool, float]:
        run = runs[case.run]
        is_other = run.trace.simulated or not run.is_complete or run.is_split != after.early_start
        return is_other, abs(run.makespan_s - after.median_s)

    lead = min(cases, key=distance)
    cautions = list(_cautions(runs, cases))
    if before is after:
        headline = f"The workflow took a median of {duration(after.median_s)} ({after.spread})"
    else:
        share = gain(before.median_s, after.median_s)
        pace = f"{percent(abs(share))} {'sooner' if share >= 0 else 'later'}"
        headline = f"With early start, the median run finished {pace}"
        cautions.insert(
            0,
            f"The medians are {duration(before.median_s)} ({before.spread}), and with early start "
            f"{duration(after.median_s)} ({after.spread}).",
        )
        if before.least_s <= after.most_s and after.least_s <= before.most_s:
            cautions.insert(1, "The two spreads overlap, so the difference may be chance.")
    ranked = [lead, *(case for case in cases if case is not lead)]
    return Comparison(ranked, lead.runs, headline, cautions, repeats=repeats)


def _cases(runs: Sequence[Run]) -> list[Case]:
    usual = median_original(runs)
    originals = {at: _original_of(at, runs, usual) for at, run in enumerate(runs) if run.is_split}
    tops = [at for at in range(len(runs)) if at not in originals.values()]
    strategies = [runs[at].trace.strategy for at in tops]
    cases = []
    for at, strategy in zip(tops, strategies, strict=True):
        run, original = runs[at], originals.get(at)
        label = strategy if strategy and strategies.count(strategy) == 1 else run.label
        if original is not None and _comparable(runs[original], run):
            cases.append(Case(label, at, original, gain(runs[original].makespan_s, run.makespan_s)))
        else:
            cases.append(Case(label, at, original))
    return cases


def _original_of(at: int, runs: Sequence[Run], usual: Run | None) -> int | None:
    """Of several, `usual`; then one on the same machines; then the nearest given before it."""
    run, machines = runs[at], runs[at].machines
    candidates = (
        (
            other is not usual,
            other.machines != machines,
            number > at,
            abs(number - at),
            number,
        )
        for number, other in enumerate(runs)
        if not other.is_split
        and (other.trace.simulated, other.trace.strategy)
        == (run.trace.simulated, run.trace.strategy)
        and (_same_tasks(other, run) or _cut_short(other, run) or _cut_short(run, other))
    )
    best = min(candidates, default=None)
    return best[-1] if best else None


def _same_tasks(one: Run, other: Run) -> bool:
    """Nextflow gives the same tasks new ids in every run."""
    return one.ran == other.ran or one.types == other.types


def _cut_short(run: Run, other: Run) -> bool:
    return not run.is_complete and run.ran <= other.trace.parents.keys()


def _comparable(one: Run, other: Run) -> bool:
    same_kind = one.trace.simulated == other.trace.simulated
    return one.is_complete and other.is_complete and same_kind and one.types == other.types


def _headline(runs: Sequence[Run], cases: Sequence[Case], rivals: Sequence[Case]) -> str:
    lead = cases[0]
    run = runs[lead.run]
    took = "would take" if run.trace.simulated else "took"
    time = duration(run.makespan_s)
    if not run.is_complete:
        return f"{lead.label if len(runs) > 1 else 'The run'} stopped short after {time}"
    if lead.gain is not None and len(cases) == 1:
        verb = "would finish" if run.trace.simulated else "finished"
        if abs(lead.gain) < 0.0005:
            return f"With early start, the workflow {verb} no sooner"
        pace = f"{percent(abs(lead.gain))} {'sooner' if lead.gain > 0 else 'later'}"
        return f"With early start, the workflow {verb} {pace}"
    if not rivals:
        return f"{lead.label if len(runs) > 1 else 'The workflow'} {took} {time}"
    margin = gain(runs[rivals[-1].run].makespan_s, run.makespan_s)
    noun = "strategies" if run.trace.simulated and lead.label == run.trace.strategy else "runs"
    if margin < 0.0005:
        every = f"All {len(rivals) + 1}" if len(rivals) > 1 else "Both"
        return f"{every} {noun} are level, at {time}"
    if lead.gain is not None:
        was = "would be" if run.trace.simulated else "was"
        effect = f"{'saves' if lead.gain >= 0 else 'adds'} {percent(abs(lead.gain))}"
        return f"{lead.label} {was} fastest, at {time}; early start {effect}"
    return f"{lead.label} {took} {time}, {percent(margin)} less than {rivals[-1].label}"


def _cautions(runs: Sequence[Run], cases: Sequence[Case]) -> Iterator[str]:
    for run in runs:
        if not run.is_complete:
            failed = run.trace.failed
            named = ", ".join(failed[:3]) + f" and {len(failed) - 3:,} more" * (len(failed) > 3)
            yield f"{run.label} did not complete{f': {named} failed' if named else ''}."
        if reused := len(run.trace.reused):
            yield f"{run.label} was resumed; {counted(reused, 'task')} ran in an earlier attempt."
        # Only a trace from an earlier version names this gate.
        if any(early.gate == "wait" for early in run.trace.early_runs):
            yield f"{run.label} used the wait gate, which starts a tool only after its last input."
    if stated := [run for run in runs if run.trace.savings]:
        middle = sorted(stated, key=lambda run: run.makespan_s)[len(stated) // 2]
        yield f"{middle.label}: {middle.trace.savings}"
    complete = [run for run in runs if run.is_complete]
    if any(run.types != complete[0].types for run in complete):
        yield "These runs do not all have the same tasks. Only those that do are compared."
    for case in cases:
        before, after = runs[case.runs[0]], runs[case.run]
        if before.machines != after.machines:
            yield (
                f"{before.label} and {after.label} ran on different machines or slots, "
                "so early start is not the only difference."
            )
