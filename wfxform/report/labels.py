"""Node benchmarks and labels for a terminal."""

from collections.abc import Mapping, Sequence

from rich.table import Column, Table

from wfxform.labels.scores import MEASURES
from wfxform.model.labels import Label, Labels, NodeBenchmark
from wfxform.model.resources import RESOURCES
from wfxform.report.console import plain_console

_SHOWN = 40
_HEADS = ("CPU/s", "Memory MiB/s", "Read MiB/s", "Write MiB/s", "Reads/s", "Writes/s")


def print_benchmarks(nodes: Sequence[NodeBenchmark]) -> None:
    measures = [measure for own in MEASURES.values() for measure in own]
    rows = [
        [node.name, tool, *(f"{scores[m]:,.0f}" if m in scores else "" for m in measures)]
        for node in nodes
        for tool, scores in node.scores.items()
    ]
    _print(["Node", "Tool"], _HEADS, rows)


def print_labels(labels: Labels, learned: Mapping[str, tuple[float, float, float]]) -> None:
    heads = ("CPU", "Memory", "I/O")
    speeds = sorted(learned.items(), key=lambda item: -item[1][0])
    rows = [[node, *(f"{figure:.2f}" for figure in figures)] for node, figures in speeds]
    _print(["Node"], ("Learned speed", "90% from", "to"), rows)
    rows = [
        [group.name, _some(group.nodes), f"{group.speeds.overall:.2f}", *_ranks(group.label)]
        for group in labels.groups
    ]
    _print(["Group", "Nodes"], ("Speed", *heads), rows)
    rows = [
        [ascii(name)[1:-1], " ".join(g.name for g in labels.preference(name)), *_ranks(label)]
        for name, label in sorted(labels.tasks.items(), key=lambda item: -sum(item[1].values()))
    ]
    _print(["Task", "Prefers"], heads, rows)


def _ranks(label: Label) -> list[str]:
    return [str(label.get(resource, "")) for resource in RESOURCES]


def _some(names: Sequence[str]) -> str:
    return " ".join(names[:4]) + (f" and {len(names) - 4:,} more" if len(names) > 4 else "")


def _print(words: Sequence[str], numbers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    columns = [Column(head, overflow="fold") for head in words]
    columns += [Column(head, justify="right") for head in numbers]
    table = Table(*columns, box=None, padding=(0, 1, 0, 0))
    for row in rows[:_SHOWN]:
        table.add_row(*row)
    console = plain_console()
    console.print(table)
    console.print(f"And {len(rows) - _SHOWN:,} more; --json lists all.\n" * (len(rows) > _SHOWN))
