"""Record a Nextflow task, and notice if it asks where its directory is.

Its early run is in another directory, and is discarded if it asks. The rule is the gate's own, so
that a profile promises no gain that the run would not give.
"""

import os
from collections.abc import Callable
from contextlib import suppress

from wfxform.profiling.confinement import Confinement
from wfxform.profiling.file_tracker import FileTracker
from wfxform_wrapper.engines.nextflow.path_leaks import PathLeaks
from wfxform_wrapper.engines.nextflow.task_files import read_text
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.tracer import syscalls
from wfxform_wrapper.tracer.operands import operands
from wfxform_wrapper.tracer.tracee import Tracee


class DirectoryTracker(FileTracker):
    exemptions = {**FileTracker.exemptions, "getcwd": ()}  # noqa: RUF012

    def __init__(
        self, on_thread_exit: Callable[[int], None], confinement: Confinement, script: str
    ) -> None:
        super().__init__(on_thread_exit, confinement)
        self._leaks = PathLeaks(os.getcwd(), read_text(script))
        self._asker: str | None = None

    def on_call(self, tracee: Tracee, name: str | None) -> bool:
        self._note(lambda: self._note_paths(tracee, name))
        return name == "getcwd" or super().on_call(tracee, name)

    def on_exec(self, tracee: Tracee) -> None:
        super().on_exec(tracee)
        self._note(lambda: self._leaks.note_program(tracee.tid, tracee.link("exe") or ""))

    def obstacle(self) -> str | None:
        self._note(lambda: self._leaks.check(os.devnull, ()))
        return self.reaches_out or self._asker

    def _note_paths(self, tracee: Tracee, name: str | None) -> None:
        if name == "getcwd":
            self._leaks.note_path(tracee.tid, tracee.link("cwd") or "", "")
        elif name in syscalls.PATH_CALLS:
            for operand in operands(tracee, name):
                if operand.use != syscalls.EXECUTE and operand.use not in syscalls.CHANGES:
                    file = os.path.join(operand.base, operand.path)
                    is_file = not file.startswith(("/proc/", "/dev/")) and os.path.isfile(file)
                    self._leaks.note_path(tracee.tid, operand.path, file if is_file else "")

    def _note(self, look: Callable[[], None]) -> None:
        def noting() -> None:
            try:
                with suppress(OSError):
                    look()
            except Discard as refusal:
                self._asker = self._asker or str(refusal)

        self._off_the_clock(noting)
