"""Find the last real run of a launch directory, and the rows of its tasks.

    .nextflow/history               every run, with its name and command
    .nextflow/cache/ID/index.NAME   the hashes of its tasks, by which its trace is known
    .nextflow.log, .1 to .9         rotated by any command of Nextflow's; `-log` goes elsewhere

Any of them may be missing. An older run never stands in for one whose records cannot be found.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import chain, takewhile
from os.path import getmtime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wfxform.engines.nextflow.run_log import RunLog, read_run_log
from wfxform.engines.nextflow.trace_table import DONE, TraceRow, read_rows
from wfxform.formats.source import load_source
from wfxform.model.errors import BadInput

_HISTORY = re.compile(
    r"^(?P<began>\d{4}-\d\d-\d\d [\d:]+)\t.*?\t(?P<name>.+?)\t.*?\t.*?\t(?P<id>.+?)\t"
    r"(?P<command>.*)$",
    re.M,
)
_STUB = re.compile(r"\s-stub(-run)?(\s|$)")
_PREVIEW = re.compile(r"\s-preview(\s|$)")
_INDEX_ENTRY_BYTES = 17
_TRACES = ("*trace*.*", "*/pipeline_info/*trace*.*")
_LISTED = 3


class LastRun(Struct, frozen=True, kw_only=True):
    rows: list[TraceRow]
    name: str | None = None
    log: RunLog | None = None
    trace: Path | None = None
    is_stub: bool = False
    work: str | None = None
    """As the run stated it."""
    skipped: Counter[str]
    notes: tuple[str, ...] = ()


class _Launch(Struct, frozen=True):
    """One call of `nextflow run`."""

    name: str | None
    command: str
    began: str = ""
    session: str = ""
    log: RunLog | None = None

    def __str__(self) -> str:
        return f"{self.name or 'without a name'}{self.began and ' of '}{self.began}"

    def option(self, names: str) -> str | None:
        found = re.search(rf"\s-(?:{names})[ =](?:'([^']+)'|([^\s-]\S*))", self.command)
        return found[1] or found[2] if found else None


def find_last_run(directory: Path) -> LastRun:
    """A run of stubs is read only where there is no other."""
    passed_over, stubs = [], []
    for launch in _launches(directory):
        if _STUB.search(launch.command):
            stubs.append(launch)
            passed_over.append(f"{launch.name} (-stub)")
        elif not _PREVIEW.search(launch.command) and (run := _read(launch, directory)):
            if not passed_over:
                return run
            more = ", and others" * (len(passed_over) > _LISTED)
            later = f"Later runs were passed over: {', '.join(passed_over[:_LISTED])}{more}."
            return replace(run, notes=(*run.notes, later))
        elif launch.name:
            passed_over.append(f"{launch.name} (no task finished)")
    if run := next(filter(None, (_read(launch, directory) for launch in stubs)), None):
        return replace(run, is_stub=True, notes=(*run.notes, "It is a run of stubs (-stub)."))
    for path, rows, skipped in _traces(directory, ()):
        if any(row.status in DONE for row in rows):
            return LastRun(rows=rows, trace=path, skipped=skipped, notes=(f"Read {path.name}.",))
    raise BadInput(
        "has no .nextflow.log or trace that names a finished task. Run the pipeline here first.",
        directory,
    )


def _launches(directory: Path) -> Iterator[_Launch]:
    """The newest first. NXF_CACHE_DIR and `nextflow clean` leave runs out of the history."""
    history = directory / ".nextflow" / "history"
    text = load_source(history).text("replace") if history.is_file() else ""
    listed = [
        _Launch(e["name"], e["command"], e["began"], e["id"]) for e in _HISTORY.finditer(text)
    ]
    names = {launch.name for launch in listed}
    logs = map(read_run_log, _files(sorted(directory.glob(".nextflow.log*"))))
    for log in takewhile(lambda log: log.name not in names, logs):
        if log.name or not listed:
            yield _Launch(log.name, log.command, log=log)
    yield from reversed(listed)


def _read(launch: _Launch, directory: Path) -> LastRun | None:
    """None if it finished no task."""
    if log := launch.log or _log_of(launch, directory):
        rows = log.rows(date.fromisoformat(launch.began[:10]) if launch.began else None)
        if not any(row.status in DONE for row in rows):
            return None
        done = {row.short_hash: row.status == "CACHED" for row in rows if row.status in DONE}
        run = LastRun(rows=rows, log=log, work=log.work, skipped=Counter())
    else:
        index = directory / ".nextflow" / "cache" / launch.session / f"index.{launch.name}"
        if not (done := _indexed(index) if index.is_file() else {}) and index.is_file():
            return None
        run = LastRun(rows=[], work=launch.option("w|work-dir"), skipped=Counter())
    stated = (log.trace if log else None, launch.option("with-trace"))
    for path, rows, skipped in _traces(directory, filter(None, stated)):
        traced = {row.short_hash: row.status == "CACHED" for row in rows if row.status in DONE}
        # The index lists failed tasks too.
        is_whole = done.keys() <= (traced.keys() if log else {row.short_hash for row in rows})
        if traced and is_whole and traced.items() <= done.items():
            run = replace(run, rows=_timed(rows, run.rows), trace=path, skipped=skipped)
            break
    if not run.rows:
        where = f"-log {file}" if (file := launch.option("log")) else "-log or NXF_LOG_FILE"
        raise BadInput(
            f"its last run, {launch}, has no log or trace here. If {where} sent its log elsewhere, "
            "copy that here as .nextflow.log. Otherwise give the run's trace.",
            directory,
        )
    files = " and ".join(path.name for path in (log and log.path, run.trace) if path)
    return replace(run, name=launch.name, notes=(f"Read the run {launch}, from {files}.",))


def _log_of(launch: _Launch, directory: Path) -> RunLog | None:
    stated = directory / (launch.option("log") or ".nextflow.log")
    places = (stated, directory / stated.name)
    rotated = (Path(f"{place}.{n}" if n else place) for place in places for n in range(10))
    for path in _files(chain(rotated, directory.glob("*.log"), directory.glob("*.log.*"))):
        with suppress(BadInput):
            if (log := read_run_log(path)).name == launch.name:
                return log
    return None


def _indexed(index: Path) -> dict[str | None, bool]:
    """Whether each task was cached. An entry is a hash of 16 bytes, and a flag."""
    data = index.read_bytes()
    entries = (data[at : at + _INDEX_ENTRY_BYTES] for at in range(0, len(data), _INDEX_ENTRY_BYTES))
    return {f"{entry[:1].hex()}/{entry[1:4].hex()}": bool(entry[-1]) for entry in entries}


def _traces(
    directory: Path, stated: Iterable[str]
) -> Iterator[tuple[Path, list[TraceRow], Counter[str]]]:
    """Those that name their tasks' directories: the stated ones, then the newest first."""
    named = [directory / place for name in stated for place in (name, Path(name).name)]
    found = _files(path for pattern in _TRACES for path in directory.glob(pattern))
    for path in _files((*named, *sorted(found, key=getmtime, reverse=True))):
        skipped = Counter[str]()
        with suppress(BadInput):
            rows = list(read_rows(load_source(path), skipped, needs={"hash"}))
            yield path, rows, skipped


def _timed(traced: list[TraceRow], logged: list[TraceRow]) -> list[TraceRow]:
    """The log's times stand in where `trace.fields` has left the trace without."""
    if not logged or any(row.submit_s and row.end_s for row in traced):
        return traced
    times = {row.short_hash: (row.submit_s, row.end_s) for row in logged}
    return [
        replace(row, submit_s=own[0], start_s=None, end_s=own[1])
        for row in traced
        for own in [times.get(row.short_hash, (None, None))]
    ]


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    return (path for path in dict.fromkeys(paths) if path.is_file() and path.stat().st_size)
