"""Cluster traces whose jobs are graphs, in four layouts.

    alibaba   R2_1,10,j_7,1,Terminated,100,140,50,0.3    name, instances, job, type, status, ...
    spar      0,j_7,R2_1,40,50,0.3,10                    arrival, job, name, duration, ...
    fedsort   2 M1,R2_1 16.5 9,40                        count, names, arrival, durations
    megha     16.5 2 24.5 9 40                           arrival, count, mean, durations

A name carries the edges: `J4_2_3` is task 4, and waits for tasks 2 and 3. Real traces are full
of broken jobs, so one is skipped whole and counted, unless the reading is strict.
"""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from wfxform.engines.nextflow.trace_table import find_header
from wfxform.formats.outputs import write_output
from wfxform.formats.source import Source
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.dag_jobs import LONGEST_S, MAX_TASKS, DagJob, Workload, parents_first
from wfxform.model.errors import BadInput

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_MEGHA = re.compile(rf"{_NUMBER}\s+\d+(?:\s+{_NUMBER}){{2}}")
_FEDSORT = re.compile(rf"\d+\s+[A-Za-z][\w,]*\s+{_NUMBER}\s+{_NUMBER}")
_NAME = re.compile(r"[A-Za-z](\d{1,9})((?:_[A-Za-z0-9]*)*)", re.ASCII)
_KNOWN_NAME = re.compile(rf"{_NAME.pattern}|(?i:task_.*|MergeTask)")
_STATUSES = {"terminated", "failed", "running", "waiting", "interrupted", "ready", "cancelled"}
_AFTER_COMMA = re.compile(r",\s+")
_YAML_KEY = re.compile(r"^(pegasus|jobs|x-pegasus): *(\S+ *)?$", re.MULTILINE)
_HEAD_LINES = 50
_LATEST_S = 1e11
_DAY_S = 86_400
_COLUMNS = {
    "alibaba": "task_name instance_num job_name task_type status start_time end_time - -".split(),
    "spar": "arrival job_name task_name duration - - instance_num".split(),
}


class _TaskRow(NamedTuple):
    line: int
    task: str
    arrival_s: float
    duration_s: float
    instances: int = 1
    fault: str | None = None


class _Broken(Exception):
    def __init__(self, reason: str, line: int) -> None:
        self.reason, self.line = reason, line


class _TraceLayout(NamedTuple):
    kind: str
    separator: str | None = None


def is_job_trace(head: str) -> bool:
    layout = _layout(head)
    return layout is not None and layout.kind != "swf"


def read_job_trace(source: Source, strict: bool = False) -> Workload | None:
    """None if the file is in none of the layouts."""
    layout = _layout(source.head)
    if layout is None:
        return None
    if layout.kind == "swf":
        problem = "is a batch system's log in the Standard Workload Format, which has no tasks."
        raise BadInput(f"{problem} Play it with `simulate batch`.", source.path)
    if source.data.count(b"\n") > MAX_TASKS:
        raise _too_long(source)
    lines = source.text().split("\n")
    jobs, skipped, first, tasks = [], Counter[str](), None, 0
    with collector_paused():
        drafts = (
            _table(lines, layout, source) if layout.separator else _lines(lines, layout, source)
        )
        for name, rows in drafts:
            if (tasks := tasks + len(rows)) > MAX_TASKS:
                raise _too_long(source)
            try:
                jobs.append(_job(name, rows))
            except _Broken as broken:
                skipped[f"jobs with {broken.reason}"] += 1
                if first is None or broken.line < first[0]:
                    first = broken.line, f"job {name[:80]!r} has {broken.reason}."
    if first and (strict or not jobs):
        remedy = "Mend it, or drop --strict to skip it." if jobs else "No job is whole."
        raise BadInput(f"{first[1]} {remedy}", source.path, first[0])
    jobs.sort(key=lambda job: job.arrival_s)
    return Workload(name=source.stem, kind=layout.kind, jobs=tuple(jobs), skipped=dict(skipped))


