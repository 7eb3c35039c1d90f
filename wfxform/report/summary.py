"""`inspect`'s summary for a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.filesize import decimal
from rich.table import Column, Table

from wfxform.model.summary import Summary
from wfxform.model.text import printable
from wfxform.report.console import plain_console

_SHOWN = 15


def print_summary(summary: Summary) -> None:
    console = plain_console()
    facts = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, value in _facts(summary):
        facts.add_row(label, _printable(value))
    console.print(facts)
    if summary.task_types:
        numbers = (Column(h, justify="right") for h in ("Tasks", "Work", "Memory", "Most parents"))
        types = Table(Column("Task type", overflow="fold"), *numbers, box=None, pad_edge=False)
        endings = Counter(one.name.rpartition(":")[2] for one in summary.task_types)
        for one in summary.task_types[:_SHOWN]:
            ending = one.name.rpartition(":")[2]  # Nextflow's names begin with their workflows.
            types.add_row(
                _printable(ending if ending and endings[ending] == 1 else one.name),
                f"{one.tasks:,}",
                "-" if one.work_s is None else _seconds(one.work_s),
                decimal(one.peak_memory_bytes) if one.peak_memory_bytes else "-",
                "-" if one.most_parents is None else f"{one.most_parents:,}",
            )
        console.print("", types)
        if (more := len(summary.task_types) - _SHOWN) > 0:
            console.print(f"and {more:,} more; --json lists all")
    if summary.skipped or summary.notes:
        console.print()
    print_remarks(summary.skipped, summary.notes)


def print_remarks(
    skipped: Mapping[str, int], notes: Sequence[str], to_stderr: bool = False
) -> None:
    counts = (f"Skipped, {reason}: {count:,}" for reason, count in skipped.items())
    for remark in (*counts, *notes):
        plain_console(to_stderr).print(_printable(remark), soft_wrap=True)


def _facts(summary: Summary) -> Iterator[tuple[str, str]]:
    yield "Name", summary.name
    yield "Kind", f"{summary.kind} {summary.version or ''}"
    if summary.tasks:
        yield "Tasks", f"{summary.tasks:,}"
        yield "Edges", "unknown" if summary.edges is None else f"{summary.edges:,}"
        yield (
            "Makespan",
            "not recorded" if summary.makespan_s is None else _seconds(summary.makespan_s),
        )
    if summary.work_s is not None:
        unknown = summary.unknown_runtimes
        yield "Work", _seconds(summary.work_s) + (f", and {unknown:,} unknown" if unknown else "")
    if summary.critical_path_s is not None:
        yield "Critical path", _seconds(summary.critical_path_s)
    if summary.files:
        size = "" if summary.size_bytes is None else f", {decimal(summary.size_bytes)}"
        yield "Files", f"{summary.files:,}{size}"
    if summary.peak_memory_bytes:
        yield "Peak memory", f"{summary.peak_memory_bytes:,} bytes"
    if summary.machines:
        named = [f"{m.name} ({m.cores} cores)" if m.cores else m.name for m in summary.machines]
        yield "Machines", _some(named)
    if summary.failed:
        yield "Failed", _some(summary.failed)
    if summary.entries:
        yield "Entries", _some(summary.entries)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _SHOWN
    return ", ".join(names[:_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _seconds(seconds: float) -> str:
    return f"{seconds:,.{3 if seconds < 10 else 1}f} s"


def _printable(text: str) -> str:
    return printable(text[:2000])


def print_table(heading: str, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    numbers = (Column(header, justify="right", overflow="fold") for header in headers[1:])
    table = Table(Column(headers[0], overflow="fold"), *numbers, box=None, padding=(0, 1, 0, 0))
    for row in rows:
        table.add_row(*row)
    print_remarks({}, [heading, ""])
    plain_console().print(table, "")
