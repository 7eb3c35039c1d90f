"""The place of an early run, since the reducer's own directory is not known in time.

    WORK/wf/TOKEN/           looks like a task's directory, down to the length of its path
    WORK/wf/run.ID/TOKEN/    the spool, the expected script, and who has taken the result

Inputs are links, as Nextflow stages them. One that is still to come points nowhere, and the
gate holds the tool there until it is released.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress

from wfxform_wrapper.engines.nextflow.task_files import RUNNER, SCRIPT, TaskFiles
from wfxform_wrapper.options import Options
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.spool import Spool
from wfxform_wrapper.sandbox.directory import remove_tree

_NOWHERE = "/proc/0/pending"
_NEXTFLOW_FILES = (".command.begin", ".command.log", ".command.out", ".command.err")


class EarlyDirectory:
    def __init__(self, run: str, token: str) -> None:
        self.token = token
        self.home = f"{run}/{token}"
        self.workdir = f"{os.path.dirname(run)}/{token}"
        self.spool = Spool(f"{self.home}/spool")

    def create(
        self,
        task: TaskFiles,
        names: Iterable[str],
        wrapper: list[str],
        timeout_s: float,
        expect_s: int = 0,
    ) -> str:
        """Returns the directory that holds its `.command.run`."""
        os.mkdir(self.home, 0o700)
        os.mkdir(self.workdir)
        control = self.workdir
        if task.uses_scratch:  # Such a task does not see Nextflow's files beside its own.
            control = f"{self.home}/control"
            os.mkdir(control)
        early, capture = (
            [*wrapper, "nextflow", command, os.path.dirname(self.home), self.token]
            for command in ("early", "before-script")
        )
        early += [str(timeout_s), str(expect_s)]
        runner = task.runner_for(control, self.workdir, early, capture)
        texts = dict.fromkeys(_NEXTFLOW_FILES, "")
        texts.update({SCRIPT: task.script, RUNNER: runner})
        for name, text in texts.items():
            with open(f"{control}/{name}", "wb") as stream:
                stream.write(os.fsencode(text))
        if task.is_traced:
            open(f"{self.workdir}/.command.trace", "wb").close()
        names = list(names)
        for name in names:
            os.makedirs(os.path.dirname(f"{self.workdir}/{name}"), exist_ok=True)
            os.symlink(_NOWHERE, f"{self.workdir}/{name}")
        records.write(f"{self.home}/inputs", ((name, "") for name in names))
        records.write(f"{self.home}/task", [("process", task.process), ("script", task.script)])
        return control

    def note_streams(self, growing: dict[str, list[str]], as_pipes: bool) -> None:
        """`growing` gives each such input's sources."""
        pairs = [(name, source) for name, sources in growing.items() for source in sources]
        records.write(f"{self.home}/{'pipes' if as_pipes else 'streams'}", pairs)

    def add_streams(self, options: Options) -> None:
        options.as_pipes = os.path.exists(f"{self.home}/pipes")
        with suppress(FileNotFoundError):
            for name, source in records.pairs(
                f"{self.home}/{'pipes' if options.as_pipes else 'streams'}"
            ):
                options.growing.setdefault(name, []).append(source)

    def expected(self) -> dict[str, str]:
        return records.read(f"{self.home}/task")

    def inputs(self) -> list[str]:
        return list(records.read(f"{self.home}/inputs"))

    def target_of(self, name: str) -> str | None:
        """None while the input is still to come."""
        target = os.readlink(f"{self.workdir}/{name}")
        return None if target == _NOWHERE else target

    def link(self, name: str, target: str) -> None:
        """Only the first call counts: the gate notes where a link leads just once."""
        claim = f"{self.home}/link.{fingerprint.digest([name])}"
        with suppress(FileExistsError):
            os.mkdir(claim)
            os.symlink(target, f"{claim}/draft")
            os.rename(f"{claim}/draft", f"{self.workdir}/{name}")

    def release(self, sources: dict[str, str], mode: str) -> None:
        for name, source in sources.items():
            target = os.path.realpath(source)
            if mode == "rellink":
                target = os.path.relpath(target, os.path.dirname(f"{self.workdir}/{name}"))
            self.link(name, target)
        self.spool.release(self.workdir, sources)

    def take(self, taker: str) -> bool:
        """Only one may end an early run: a cancellation must not cut into a commit."""
        return bool(records.claim([f"{self.home}/taken"], [("by", taker)], self.home))

    def taker(self) -> str | None:
        records.refresh(self.home)
        return records.read(f"{self.home}/taken").get("by")

    def forward_to(self, directory: str) -> None:
        """Should the path have got into an output unseen, it still leads to the task's files."""
        remove_tree(self.workdir)
        with suppress(OSError):
            os.symlink(directory, self.workdir)

    def remove(self) -> None:
        if not os.path.islink(self.workdir):
            remove_tree(self.workdir)
        remove_tree(self.home)