def write_job_trace(jobs: Iterable[DagJob], path: Path) -> None:
    """FedSort's layout, or spar's for a `.csv`. Names are made anew, to carry the edges."""
    lines, as_table = [], path.suffix.lower() == ".csv"
    for number, job in enumerate(jobs, 1):
        names = [
            "MRJ"[min(len(parents), 2)] + "_".join(str(task + 1) for task in (place, *parents))
            for place, parents in enumerate(job.parents)
        ]
        if as_table:
            rows = zip(names, job.durations_s, job.instances, strict=True)
            lines += [f"{job.arrival_s},j_{number},{name},{d},,,{n}\n" for name, d, n in rows]
        else:
            durations = ",".join(map(str, job.durations_s))
            lines.append(f"{len(names)} {','.join(names)} {job.arrival_s} {durations}\n")
    write_output(path, "".join(lines).encode())


def _too_long(source: Source) -> BadInput:
    return BadInput(f"has over {MAX_TASKS:,} lines or tasks. Give a part of it.", source.path)


def _layout(head: str) -> _TraceLayout | None:
    if head.lstrip()[:1] in ("{", "<") or _YAML_KEY.search(head) or find_header(head):
        return None
    for line in islice(filter(None, map(str.strip, head.split("\n"))), _HEAD_LINES):
        for separator in ",;\t":
            cells = [cell.strip(' "') for cell in line.split(separator)]
            if len(cells) < 7:
                continue
            if _STATUSES.intersection(map(str.lower, cells)) and any(map(_is_name, cells)):
                return _TraceLayout("alibaba", separator)
            if _is_number(cells[0]) and _is_name(cells[2]):
                return _TraceLayout("spar", separator)
        if _FEDSORT.match(_AFTER_COMMA.sub(",", line)) or _is_long_fedsort(line):
            return _TraceLayout("fedsort")
        if _MEGHA.match(line):
            return _TraceLayout("swf" if _is_swf(line.split()) else "megha")
    return None


def _is_swf(fields: Sequence[str]) -> bool:
    """Also rows of numbers, but of one length, with -1 for the unknown and no count of tasks."""
    return len(fields) in (18, 19) and "-1" in fields and fields[1] != str(len(fields) - 3)


def _is_name(text: str) -> bool:
    return bool(_KNOWN_NAME.fullmatch(text))


def _is_long_fedsort(line: str) -> bool:
    """One job's names may run past the head of the file."""
    return len(line) > 10_000 and bool(re.match(r"\d+\s+([A-Za-z]\d\w*,){100}", line))


def _table(
    lines: list[str], layout: _TraceLayout, source: Source
) -> Iterable[tuple[str, list[_TaskRow]]]:
    columns = _COLUMNS[layout.kind]
    at = {name: place for place, name in enumerate(columns) if name != "-"}
    jobs: dict[str, list[_TaskRow]] = {}
    reader = csv.reader(lines, delimiter=layout.separator or ",", skipinitialspace=True)
    try:
        for cells in reader:
            cells, line = [cell.strip() for cell in cells], reader.line_num
            if not any(_is_number(cell) for cell in cells) and not _has_name(cells, at):
                header = [re.sub(r"\W", "_", cell.lower()) for cell in cells]
                if at.keys() <= set(header):
                    at = {name: header.index(name) for name in at}
                    continue
                if not jobs or not any(cells) or cells[0].startswith("#"):
                    continue
            job = cells[at["job_name"]] if len(cells) > at["job_name"] else ""
            if len(cells) <= max(at.values()) or not job:
                row = _TaskRow(line, "", 0, 0, fault="a row that lacks fields")
            else:
                row = _row({name: cells[place] for name, place in at.items()}, line, source)
            jobs.setdefault(job or f"line {line}", []).append(row)
    except csv.Error as error:
        raise BadInput(f"is not a table: {error}.", source.path, reader.line_num) from None
    return jobs.items()


def _has_name(cells: Sequence[str], at: dict[str, int]) -> bool:
    return len(cells) > at["task_name"] and bool(_NAME.fullmatch(cells[at["task_name"]]))


