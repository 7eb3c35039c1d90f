"""The Standard Workload Format of the Parallel Workloads Archive: a job a line, in 18 columns.

    1 id   2 submit   3 wait   4 runtime   5 processors   6 CPU time   7 memory
    8 processors asked   9 time asked   10 memory asked   11 status   12 user   13 group
    14 executable   15 queue   16 partition   17 job before   18 think time

-1 means unknown. Memory is in kilobytes a processor. A job that was swapped out has a line for each
part, of status 2 and lastly 3 or 4, with or without a line that sums them up.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wfxform.formats.outputs import write_output
from wfxform.formats.skipped_jobs import Skips
from wfxform.formats.source import Source
from wfxform.model.batch import LONGEST_S, MAX_PROCS, JobLog, LoggedJob, Request
from wfxform.model.errors import BadInput

_COLUMNS = 18
_ROW = re.compile(r"""^(?=.*-1)[ \t"]*(?:[-+]?\d[\d.eE+-]*+(?:[ \t,;"]++|$)){18,19}$""", re.M)
_HEADER = re.compile(r"^[ \t]*;[ \t]*(Version|MaxJobs|MaxProcs|MaxNodes|Computer)[ \t]*:", re.M)
_SIZE = r"^[ \t\"]*;[ \t]*Max{}[ \t]*:[ \t]*(\d{{1,9}})\b"
_SEPARATORS = str.maketrans(',;"', "   ")
_DECIMAL_COMMA = re.compile(r"\d,\d\S*[\s;]+-?\d|\d[\s;]+-?\d+,\d")
_TIME_SLICED = re.compile(r"^\W*Preemption[ \t]*:[ \t]*TS\b", re.M | re.I)
_PARTIAL = (2, 3, 4)
_UNKNOWN_RUNTIME_S = 10.0
"""What RLScheduler gives a job with a negative runtime."""


class _Numbers(NamedTuple):
    submit_s: float
    runtime_s: float
    estimate_s: float
    procs: float
    memory_kb: float
    status: float


_Row = tuple[int, list[str], _Numbers]
"""Its line, its cells, and those of them that are reckoned with."""


def is_swf(head: str) -> bool:
    return bool(_HEADER.search(head) or _ROW.search(head))


def read_swf(source: Source, skips: Skips, preset: bool = False) -> JobLog:
    """With `preset`, runtimes and missing estimates are taken as RLScheduler takes them."""
    jobs: list[LoggedJob] = []
    label = cache(lambda text: "" if text.startswith("-") else text)
    dependent, partitions = 0, set()
    for line, cells, numbers in _whole_jobs(_rows(source, skips)):
        submit_s, runtime_s, estimate_s, procs, memory_kb, _ = numbers
        dependent += cells[16][0] not in "-0"
        partitions.add(label(cells[15]))
        if preset and runtime_s < 0:
            runtime_s = _UNKNOWN_RUNTIME_S
        if not 0 <= runtime_s <= LONGEST_S or (preset and not runtime_s):
            skips.add("no runtime", line)
        elif not 1 <= procs <= MAX_PROCS:
            skips.add("no processors", line)
        elif not 0 <= submit_s <= LONGEST_S:
            skips.add("no submit time", line)
        else:
            if not 0.001 <= estimate_s <= LONGEST_S:
                estimate_s = runtime_s if preset else 0.0
            user, app, queue = label(cells[11]), label(cells[13]), label(cells[14])
            request = Request(
                len(jobs),
                submit_s,
                int(procs),
                estimate_s,
                user,
                queue,
                app,
                memory_bytes=int(memory_kb * procs * 1024) if memory_kb < 1e15 else 0,
            )
            jobs.append(LoggedJob(request, runtime_s, cells[0], line))
    jobs.sort(key=lambda job: (job.request.submit_s, job.line))
    sizes = (re.search(_SIZE.format(unit), source.head, re.M | re.I) for unit in ("Procs", "Nodes"))
    stated = next((int(size[1]) for size in sizes if size and int(size[1])), None)
    notes = []
    if dependent:
        notes.append(f"Jobs that follow another ({dependent:,}) are played at their submit times.")
    if len(partitions - {""}) > 1:
        notes.append("The log's partitions are played as one pool of processors.")
    if _TIME_SLICED.search(source.head):
        notes.append("The log states time slicing (Preemption: TS), which is not played.")
    return JobLog(name=source.stem, kind="swf", jobs=tuple(jobs), procs=stated, notes=tuple(notes))


def _rows(source: Source, skips: Skips) -> Iterator[_Row]:
    has_begun = False
    for line, text in enumerate(source.text("replace").split("\n"), 1):
        cells = text.split()
        if len(cells) < _COLUMNS or "," in text or ";" in text or '"' in text:
            cells = _odd_cells(text, source, line)
        if not cells or cells[0][0] == "#" or not (has_begun or cells[0][0].isdigit()):
            continue
        has_begun = True
        if len(cells) < _COLUMNS:
            skips.add("a row that lacks fields", line)
            continue
        try:
            procs = max(float(cells[4]), float(cells[7]))
            memory_kb = max(float(cells[6]), float(cells[9]), 0.0)
            times = float(cells[1]), float(cells[3]), float(cells[8])
            numbers = _Numbers(*times, procs, memory_kb, float(cells[10]))
        except ValueError:
            skips.add("a field that is no number", line)
        else:
            yield line, cells, numbers


def _whole_jobs(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Each job once: its summary, or else the sum of its parts."""
    summarised, parts = set(), dict[str, list[_Row]]()
    for row in rows:
        _, cells, numbers = row
        if numbers.status in _PARTIAL:
            parts.setdefault(cells[0], []).append(row)
        else:
            summarised.add(cells[0])
            yield row
    for name, own in parts.items():
        if name not in summarised:
            line, cells, first = own[0]
            runtimes = [numbers.runtime_s for *_, numbers in own]
            runtime_s = sum(runtimes) if min(runtimes) >= 0 else -1.0
            procs = max(numbers.procs for *_, numbers in own)
            yield line, cells, first._replace(runtime_s=runtime_s, procs=procs)


def _odd_cells(text: str, source: Source, line: int) -> list[str]:
    """Of a comment, or of a row that a spreadsheet has saved."""
    if text.lstrip(' \t"')[:1] in (";", "#"):
        return []
    cells = text.translate(_SEPARATORS).split()
    if len(cells) > _COLUMNS and _DECIMAL_COMMA.search(text):
        raise BadInput("a number has a comma. Write it as 1234.5.", source.path, line)
    return cells


def write_swf(jobs: Iterable[LoggedJob], procs: int, path: Path) -> None:
    """Users, programs and queues are numbered in order of first mention."""
    numbers: tuple[dict[str, int], ...] = {"": -1}, {"": -1}, {"": -1}
    rows = [f"; Version: 2.2\n; MaxProcs: {procs}\n"]
    for number, job in enumerate(jobs, 1):
        asked = job.request
        user, app, queue = (
            known.setdefault(name, len(known))
            for known, name in zip(numbers, (asked.user, asked.app, asked.queue), strict=True)
        )
        memory_kb = asked.memory_bytes // (1024 * asked.procs) or -1
        rows.append(
            f"{number} {asked.submit_s:.15g} -1 {job.runtime_s:.15g} {asked.procs} -1 -1 "
            f"{asked.procs} {asked.estimate_s:.15g} {memory_kb} 1 "
            f"{user} -1 {app} {queue} -1 -1 -1\n"
        )
    write_output(path, "".join(rows).encode())
