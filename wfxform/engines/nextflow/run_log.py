"""What `.nextflow.log` says of a run, with its tasks as the rows that a trace would have."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wfxform.engines.nextflow.log_events import parse_event
from wfxform.engines.nextflow.trace_table import TraceRow
from wfxform.formats.source import load_source

_STAMP = re.compile(r"(\S+)-(\d\d) (\d\d:\d\d:\d\d\.\d{3}) \[")
# An exit status of 0 is not yet a success: an output may be missing.
_FAILURE = re.compile(r"^  task: name=([^\n]*?)(?:\n.*?)??; work-dir=.*/(\w\w/\w{6})\w{24}$", re.M)
_NO_SCRIPT = "; exit: -; error: -;"


class RunLog(Struct, frozen=True):
    path: Path
    text: str

    @property
    def name(self) -> str | None:
        return self._stated(r" - Run name: (\S+)$")

    @property
    def command(self) -> str:
        return self._stated(r"Launcher - \$> (.*)$") or ""

    @property
    def work(self) -> str | None:
        return self._stated(r" - Work-dir: (.+) \[[^\]\n]*\]$")

    @property
    def trace(self) -> str | None:
        return self._stated(r" -- trace file: (.+)$")

    @property
    def local_cpus(self) -> int | None:
        return int(self._stated(r"task monitor for executor 'local' > cpus=(\d+)") or 0) or None

    @property
    def stored(self) -> int:
        """The tasks that did not run because `storeDir` held their outputs."""
        return self.text.count("[skipping] Stored process > ")

    @property
    def is_over(self) -> bool:
        return " - Workflow completed > " in self.text

    @property
    def is_cut_short(self) -> bool:
        stops = (" - Session aborted -- ", " - Execution cancelled -- ")
        return not self.is_over or any(stop in self.text for stop in stops)

    def rows(self, began: date | None) -> list[TraceRow]:
        """`began` is the run's first day, if known. A cached task takes no time here."""
        rows: dict[str, TraceRow] = {}
        moment_s = _clock(began or date.fromtimestamp(self.path.stat().st_mtime), bool(began))
        stamp = None
        for number, line in enumerate(self.text.split("\n"), 1):
            stamp = _STAMP.match(line) or stamp
            if not (event := parse_event(line)):
                continue
            now_s = moment_s(stamp) if stamp else None
            row = rows.get(event.short_hash) or _row(number, event.name, event.short_hash)
            if event.kind == "submitted":
                row = replace(row, submit_s=min(now_s, row.end_s or now_s) if now_s else None)
            elif event.kind == "cached":
                row = replace(row, status="CACHED", submit_s=now_s, end_s=now_s)
            else:
                is_success = event.kind == "succeeded" or _NO_SCRIPT in line
                row = replace(row, status="COMPLETED" if is_success else "FAILED", end_s=now_s)
            rows[event.short_hash] = row
        for name, short_hash in _FAILURE.findall(self.text):
            row = rows.get(short_hash) or _row(0, name, short_hash)
            rows[short_hash] = replace(row, status="FAILED")
        return list(rows.values())

    def _stated(self, pattern: str) -> str | None:
        found = re.search(pattern, self.text, re.M)
        return found[1] if found else None


def read_run_log(path: Path) -> RunLog:
    lines = load_source(path).text("replace").split("\n")
    return RunLog(path, "\n".join(map(str.rstrip, lines)))


def _row(line: int, name: str, short_hash: str) -> TraceRow:
    """Of a task that has not ended."""
    process, _, label = name.partition(" (")
    label = label.removesuffix(")")
    tag = None if label.isdigit() else label or None
    return TraceRow(line=line, process=process, tag=tag, status="ABORTED", short_hash=short_hash)


def _clock(known: date, is_first_day: bool) -> Callable[[re.Match[str]], float]:
    """A line has no year, and its month is in the user's language; so days are counted."""
    today = known if is_first_day else None

    def moment_s(stamp: re.Match[str]) -> float:
        nonlocal today
        if today:
            days = (today + timedelta(n) for n in range(-1, 62))
            today = next((day for day in days if day.day == int(stamp[2])), today)
        else:
            earlier = (known - timedelta(n) for n in range(-1, 1500))
            alike = [day for day in earlier if day.day == int(stamp[2])] or [known]
            today = next((day for day in alike if f"{day:%b}" == stamp[1]), alike[0])
        return datetime.combine(today, time.fromisoformat(stamp[3])).timestamp()

    return moment_s
