"""Show a run's progress on stderr, at a cost that does not move its timings.

There is no drawing thread: the executor calls in twice a second, and only changes are drawn.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from wfxform.engines.runs.result import RunProgress
from wfxform.model import text as texts

_PLAIN_INTERVAL_S = 5.0
_TYPES_SHOWN = 4


@contextmanager
def progress_display() -> Iterator[Callable[[RunProgress], None]]:
    """A bar on a terminal, and elsewhere a line every few seconds."""
    if not sys.stderr.isatty():
        yield _PlainLines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar
    from rich.table import Column

    words = Column(no_wrap=True, overflow="ellipsis", ratio=1)
    bar = Bar(
        BarColumn(20),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False, table_column=words),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        expand=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    row = bar.add_task("preparing", total=None)
    shown: object = None

    def draw(progress: RunProgress) -> None:
        nonlocal shown
        if shown != (shown := (progress, int(bar.tasks[0].elapsed or 0))):
            bar.update(
                row, total=progress.total, completed=progress.done, description=describe(progress)
            )
            with suppress(OSError):  # A lost terminal is no reason to lose the run.
                bar.refresh()

    bar.start()
    try:
        yield draw
    finally:
        with suppress(OSError):
            bar.stop()


def describe(progress: RunProgress) -> str:
    parts = [f"{progress.done}/{progress.total} done"]
    if progress.failed:
        parts.append(f"{progress.failed} failed")
    if progress.early_runs:
        parts.append(f"{progress.early_runs} started early")
    if progress.running:
        types = Counter(progress.running).most_common(_TYPES_SHOWN)
        names = (name if count == 1 else f"{count} {name}" for name, count in types)
        parts.append(f"running {', '.join(names)}")
    parts += (f"queued: {reason}" for reason in progress.hindrances[:_TYPES_SHOWN])
    return printable("; ".join(parts))


def printable(text: str) -> str:
    """A run's messages quote logs, whose lines and columns stay."""
    return texts.printable(text, keep="\n\t")


class _PlainLines:
    def __init__(self) -> None:
        self._shown: RunProgress | None = None
        self._due = 0.0

    def __call__(self, progress: RunProgress) -> None:
        is_over = not progress.running and not progress.early_runs
        if progress != self._shown and (is_over or time.monotonic() >= self._due):
            self._shown, self._due = progress, time.monotonic() + _PLAIN_INTERVAL_S
            with suppress(OSError):
                print(describe(progress), file=sys.stderr, flush=True)
