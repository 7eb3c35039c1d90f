"""One early run's folder in the spool. Until the commit, nothing that it makes lies elsewhere."""

from __future__ import annotations

import os
import stat
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import records

TEMPORARIES = ".wfxform-t"
"""The folder of `work` that stands in for the root directory. Renames need it on one mount."""
_SPARE_BYTES = 1 << 20
_PROBE_BYTES = 1 << 16


class Sandbox:
    def __init__(self, path: str) -> None:
        self.path = path
        self.work = f"{path}/work"
        """Has the tool's own files, under their names in the working directory."""
        self.listings = f"{path}/listings"
        """Has an empty stand-in for each name in a directory that the tool lists."""
        self.stand_ins = f"{path}/stand-ins"
        """Has an empty file for each time that the tool opens a growing input."""
        self.removed = f"{path}/removed"
        """On NFS, has the temporary files that the tool has removed and still holds open."""
        self.overlay = f"{path}/overlay"
        self.decoy = f"{path}/decoy"
        self.stdout = f"{path}/stdout"
        self.stderr = f"{path}/stderr"
        self.observations = f"{path}/observations"
        self.manifest = f"{path}/manifest"
        self.replaceable = f"{path}/replaceable"
        self.times = f"{path}/times"
        self.beat = f"{path}/beat"
        self.journal = f"{path}/journal"

    def create(self) -> None:
        os.mkdir(self.path, 0o700)
        # NFS 3 can miss a new name that comes within a tick of the last, but not a replacement.
        self.publish()

    def place_of(self, name: str) -> str:
        """Where the tool's own file of this name is kept."""
        if name.startswith("/"):
            return f"{self.work}/{TEMPORARIES}{name}"
        return f"{self.work}/{name}" if name else self.work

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

    def now_ns(self) -> int:
        """Of a run that has a result: the filesystem's time, which the next task's files get."""
        os.utime(self.times)
        return os.stat(self.times).st_mtime_ns

    def clear(self) -> None:
        """Remove all that a run of the tool has made."""
        for path in (self.work, self.listings, self.stand_ins, self.removed, self.overlay):
            remove_tree(path)
        for path in (self.stdout, self.stderr, self.observations):
            remove_tree(path)

    def discard(self, reason: str) -> None:
        self.clear()
        with suppress(OSError):
            self.publish(discarded=reason)

    def check_room(self) -> None:
        """Many tools exit 0 after a failed write, so a disk that is full is reason enough."""
        disk = os.statvfs(self.path)
        free_blocks = disk.f_bavail if os.geteuid() else disk.f_bfree
        is_full = disk.f_blocks and free_blocks * disk.f_frsize < _SPARE_BYTES
        if is_full or (disk.f_files and not disk.f_ffree):
            raise Discard("the disk that holds the early run's files is full")

    def check_quota(self) -> None:
        """A quota shows in no count of free blocks, so try to use some."""
        self.check_room()
        probe = f"{self.path}/room"
        try:
            with open(probe, "wb") as stream:
                stream.write(bytes(_PROBE_BYTES))
        except OSError as error:
            raise Discard(
                f"the early run has no room left for its files ({error.strerror})"
            ) from None
        os.unlink(probe)

    def end_gate(self) -> None:
        """End a run on this node that has lost its start. The tool dies with its tracer."""
        gate = self.gate()
        if gate and not self.result():
            processes.end(gate["process"])


def copy_file(source: str, target: str, with_content: bool = True) -> None:
    """With its owner, mode, times and attributes. A directory must be there already."""
    import shutil

    status = os.lstat(source)
    if not with_content:
        open(target, "wb").close()
    elif not stat.S_ISDIR(status.st_mode):
        shutil.copyfile(source, target, follow_symlinks=False)
    copied = os.lstat(target)
    if (copied.st_uid, copied.st_gid) != (status.st_uid, status.st_gid):
        os.lchown(target, status.st_uid, status.st_gid)
    shutil.copystat(source, target, follow_symlinks=False)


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
