"""The task events in `.nextflow.log`.

Channels see them in the same order, except that tasks which end close together can change places.
"""

from __future__ import annotations

import glob
import re
from typing import NamedTuple

_CREATED = re.compile(
    r" - \[([0-9a-f]{2}/[0-9a-f]{6})\] (Submitted|Re-submitted|Cached) process > (.*)"
)
# A line break in a tag leaves the end of the message on a line of its own, without the name.
_ENDED = re.compile(
    r"(?: - Task completed > TaskHandler\[.*?\bname: (.*); status: \w+"
    r"|^(?!.*TaskHandler\[).*\); status: COMPLETED); exit: ([^;]*); "
    r"error: (.*); workDir: .*/([0-9a-f]{2}/[0-9a-f]{6})[0-9a-f]{24}\b"
)


class Event(NamedTuple):
    kind: str
    """submitted, cached, succeeded or failed."""
    name: str
    short_hash: str


def parse_event(line: str) -> Event | None:
    line = line.rstrip("\r\n")
    if found := _CREATED.search(line):
        return Event("cached" if found[2] == "Cached" else "submitted", found[3], found[1])
    if found := _ENDED.search(line):
        is_success = (found[2], found[3]) == ("0", "-")
        return Event("succeeded" if is_success else "failed", found[1] or "", found[4])
    return None


def directory_of(work: str, short_hash: str) -> str | None:
    found = glob.glob(f"{glob.escape(work)}/{short_hash}*")
    return found[0] if len(found) == 1 else None
