"""Keep an early run from holding a slot for a producer that is not running.

A start begins only when all its producers have slots. But one may lose its slot again, to
preemption or with its machine, and then need the very slot in which the start waits for it.
"""

import time
from contextlib import suppress

from msgspec.structs import replace

from wfxform.engines.batch.job_files import JobFiles, JobReport, Order, Wait
from wfxform_wrapper.protocol.spool import Spool
from wfxform_wrapper.protocol.usage import EarlyUsage

_MISSED_BEATS = 4
_LOOK_EVERY_S = 2.5


class ProducerMonitor:
    def __init__(self, job_files: JobFiles, order: Order) -> None:
        self._job_files, self._order = job_files, order
        self._file: str | None = None
        self._report: JobReport | None = None
        self._changed = self._next_look = 0.0
        self._waits: list[Wait] = []

    def all_waits(self) -> tuple[Wait, ...]:
        """Once the start has ended. Only its usage shows the waits for a stream."""
        usage = _usage(Spool(self._order.spool)) if self._order.streams else None
        if not usage:
            return tuple(self._waits)
        earlier = (wait for wait in self._waits if wait.seen < usage.began_s)
        return (*earlier, *(Wait(None, since, until) for since, until in usage.blocked))

    def blocked_on(self, file: str) -> str:
        """Hears of every poll that finds `file` unreleased. Returns why to step aside, if so."""
        now, producer = time.monotonic(), self._order.producers.get(file)
        # The reader of a stream works between polls, so they do not add up to a wait.
        is_stream = file in self._order.streams
        if file != self._file:
            self._file, self._report, self._changed, self._next_look = file, None, now, now
            self._waits += [] if is_stream else [Wait(producer, time.time(), time.time())]
        if not is_stream:
            self._waits[-1] = replace(self._waits[-1], seen=time.time())
        if now < self._next_look:
            return ""
        self._next_look = now + min(_LOOK_EVERY_S, self._order.beat_s)
        report = None if producer is None else self._job_files.report(producer)
        if producer is None or (report and report.succeeded):
            # An earlier run wrote it, or a reader has linked or touched it since its release.
            with suppress(OSError):
                Spool(self._order.spool).release(self._order.work, [file])
            return ""
        has_stopped = report and report.attempts[-1].status is not None
        if not report and (early_run := self._order.streams.get(file)):
            report = self._job_files.report(early_run)
        if report != self._report:
            self._report, self._changed = report, now
        if has_stopped or now - self._changed > _MISSED_BEATS * self._order.beat_s:
            return f'it gave up its slot, since the producer of "{file}" was no longer running'
        return ""


def _usage(spool: Spool) -> EarlyUsage | None:
    """The finish moves it from the sandbox to the outcome."""
    with suppress(OSError):
        if text := spool.sandbox(max(spool.latest("lease")[0], 0)).result().get("usage"):
            return EarlyUsage.of_text(text)
    outcome = spool.outcome()
    return outcome.usage if outcome else None
