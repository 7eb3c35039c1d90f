"""Let a producer's own Pegasus job talk to the early runs that wait for it.

    wfxform-wrap kickstart begin|done SPOOL[,FILE]...        (each part percent-encoded)

Kickstart runs `begin` before the producer's tool and `done` after its success. `begin` marks the
files as being written, and shows signs of life for as long as the job lasts. `done` releases them.
Pegasus tells a job nothing of the others, so these signs are all that a start has to go by.
"""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.engines.pegasus_isolation import staging_directory
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.options import UsageError
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.absence import is_unlisted
from wfxform_wrapper.protocol.job import canonical
from wfxform_wrapper.protocol.spool import Spool

LEASE_VARIABLE = "PEGASUS_WFXFORM_LEASE"
"""For a start: the seconds that it waits without a sign of life from any producer."""
UNAIDED_VARIABLE = "PEGASUS_WFXFORM_NO_RELEASE_JOBS"
"""For a start: nobody releases an input that Pegasus stages in instead of running its producer."""
BEAT_S = 10.0
HOOK_LIMIT_S = 30
_LOOK_EVERY_S = 0.5
# Kickstart creates a producer's stdout a moment before `begin` marks it.
_SETTLE_S = 3.0


def dispatch(words: list[str]) -> int:
    if words[:1] not in (["begin"], ["done"]):
        raise UsageError("kickstart must be followed by begin or done")
    signal.alarm(HOOK_LIMIT_S)  # In a container there may be no `timeout`.
    workdir, staging, living = os.getcwd(), staging_directory(), []
    for word in words[1:]:
        path, *names = map(decoded, word.split(","))
        spool = Spool(os.path.join(staging, path))
        with suppress(OSError):  # Other spools may still be of use.
            if words[0] == "done" and staging:
                _note_sizes(spool, canonical(workdir, names))
            elif words[0] == "done":
                spool.release(workdir, names)
            elif _announce(spool, canonical(workdir, names)):
                living.append(spool)
    if living and (job := _kickstart()) and not os.fork():
        _beat(living, job)
    return 0


def decoded(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote_to_bytes

    return os.fsdecode(unquote_to_bytes(text))


def _announce(spool: Spool, names: Iterable[str]) -> bool:
    spool.secure()
    if spool.is_closed():
        return False
    os.makedirs(spool.signs, 0o700, exist_ok=True)
    for path in (_pulse(spool), *(mark_of(spool, name) for name in names)):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    os.utime(_pulse(spool))
    return True


def _note_sizes(spool: Spool, names: Iterable[str]) -> None:
    """Pegasus has yet to stage these out. They are complete once they have these sizes there."""
    for name in names:
        if os.path.isfile(name):
            records.write(mark_of(spool, name), [("size", str(os.path.getsize(name)))])
        else:  # Like a file that no producer has begun, it is taken once it has settled.
            os.unlink(mark_of(spool, name))


def _kickstart() -> str:
    """Nothing under `kickstart -t`, which would wait for the process that waits for it."""
    if processes.is_traced():
        return ""
    found = (pid for pid in processes.ancestors() if "kickstart" in processes.program_of(pid))
    return next(map(processes.identify, found), "")


def _beat(spools: list[Spool], job: str) -> None:
    os.closerange(0, 3)
    due = time.monotonic() + BEAT_S
    while processes.is_alive(job):
        time.sleep(_LOOK_EVERY_S)
        if time.monotonic() >= due:
            due = time.monotonic() + BEAT_S
            for spool in spools:
                with suppress(OSError):
                    os.utime(_pulse(spool))


def _pulse(spool: Spool) -> str:
    return f"{spool.signs}/pulse"


def mark_of(spool: Spool, name: str) -> str:
    return f"{spool.signs}/{fingerprint.digest([name])}"


class HeartbeatMonitor:
    """Reads the producers' signs for a start that is blocked."""

    def __init__(
        self,
        spool: Spool,
        workdir: str,
        environment: Mapping[str, str],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._spool, self._workdir, self._clock = spool, workdir, clock
        self._lease_s = float(environment.get(LEASE_VARIABLE, "inf"))
        self._is_unaided = UNAIDED_VARIABLE in environment
        self._pulse, self._pulsed = "", clock()
        self._unowned: dict[str, str] = {}
        self._next_survey = 0.0

    def look(self, name: str, waited_s: float, unreleased: Iterable[str]) -> None:
        """Raises Discard if the producers have failed, or have no slots: perhaps for this one."""
        now = self._clock()
        records.refresh(self._spool.signs)
        # A producer without hooks shows life only by writing.
        pulse = f"{fingerprint.of_entry(_pulse(self._spool), False)} {self._stamps(name)}"
        if pulse != self._pulse:
            self._pulse, self._pulsed = pulse, now
        if self._is_unaided and now >= self._next_survey and self._if_unowned(name):
            self._next_survey = now + _SETTLE_S
            before = self._unowned
            self._unowned = {n: stamps for n in unreleased if (stamps := self._if_unowned(n))}
            if settled := [n for n, stamps in self._unowned.items() if before.get(n) == stamps]:
                self._release(settled)
                return
        if min(waited_s, now - self._pulsed) > self._lease_s:
            raise Discard(f'it waited for "{name}", and no producer ran for {self._lease_s:g} s')

    def _place(self, name: str) -> str:
        return os.path.join(self._workdir, name)

    def _release(self, names: list[str]) -> None:
        self._spool.release(self._workdir, names)

    def _if_unowned(self, name: str) -> str:
        """The stamps of a file that is there though no producer has begun to write it."""
        if os.access(mark_of(self._spool, name), os.F_OK):
            return ""
        return self._stamps(name)

    def _stamps(self, name: str) -> str:
        """Empty if the file is absent."""
        place = self._place(name)
        if is_unlisted(place.removeprefix(f"{self._workdir}/"), self._workdir):
            return ""
        stamps = fingerprint.of_entry(place, False)
        return "" if stamps == fingerprint.ABSENT else stamps


def monitor_for(spool: Spool, workdir: str) -> HeartbeatMonitor:
    if staging := staging_directory():
        from wfxform_wrapper.engines.pegasus_lite import StagingMonitor

        return StagingMonitor(spool, workdir, staging)
    return HeartbeatMonitor(spool, workdir, os.environ)
