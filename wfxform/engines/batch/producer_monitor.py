"""Keep an early run from holding a slot for a producer that is not running.

A start begins only when all its producers have slots. But one may lose its slot again, to
preemption or with its machine, and then need the very slot in which the start waits for it.
"""

import time
from contextlib import suppress

from msgspec.structs import replace

from wfxform.engines.batch.job_files import Ledger, Order, Story, Wait
from wfxform_wrapper.protocol.spool import Spool

_MISSED_BEATS = 4
_LOOK_EVERY_S = 2.5


class Lookout:
    def __init__(self, ledger: Ledger, order: Order) -> None:
        self._ledger, self._order = ledger, order
        self._file: str | None = None
        self._story: Story | None = None
        self._changed = self._next_look = 0.0
        self.waits: list[Wait] = []

    def blocked_on(self, file: str) -> str:
        """Hears of every poll that finds `file` unreleased. Returns why to step aside, if so."""
        now, producer = time.monotonic(), self._order.producers.get(file)
        if file != self._file:
            self._file, self._story, self._changed, self._next_look = file, None, now, now
            self.waits.append(Wait(producer, time.time(), time.time()))
        self.waits[-1] = replace(self.waits[-1], seen=time.time())
        if now < self._next_look:
            return ""
        self._next_look = now + min(_LOOK_EVERY_S, self._order.beat_s)
        story = None if producer is None else self._ledger.story(producer)
        if producer is None or (story and story.succeeded):
            # An earlier run wrote it, or a reader has linked or touched it since its release.
            with suppress(OSError):
                Spool(self._order.spool).release(self._order.work, [file])
            return ""
        if story != self._story:
            self._story, self._changed = story, now
        has_stopped = story and story.attempts[-1].status is not None
        if has_stopped or now - self._changed > _MISSED_BEATS * self._order.beat_s:
            return f'it gave up its slot, since the producer of "{file}" was no longer running'
        return ""
