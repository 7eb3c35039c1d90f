"""Tell whether a thread that looks at a file is after its times.

Only `statx` says what it is for. A call for a whole status shows no intent, so the usual tools are
known by their command lines: many builds of `ls`, and every `find`, make such calls.
"""

from __future__ import annotations

import os

from wfxform_wrapper import processes
from wfxform_wrapper.tracer.tracee import Tracee

_STATX_TIMES, _STATX_BASIC_STATS = 0x8E0, 0x7FF
_LISTING = r"-[A-Za-z1]*[tlgnouc]|--(sort|time|full-time|format|numeric)"
_TIMED_ARGUMENT = {
    "ls": _LISTING,
    "dir": _LISTING,
    "vdir": r"",
    "stat": r".*%[-#+ .\d]*[WXYZwxyz]",
    "find": r"-[aBcm]?(newer|time|min)|-f?ls|.*%[-#+ .\d]*[ABCTact]",
}
_MULTI_CALL = ("busybox", "toybox")


class TimeAskers:
    def __init__(self) -> None:
        self._by_command: set[int] = set()

    def note_exec(self, tid: int) -> None:
        self._by_command.discard(tid)
        if _is_timed(processes.command_of(tid)):
            self._by_command.add(tid)

    def asks(self, tracee: Tracee, call: str) -> bool:
        wanted = tracee.arguments[3] if call == "statx" else _STATX_BASIC_STATS
        if wanted & _STATX_BASIC_STATS == _STATX_BASIC_STATS:
            return tracee.tid in self._by_command
        return bool(wanted & _STATX_TIMES)


def _is_timed(words: list[str]) -> bool:
    import re  # Only Nextflow's tasks need it, and it takes some milliseconds.

    if words and os.path.basename(words[0]) in _MULTI_CALL:
        words = words[1:]
    pattern = _TIMED_ARGUMENT.get(os.path.basename(words[0])) if words else None
    return pattern is not None and any(map(re.compile(pattern).match, words))
