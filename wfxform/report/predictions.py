"""The simulator's results for a terminal."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from rich.table import Column, Table

from wfxform.model.cluster import Cluster
from wfxform.model.prediction import PosterCell, Prediction, Predictions
from wfxform.model.wording import counted
from wfxform.report.console import plain_console
from wfxform.report.summary import print_remarks

_SHOWN = 5
_STORAGE = {"shared": "shared storage", "link": "links", "local": "copies to local disks"}


def print_predictions(predictions: Predictions) -> None:
    plan, total = predictions.plan, len(predictions.plan.splits)
    tasks = counted(predictions.tasks, "task")
    heading = f"{predictions.workflow}: {tasks} on {_describe(predictions.cluster)}"
    print_remarks({}, [heading, ""])
    headers = ["Makespan"]
    if total:
        headers = ["Original", "Split", "Gain", "Bound", "Ceiling", "Adopted"]
    table = _table("Strategy", *headers)
    for result in predictions.results:
        table.add_row(ascii(result.strategy)[1:-1], *_cells(result, total))
    plain_console().print(table)
    remarks = []
    if predictions.recorded_s is not None:
        remarks.append(f"The recorded run took {predictions.recorded_s:,.2f} s.")
    if total:
        remarks.append(f"Early runs' slots are {predictions.cluster.early_slot}.")
    remarks += [f"Split {s.reducer}: {s.reason}".rstrip(": ") for s in plan.splits[:_SHOWN]]
    if total > _SHOWN:
        remarks.append(f"And {total - _SHOWN:,} more; --json lists all.")
    for reason, count in Counter(kept.reason for kept in plan.kept).most_common(_SHOWN):
        first = next(kept.task for kept in plan.kept if kept.reason == reason)
        remarks.append(f"Kept {first}{f' and {count - 1:,} more' * (count > 1)}: {reason}")
    if remarks or predictions.skipped or predictions.notes:
        plain_console().print()
    print_remarks({}, remarks)
    print_remarks(predictions.skipped, predictions.notes)


def print_poster(cells: Sequence[PosterCell], model: str) -> None:
    table = _table("Gain, %", "Machines", "Tasks", *dict.fromkeys(c.strategy for c in cells))
    series = {
        "published": "published",
        "mAdd": "madd",
        " ceiling": "madd_ceiling",
        "eligible": "eligible",
        " ceiling ": "eligible_ceiling",
    }
    for (machines, tasks), group in groupby(cells, lambda cell: (cell.machines, cell.tasks)):
        row, place = list(group), (str(machines), str(tasks))
        for label, field in series.items():
            table.add_row(label, *place, *(f"{getattr(cell, field):z.1f}" for cell in row))
            place = ("", "")
    plain_console().print(table)
    plain_console().print(f"\n{model} A ceiling is the gain if the tasks above it took no time.")


def _cells(result: Prediction, splits: int) -> list[str]:
    if not splits:
        return [f"{result.makespan_s:,.2f} s"]
    times = (result.original_s, result.makespan_s, result.bound_s, result.ceiling_s)
    original, split, bound, ceiling = (f"{time_s:,.2f} s" for time_s in times)
    adopted = f"{len(result.adopted or ()):,} of {splits:,}"
    return [original, split, f"{result.gain:z.1%}", bound, ceiling, adopted]


def _describe(cluster: Cluster) -> str:
    count, rate = len(cluster.machines), cluster.bytes_per_s
    parts = [
        f"{count:,} machine{'s' * (count > 1)} ({cluster.slots:,} core{'s' * (cluster.slots > 1)})",
        f"{_STORAGE[cluster.storage]} at {rate / 1e6:,g} MB/s" if rate else "free transfers",
    ]
    if cluster.latency_s >= 0.001:
        parts.append(f"{cluster.latency_s:g} s latency")
    return ", ".join(parts)


def _table(label: str, *numbers: str) -> Table:
    columns = (Column(header, justify="right", overflow="fold") for header in numbers)
    return Table(Column(label, overflow="fold"), *columns, box=None, padding=(0, 1, 0, 0))
