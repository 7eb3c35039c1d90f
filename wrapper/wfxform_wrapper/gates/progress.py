"""Notice, while the tool runs, that its run will come to nothing or is in a producer's way."""

from __future__ import annotations

import time
from collections.abc import Container

from wfxform_wrapper.errors import Discard, Outdated, Pending
from wfxform_wrapper.protocol.observations import INCOMPLETE, Places, first_difference
from wfxform_wrapper.sandbox.files import Files
from wfxform_wrapper.sandbox.view import View

_EVERY_S = 0.5
_POLLING_ROUNDS = 3


class ProgressCheck:
    def __init__(self, view: View, files: Files) -> None:
        self._view = view
        self._files = files
        self.growing: Container[str] = ()
        """Inputs that may be newer than the tool's clock, as long as it does not ask."""
        self.due_s: float | None = _EVERY_S if view.clock.lead_ns else None
        """The longest that the next check may wait for the tool to make a call."""
        self._next = time.monotonic() + _EVERY_S
        self._known = self._looks = self._rounds = 0
        self._difference: str | None = None

    def check(self) -> Pending | None:
        """What to wait for, if the tool is to offer its slot to other tasks for a moment."""
        if (began := time.monotonic()) < self._next:
            return None
        view, pending = self._view, None
        is_late = time.time_ns() > view.clock.began_ns
        if is_late and any(name not in self.growing for name in view.arrivals.to_come()):
            raise Outdated
        to_come = next(view.arrivals.to_come(), None)
        if not to_come:
            self.due_s = None
        if self._is_polling():
            if to_come:
                pending = Pending(to_come)
                pending.has_grown, pending.shows_times = lambda: True, False
            else:
                self._look_again()
        self._next = time.monotonic() + max(_EVERY_S, 20 * (time.monotonic() - began))
        return pending

    def _is_polling(self) -> bool:
        """It keeps looking at the same files, as in `until [ -e done ]`, and at no new one."""
        known, looks = len(self._view.kinds), self._files.looks_at_real_files
        self._rounds = (self._rounds + (looks != self._looks)) * (known == self._known)
        self._known, self._looks = known, looks
        if self._rounds < _POLLING_ROUNDS:
            return False
        self._rounds = 0
        return True

    def _look_again(self) -> None:
        """The tool is shown each file as it first found it, so it would wait for ever."""
        view = self._view
        view.observations.flush()
        difference = first_difference(view.sandbox.observations, Places(view.workdir), True)
        if difference and difference == self._difference != INCOMPLETE:
            raise Discard(difference)
        self._difference = difference
