"""Every span of every run as a row of CSV, safe to open in a spreadsheet."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable

from wfxform.model.resources import Consumption
from wfxform.report.critical_path import critical_path
from wfxform.report.runs import Run

COLUMNS = (
    "run strategy task name role reducer attempt machine cores status "
    "start_s end_s busy_s blocked_s critical_s adopted cpu_s peak_memory_bytes"
).split()

# A spreadsheet that expects another separator begins a cell there, even between quotes.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])|^(?=\s)')


def render_csv(runs: Iterable[Run]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for run in runs:
        critical_s: defaultdict[int, float] = defaultdict(float)
        for step in critical_path(run):
            critical_s[step.span] += step.end_s - step.start_s
        for at, span in enumerate(run.trace.spans):
            blocked_s = sum(until - since for since, until in span.blocked)
            times = (span.start_s, span.end_s, max(0.0, span.busy_s), blocked_s)
            is_last = run.attempts[span.task][-1] == at
            used = (is_last and run.consumption.get(span.task)) or Consumption()
            row = (
                *(run.label, run.trace.strategy or "", span.task, span.name, span.role),
                *(span.reducer or "", span.attempt, span.machine, span.cores, span.status),
                *(round(time_s, 6) for time_s in times),
                round(critical_s[at], 6) if run.has_edges else "",
                int(span.reducer in run.adopted) if span.reducer else "",
                "" if used.cpu_s is None else round(used.cpu_s, 6),
                "" if used.peak_memory_bytes is None else round(used.peak_memory_bytes),
            )
            writer.writerow(_FORMULA.sub(r"\1'", c) if isinstance(c, str) else c for c in row)
    return text.getvalue().encode()
