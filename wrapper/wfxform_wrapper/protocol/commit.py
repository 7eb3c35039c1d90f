"""Move an early run's files to their real paths, in a way that can be undone.

A finish that was interrupted leaves its journal. The next one first puts everything
back, and then decides afresh whether to adopt.
"""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable, Iterator

from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.observations import Places
from wfxform_wrapper.sandbox.directory import Sandbox, copy_file, remove_tree

_STEP_NS = 1000


def write_manifest(sandbox: Sandbox, names: Iterable[str]) -> None:
    """`names` are the topmost entries that the tool made, replaced or removed."""
    records.write(sandbox.manifest, ((n, _signature(sandbox.place_of(n))) for n in names))


def files_below(sandbox: Sandbox, names: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    for name in names:
        place = sandbox.place_of(name)
        if os.path.lexists(place):
            yield name, os.lstat(place)
        if fingerprint.kind_at(place) == "d":
            yield from files_below(sandbox, (f"{name}/{base}" for base in os.listdir(place)))


def commit(sandbox: Sandbox, places: Places) -> None:
    manifest = dict(records.pairs(sandbox.manifest))
    for name, signature in manifest.items():
        if _signature(sandbox.place_of(name)) != signature:
            raise Discard(f'the early result "{name}" was changed in the spool')
    _stamp(sandbox)
    write_manifest(sandbox, manifest)
    replaceable = records.read(sandbox.replaceable)
    records.write(sandbox.journal, vars(places).items())
    copies: dict[int, int] = {}
    for number, (name, signature) in enumerate(manifest.items()):
        real = places.of(name)
        if os.path.lexists(real):
            if name not in replaceable:
                raise Discard(f'another program made "{name}" during the commit')
            _keep(real, _replaced(sandbox, number))
            if fingerprint.kind_at(sandbox.place_of(name)) in "ad":  # No rename replaces it.
                os.unlink(real)
        if signature != fingerprint.ABSENT:
            _put(sandbox.place_of(name), real, copies)


def roll_back(sandbox: Sandbox) -> None:
    records.refresh(sandbox.path)
    if not (journal := records.read(sandbox.journal)):
        return
    places, replaceable = Places(**journal), records.read(sandbox.replaceable)
    for number, (name, signature) in enumerate(records.pairs(sandbox.manifest)):
        early, real = sandbox.place_of(name), places.of(name)
        old = _replaced(sandbox, number)
        for path in (early, real):  # The commit may have run on another node.
            records.refresh(os.path.dirname(path))
        remove_tree(_landing(real))
        # A file that somebody has written since is theirs, and stays.
        is_ours = signature != fingerprint.ABSENT and _signature(real) == signature
        if is_ours and (name not in replaceable or fingerprint.kind_at(real) == "d"):
            os.rename(real, _landing(real) if os.path.lexists(early) else early)
            remove_tree(_landing(real))
        if os.path.lexists(old) and (is_ours or not os.path.lexists(real)):
            _put(old, real, {})
        remove_tree(old)
    os.unlink(sandbox.journal)


def _stamp(sandbox: Sandbox) -> None:
    """Make the files as new as a plain run's would be now, and keep their order."""
    now_ns = sandbox.now_ns()
    for name, steps in records.pairs(sandbox.times):
        status = os.lstat(place := sandbox.place_of(name))
        accessed, modified = (
            now_ns - int(step) * _STEP_NS if int(step) else kept
            for step, kept in zip(steps.split(), (status.st_atime_ns, status.st_mtime_ns))
        )
        os.utime(place, ns=(accessed, modified), follow_symlinks=False)


def _keep(real: str, place: str) -> None:
    """The file keeps its name until another takes it, so that no kill can leave it missing."""
    try:
        os.link(real, place)
    except OSError:
        copy_file(real, _landing(place))
        os.rename(_landing(place), place)


def _put(source: str, target: str, copies: dict[int, int]) -> None:
    """Rename, or else copy from another filesystem. The target appears whole.

    `copies` has a descriptor of the copy of each inode that has further hard links.
    """
    try:
        os.rename(source, target)
        return
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise

    def copy(source: str, target: str) -> None:
        status = os.lstat(source)
        if (fd := copies.get(status.st_ino)) is not None:
            os.link(f"/proc/self/fd/{fd}", target, src_dir_fd=fd, follow_symlinks=True)
            return
        if stat.S_ISDIR(status.st_mode):
            os.mkdir(target, 0o700)
            for name in os.listdir(source):
                copy(f"{source}/{name}", f"{target}/{name}")
        copy_file(source, target)
        if status.st_nlink > 1 and not stat.S_ISDIR(status.st_mode):
            copies[status.st_ino] = os.open(target, os.O_PATH | os.O_NOFOLLOW)

    copy(source, _landing(target))
    os.rename(_landing(target), target)


def _landing(target: str) -> str:
    directory, name = os.path.split(target)
    return f"{directory}/.wfxform-{fingerprint.digest([name])}"


def _replaced(sandbox: Sandbox, number: int) -> str:
    return f"{sandbox.path}/replaced.{number}"


def _signature(path: str) -> str:
    """What survives a move."""
    entry = fingerprint.of_entry(path, with_content=False)
    if entry == "d":
        names = sorted(os.listdir(path))
        return fingerprint.digest(f"{name}/{_signature(f'{path}/{name}')}" for name in names)
    return " ".join(fingerprint.portable(entry))
