"""What a run leaves for others to see, in a form that is equal between two plain runs."""

import fcntl
import os
import re
import stat
import time
import zlib
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

_GET_FLAGS, _NO_DUMP = 0x80086601, 0x40
# A time further than this from now is a date that somebody has set.
_RECENT_NS = 86400 * 10**9
# Any task may make a file in these, so no task can count on their times.
_SHARED_DIRECTORIES = ("work", "work/parts", "tmp", "outside")


class Observation(NamedTuple):
    facts: dict
    times_ns: dict


def observe(roots, facts):
    """Add to `facts` all that lies at or below the paths of `roots`, which names them."""
    now_ns, facts, times_ns = time.time_ns(), dict(facts), {}
    pending = list(roots.items())
    while pending:
        name, path = pending.pop()
        try:
            status = os.lstat(path)
        except FileNotFoundError:
            continue
        name = re.sub(r"random-\w+", "random-X", name)
        while f"mode of {name}" in facts:
            name += "'"
        facts[f"mode of {name}"] = stat.filemode(status.st_mode), status.st_uid, status.st_gid
        facts[f"links to {name}"] = status.st_nlink
        if abs(status.st_mtime_ns - now_ns) > _RECENT_NS:
            facts[f"time of {name}"] = status.st_mtime_ns
        else:
            facts[f"time of {name}"] = "future" if status.st_mtime_ns > now_ns else "recent"
            if name not in _SHARED_DIRECTORIES:
                times_ns[name] = status.st_mtime_ns
        if stat.S_ISDIR(status.st_mode):
            pending += [(f"{name}/{entry}", f"{path}/{entry}") for entry in os.listdir(path)]
        elif stat.S_ISLNK(status.st_mode):
            facts[f"target of {name}"] = os.readlink(path)
        elif stat.S_ISREG(status.st_mode):
            facts[f"bytes of {name}"], facts[f"attributes of {name}"] = _read(path)
    return Observation(facts, times_ns)


def summary(data):
    return data if len(data) < 300 else (len(data), zlib.crc32(data), data[-60:])


def differences(plain, early):
    for key in sorted(plain.facts.keys() | early.facts.keys()):
        expected, found = plain.facts.get(key), early.facts.get(key)
        # Of a file that only one run has, the mode says enough.
        if expected != found and (None not in (expected, found) or key.startswith("mode")):
            yield f"{key}: {found!r}, but plainly {expected!r}"
    for older, newer in permutations(sorted(plain.times_ns.keys() & early.times_ns.keys()), 2):
        gap_ns = early.times_ns[newer] - early.times_ns[older]
        # Any two writes may fall into one tick, unless the tool slept between them.
        if (older.removesuffix("older") + "newer" == newer and gap_ns <= 0) or (
            gap_ns < 0 < plain.times_ns[newer] - plain.times_ns[older] and not _race(older, newer)
        ):
            yield f"order of times: {older} is not older than {newer}, but plainly it is"
            return


def _race(one, other):
    """The processes of one fragment may write in any order."""
    steps = [re.findall(r"/s\d", name)[:1] for name in (one, other)]
    return steps[0] == steps[1] != []


def _read(path):
    with open(path, "rb") as file:
        no_dump = False
        with suppress(OSError):  # Not every filesystem has flags.
            no_dump = bool(fcntl.ioctl(file, _GET_FLAGS, bytes(8))[0] & _NO_DUMP)
        return summary(file.read()), (no_dump, sorted(os.listxattr(path)))
