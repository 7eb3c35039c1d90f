"""The rows of a trace file, whichever fields and separator it was configured with.

Nextflow quotes nothing, so a separator inside a tag makes a row too long, and a `script`
or `env` field spreads it over several lines.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Set
from io import StringIO
from itertools import islice
from pathlib import Path

from msgspec import Struct

from wfxform.engines.nextflow import values
from wfxform.formats.source import Source
from wfxform.model.errors import BadInput
from wfxform.model.labels import Observation
from wfxform.model.resources import Consumption

_SEPARATORS = "\t,;|"
_TITLE_LINES = 50
# Tables cut from traces, such as Lotaru's, rename these two.
_ALIASES = {"task": "process", "machine": "hostname"}
STATUSES = ("COMPLETED", "CACHED", "FAILED", "ABORTED", "RUNNING", "SUBMITTED", "NEW")
DONE = ("COMPLETED", "CACHED")
_TIMES = frozenset({"realtime", "duration", "complete"})
_ABSENT = ("", "-", "n/a", "NA", "N/A", "#N/A", "NaN", "nan", "null")


class TraceRow(Struct, frozen=True, gc=False, kw_only=True):
    line: int
    task_id: str | None = None
    short_hash: str | None = None
    """The beginning of its directory's name, such as `3b/c4730d`."""
    process: str
    tag: str | None
    status: str
    machine: str | None = None
    cpus: float | None = None
    memory_bytes: float | None = None
    runtime_s: float | None = None
    """How long the script ran; the other times include queueing and staging."""
    duration_s: float | None = None
    submit_s: float | None = None
    start_s: float | None = None
    end_s: float | None = None
    end_rounding_s: float = 0.0
    consumption: Consumption | None = None


class TraceHeader(Struct, frozen=True):
    line: int
    separator: str
    columns: list[str]


def find_header(text: str, needs: Set[str] = _TIMES) -> TraceHeader | None:
    """The first line that names a task's process and one of the fields `needs`."""
    for number, line in enumerate(islice(StringIO(text, newline=None), _TITLE_LINES), 1):
        for separator in _SEPARATORS:
            names = (cell.strip().strip('"').strip().lower() for cell in line.split(separator))
            columns = [re.sub(r"[ -]", "_", name) for name in names]
            columns = [_ALIASES.get(name, name) for name in columns]
            if {"name", "process"} & {*columns} and needs & {*columns}:
                while not columns[-1]:
                    columns.pop()
                return TraceHeader(number, separator, columns)
    return None


def read_rows(
    source: Source, skipped: Counter[str], needs: Set[str] = _TIMES
) -> Iterator[TraceRow]:
    if not (header := find_header(source.head, needs)):
        raise BadInput("has no header with name or process, and realtime or duration.", source.path)
    for line, text in _row_texts(source.text(), header):
        try:
            cells = _cells(text, header)
        except csv.Error as error:
            raise BadInput(f"this row cannot be read: {error}.", source.path, line) from None
        if not any(cell.strip() for cell in cells):
            continue
        if len(cells) < len(header.columns):
            skipped["short row"] += 1
            continue
        if len(cells) > len(header.columns):
            cells = _rejoined(cells, header, source.path, line)
        stated = zip(header.columns, map(str.strip, cells), strict=True)
        fields = {column: cell for column, cell in stated if cell not in _ABSENT}
        name = fields.get("name") or fields.get("process")
        if not name or name.lower() in ("name", "process", "task"):
            skipped["repeated header" if name else "row without a name"] += 1
        else:
            yield _row(fields, source.path, line)


def _row_texts(text: str, header: TraceHeader) -> Iterator[tuple[int, str]]:
    lines = islice(enumerate(StringIO(text, newline=None), 1), header.line, None)
    if header.columns[0] != "task_id" or not {"script", "env"} & {*header.columns}:
        yield from lines
        return
    begins_row = re.compile(rf'"?\d+"?{re.escape(header.separator)}')
    first, parts = header.line + 1, list[str]()
    for number, line in lines:
        if begins_row.match(line):
            yield first, "".join(parts)
            first, parts = number, []
        parts.append(line)
    yield first, "".join(parts)


