"""Advice for a terminal."""

from collections.abc import Iterator, Sequence

from rich.table import Column, Table

from wfxform.model.advice import Advice, QueueAdvice, short_names
from wfxform.model.text import printable
from wfxform.model.wording import counted, duration
from wfxform.report.console import plain_console
from wfxform.report.summary import print_remarks, print_table

_SHOWN = 10
_SLIGHT_GAIN = 0.01


def print_advice(advice: Advice) -> None:
    cluster, reducers = advice.cluster, advice.gathers[:_SHOWN]
    heading = (
        f"{advice.workflow}: {advice.tasks:,} tasks take {advice.forecast.original_s:,.2f} s on "
        f"{counted(cluster.slots, 'slot')}."
    )
    print_remarks({}, [heading, *advice.origins, ""])
    if reducers:
        names = short_names(advice.gathers)
        plain_console().print(_table(advice, names))
        reasons = [f"{name}: {g.reason}" for name, g in zip(names, reducers, strict=False)]
        if more := len(advice.gathers) - len(reducers):
            reasons.append(f"And {more:,} more types; --json lists all.")
        print_remarks({}, ["", *reasons, ""])
    print_remarks({}, [advice.verdict, *explanations(advice)])
    if advice.queue:
        _print_queue(advice.queue)
    print_remarks(advice.skipped, advice.notes)
    if advice.next_command:
        print_remarks({}, ["", *_measuring(advice), f"Next: {advice.next_command}"])


def explanations(advice: Advice) -> Iterator[str]:
    if advice.gain_by_order >= 0.001:
        yield f"The new order of the producers alone gains {advice.gain_by_order:.1%}."
    yield f"Measured profiles cover {advice.profiled_share:.0%} of the work on the critical path."
    if advice.bounds and advice.forecast.gain < _SLIGHT_GAIN:
        parts = (f"{duration(bound.cost_s)} to {bound.cause}" for bound in advice.bounds)
        yield f"The run owes {'; '.join(parts)}."


def _measuring(advice: Advice) -> list[str]:
    is_other = advice.profile_command not in (None, advice.next_command)
    return [f"To measure the rest: {advice.profile_command}"] * is_other


def _print_queue(queue: QueueAdvice) -> None:
    heading = (
        f"Submitted {counted(queue.submissions, 'time')} among the jobs of {queue.log} (processors "
        f"{queue.procs:,}, {queue.strategy}), it takes a median of {queue.original_s:,.0f} s."
    )
    print_remarks({}, [""])
    if queue.forecasts:
        headers = "Queueing", "Median, s", "Median gain", "Mean gain", "Faster", "Slower", "Adopted"
        rows = (
            (
                "starts" if one.early_slot == "deferred" else "and releases",
                f"{one.median_s:,.0f}",
                *(f"{share:z.1%}" for share in (one.median_gain, one.mean_gain)),
                *map(str, (one.faster, one.slower)),
                f"{one.adopted:.0%}",
            )
            for one in queue.forecasts
        )
        print_table(heading, headers, rows)
    print_remarks({}, [*([] if queue.forecasts else [heading]), queue.verdict])
    print_remarks(queue.skipped, [])


def _table(advice: Advice, names: Sequence[str]) -> Table:
    headers = ("Split", "Longest", "At most", "Gain", "Slot time")
    numbers = (Column(header, justify="right", no_wrap=True) for header in headers)
    table = Table(
        Column("Reducer", overflow="fold"), *numbers, "Profile", box=None, padding=(0, 2, 0, 0)
    )
    for name, one in zip(names, advice.gathers[:_SHOWN], strict=False):
        table.add_row(
            printable(name[:200]),
            f"{one.split:,} of {one.tasks:,}",
            f"{one.longest_s:,.1f} s",
            *_figures(one.ceiling, one.gain, one.slot_cost_s),
            "none" if one.profile == "assumed" else one.profile,
        )
    if len(advice.gathers) > 1:
        table.add_row(
            "Together",
            f"{len(advice.split):,} of {sum(one.tasks for one in advice.gathers):,}",
            "",
            *_figures(advice.ceiling, advice.forecast.gain, advice.slot_cost_s),
        )
    return table


def _figures(ceiling: float | None, gain: float | None, cost_s: float | None) -> list[str]:
    shares = ["-" if share is None else f"{share:z.1%}" for share in (ceiling, gain)]
    return [*shares, f"{cost_s:+,.1f} s" if cost_s else "-"]