def _row(cell: dict[str, str], line: int, source: Source) -> _TaskRow:
    count, fault = _number(cell["instance_num"] or "1", source, line), None
    if "status" in cell:
        arrival_s = _number(cell["start_time"], source, line)
        duration_s = _number(cell["end_time"], source, line) - arrival_s
        if not arrival_s and duration_s > _DAY_S:
            duration_s = math.nan  # The trace writes 0 for a start that it did not record.
        if cell["status"].lower() != "terminated":
            fault = "a task that did not finish"
    else:
        arrival_s, duration_s = (
            _number(cell[key], source, line) for key in ("arrival", "duration")
        )
    if not 0 <= count <= 1e9:
        count, fault = 1, fault or "a bad instance count"
    return _TaskRow(line, cell["task_name"], arrival_s, duration_s, max(1, int(count)), fault)


def _lines(
    lines: list[str], layout: _TraceLayout, source: Source
) -> Iterator[tuple[str, list[_TaskRow]]]:
    number = 0
    for line, text in enumerate(lines, 1):
        fields = _AFTER_COMMA.sub(",", text).split()
        if not fields or fields[0][0] == "#" or (not number and not _is_number(fields[0])):
            continue
        number += 1
        if layout.kind == "megha" and len(fields) >= 4:
            arrival, count, durations = fields[0], fields[1], fields[3:]
            names = [f"task_{place}" for place in range(1, len(durations) + 1)]
        elif layout.kind == "fedsort" and len(fields) == 4:
            count, arrival = fields[0], fields[2]
            names, durations = (fields[at].rstrip(",").split(",") for at in (1, 3))
        else:
            yield str(number), [_TaskRow(line, "", 0, 0, fault="a row that lacks fields")]
            continue
        arrival_s = _number(arrival, source, line)
        if not _number(count, source, line) == len(names) == len(durations):
            yield str(number), [_TaskRow(line, "", 0, 0, fault="a wrong count of tasks")]
            continue
        pairs = zip(names, durations, strict=True)
        yield (
            str(number),
            [_TaskRow(line, n, arrival_s, _number(d, source, line)) for n, d in pairs],
        )


_is_number = re.compile(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?").fullmatch


def _number(text: str, source: Source, line: int) -> float:
    try:
        return float(text)
    except ValueError:
        if "," in text and _is_number(text):
            problem = f"the number {text[:40]!r} has a comma. Write it as 1234.5."
            raise BadInput(problem, source.path, line) from None
        return math.nan


@lru_cache(maxsize=1 << 16)
def _edges(name: str) -> tuple[int | None, tuple[int, ...]]:
    """A task's number and its parents'. Real names also have parts such as `_Stg3`."""
    if not (match := _NAME.fullmatch(name)):
        return None, ()
    parents = (int(part[:12]) for part in match[2].split("_") if part.isdigit())
    return int(match[1]), tuple(dict.fromkeys(parents))


def _job(name: str, rows: Sequence[_TaskRow]) -> DagJob:
    places: dict[int | str, int] = {}
    for place, row in enumerate(rows):
        if row.fault or not row.task:
            raise _Broken(row.fault or "a row that lacks fields", row.line)
        if not 0 <= row.arrival_s <= _LATEST_S:
            raise _Broken("a bad arrival time", row.line)
        if not 0 <= row.duration_s <= LONGEST_S:
            raise _Broken("a bad duration", row.line)
        number = _edges(row.task)[0]
        if places.setdefault(row.task if number is None else number, place) != place:
            raise _Broken("a repeated task", row.line)
    parents = []
    for row in rows:
        try:
            parents.append(tuple([places[number] for number in _edges(row.task)[1]]))
        except KeyError:
            raise _Broken("a missing parent", row.line) from None
    if len(order := parents_first(parents)) < len(rows):
        raise _Broken("a cycle", rows[min(set(range(len(rows))) - set(order))].line)
    _, tasks, arrivals_s, durations_s, instances, _ = zip(*rows, strict=True)
    return DagJob(name, min(arrivals_s), tasks, durations_s, tuple(parents), instances)
