"""The files that the early run may write outside its sandbox: new ones in /tmp and the like."""

from __future__ import annotations

import os

from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.sandbox.view import View

# Every JVM keeps its counters in a folder that outlives it.
_JVM_COUNTERS = "hsperfdata_"


class Temporaries:
    def __init__(self, view: View) -> None:
        self._view = view
        named = map(view.job.environment.get, (b"TMPDIR", b"TMP", b"TEMP"))
        declared = [os.fsdecode(root) for root in named if root]
        self.roots = set(map(os.path.realpath, ("/tmp", "/var/tmp", "/dev/shm", *declared)))
        for root in declared:
            self._take_for_granted(root)
            self._take_for_granted(os.path.realpath(root))
        self._made: dict[str, bool] = {}
        """Whether each was made exclusively, as a name that is unique to this run is."""
        self._found_free: set[str] = set()
        self._journal = records.create(view.sandbox.temporaries)

    def holds(self, path: str) -> bool:
        while path:
            parent, _, base = path.rpartition("/")
            if path in self._made or (parent in self.roots and base.startswith(_JVM_COUNTERS)):
                return True
            path = parent
        return False

    def is_private(self, path: str) -> bool:
        """Whether no other task would think of this name."""
        return self._made.get(path, self.holds(path))

    def is_free(self, path: str) -> bool:
        """Whether this is a name in a temporary directory that nobody has taken."""
        if path.rpartition("/")[0] not in self.roots or os.path.lexists(path):
            return False
        self._found_free.add(path)
        return True

    def take(self, path: str, exclusively: bool) -> bool:
        """On record before it exists, so that it can be removed after any crash."""
        if path not in self._found_free:
            return False
        self._found_free.remove(path)
        self._made[path] = exclusively
        self._journal.write(records.line(path, ""))
        self._journal.flush()
        return True

    def close(self) -> None:
        for path in self._found_free:
            self._view.observations.note("entry", path, fingerprint.ABSENT)
        self._journal.close()
        # A name that the tool has given up may be somebody else's by the time of a discard.
        if self._made:
            kept = filter(os.path.lexists, self._made)
            records.write(self._view.sandbox.temporaries, ((path, "") for path in kept))

    def _take_for_granted(self, path: str) -> None:
        """An engine gives each job its own temporary directory, and removes it with the job."""
        view = self._view
        while len(path) > 1 and (name := view.name_of(path)).startswith("/"):
            if os.path.isdir(path) and not view.is_input(name) and not view.holds_inputs(name):
                view.kinds[name] = fingerprint.of_entry(path)[0]
            path = path.rpartition("/")[0]