def _cells(text: str, header: TraceHeader) -> list[str]:
    text = text.rstrip("\n")
    if '"' in text:  # A spreadsheet has saved it.
        one_line = [text.replace("\n", " ")]
        cells = next(csv.reader(one_line, delimiter=header.separator, skipinitialspace=True))
    if '"' not in text or len(cells) < len(header.columns):
        cells = text.split(header.separator)
    while len(cells) > len(header.columns) and not cells[-1].strip():
        cells.pop()
    return cells


def _rejoined(cells: list[str], header: TraceHeader, path: Path, line: int) -> list[str]:
    """The name repeats the tag, so a separator in the tag lengthens both alike."""
    columns = header.columns
    free = [column for column in columns if column in ("script", "env")][:1]
    free = free or [column for column in columns if column in ("tag", "name")]
    each, left_over = divmod(len(cells) - len(columns), len(free) or 1)
    rest = iter(cells)
    joined = [header.separator.join(islice(rest, 1 + each * (c in free))) for c in columns]
    name = joined[columns.index("name")].strip() if "name" in free else ")"
    if left_over or not free or not name.endswith(")"):
        raise BadInput(
            f"this row has {len(cells)} fields and the header has {len(columns)}. "
            f"Quote the field that holds {header.separator!r}.",
            path,
            line,
        )
    return joined


def _row(fields: dict[str, str], path: Path, line: int) -> TraceRow:
    def value(parse: Callable[[str], float], *columns: str) -> float | None:
        for column in columns:
            if column in fields:
                try:
                    return parse(fields[column])
                except ValueError as remedy:
                    problem = f"{column} is {fields[column][:40]!r}, which cannot be read. {remedy}"
                    raise BadInput(problem, path, line) from None
        return None

    status = fields.get("status", "COMPLETED").upper()
    if status not in STATUSES:
        problem = f"status is {status[:40]!r}, not one of {', '.join(STATUSES)}."
        raise BadInput(problem, path, line)
    process, _, label = fields.get("name", "").partition(" (")
    label = label.removesuffix(")")
    # A raw trace writes 0 for a moment that never came.
    submit_s, start_s, end_s = (
        value(values.moment_s, column) or None for column in ("submit", "start", "complete")
    )
    runtime_s = value(values.duration_s, "realtime")
    duration_s = value(values.duration_s, "duration")
    rounding_s = 0.0
    if end_s is None and submit_s is not None and duration_s is not None:
        end_s, rounding_s = submit_s + duration_s, values.rounding_s(fields["duration"])
    elif end_s is None and start_s is not None and runtime_s is not None:
        end_s, rounding_s = start_s + runtime_s, values.rounding_s(fields["realtime"])
    load = value(values.percentage, "%cpu")
    read, written = value(values.size_bytes, "rchar"), value(values.size_bytes, "wchar")
    used = (
        None if load is None or runtime_s is None else load * runtime_s,
        value(values.size_bytes, "peak_rss", "rss"),
        None if read is None and written is None else (read or 0) + (written or 0),
        value(values.size_bytes, "taskinputsizeuncompressed") or read,
    )
    used_amounts = [None if amount is None or amount < 0 else amount for amount in used]
    return TraceRow(
        line=line,
        task_id=fields.get("task_id"),
        short_hash=fields.get("hash", "").lower() or None,
        process=fields.get("process", process),
        # Without a tag, the name ends in the task's index, which follows no sample.
        tag=fields.get("tag") or (None if label.isdigit() else label or None),
        status=status,
        machine=fields.get("hostname"),
        cpus=value(values.count, "cpus"),
        memory_bytes=value(values.size_bytes, "peak_rss", "rss", "memory"),
        runtime_s=runtime_s,
        duration_s=duration_s,
        submit_s=submit_s,
        start_s=start_s,
        end_s=end_s,
        end_rounding_s=rounding_s,
        consumption=Consumption(*used_amounts) if any(used_amounts) else None,
    )


def read_observations(source: Source, skipped: Counter[str]) -> list[Observation]:
    """Needs no edges and no dates. A duration is no runtime here: it includes the queue."""
    return [
        Observation(
            row.process,
            row.runtime_s,
            row.machine,
            row.consumption or Consumption(),
            int(min(max(row.cpus or 1, 1), 10**9)),
        )
        for row in read_rows(source, skipped)
        if row.status in DONE and row.runtime_s is not None and 0 <= row.runtime_s <= 1e15
    ]
