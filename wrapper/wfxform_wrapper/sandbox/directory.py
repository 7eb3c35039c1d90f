"""One early run's folder in the spool, and what it holds on its node."""

from __future__ import annotations

import os
import stat
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import records

_SPARE_BYTES = 1 << 20


class Sandbox:
    def __init__(self, path: str) -> None:
        self.path = path
        self.work = f"{path}/work"
        """Stands in for the working directory wherever the tool writes or lists."""
        self.tree = f"{path}/tree"
        """Stands in for the root directory while the tool runs in a copy."""
        self.decoy = f"{path}/decoy"
        self.stdout = f"{path}/stdout"
        self.stderr = f"{path}/stderr"
        self.observations = f"{path}/observations"
        self.manifest = f"{path}/manifest"
        self.beat = f"{path}/beat"
        self.journal = f"{path}/journal"
        self.temporaries = f"{path}/temporaries"

    def create(self) -> None:
        os.mkdir(self.path, 0o700)
        os.mkdir(self.work, 0o700)

    def gate(self) -> dict[str, str]:
        return records.read(f"{self.path}/gate")

    def note_gate(self, **facts: str) -> None:
        records.write(f"{self.path}/gate", {**self.gate(), **facts}.items())

    def result(self) -> dict[str, str]:
        """Empty while the run goes on; has `discarded` with the reason if it came to nothing."""
        records.refresh(self.path)
        return records.read(f"{self.path}/result")

    def publish(self, **facts: str) -> None:
        records.write(f"{self.path}/result", facts.items())

    def discard(self, reason: str) -> None:
        self.remove_temporaries()
        for path in (self.work, self.tree, self.stdout, self.stderr, self.observations):
            remove_tree(path)
        with suppress(OSError):
            self.publish(discarded=reason)

    def check_room(self, directory: str | None = None) -> None:
        """Many tools exit 0 after a failed write, so a disk that is full is reason enough."""
        disk = os.statvfs(directory or self.path)
        free_blocks = disk.f_bavail if os.geteuid() else disk.f_bfree
        is_full = disk.f_blocks and free_blocks * disk.f_frsize < _SPARE_BYTES
        if is_full or (disk.f_files and not disk.f_ffree):
            raise Discard(f"the disk of {directory or 'the spool'} is full")

    def clear_node(self) -> None:
        """Remove what a run that was killed on this node has left outside the spool."""
        gate = self.gate()
        if gate and not self.result():
            processes.end(gate["process"])
            processes.kill_session(gate["process"], gate.get("mount", self.tree))
        if os.path.isdir(os.path.dirname(gate.get("mount", ""))):
            from wfxform_wrapper.gates.mounts import remove_mount

            remove_mount(gate["mount"])
        self.remove_temporaries()

    def remove_temporaries(self) -> None:
        for path in records.read(self.temporaries):
            remove_tree(path)
        self.keep_temporaries()

    def keep_temporaries(self) -> None:
        remove_tree(self.temporaries)


def remove_tree(path: str) -> None:
    """As much as can be removed, read-only directories included; links are not followed."""
    with suppress(OSError):
        status = os.lstat(path)
        if not stat.S_ISDIR(status.st_mode):
            os.unlink(path)
            return
        if status.st_mode & 0o700 != 0o700:
            os.chmod(path, 0o700)
        for name in os.listdir(path):
            remove_tree(f"{path}/{name}")
        os.rmdir(path)
