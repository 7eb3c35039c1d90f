"""Move an early run's files to their real paths, in a way that can be undone.

A finish that was interrupted leaves its journal. The next one first puts everything
back, and then decides afresh whether to adopt.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable

from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.sandbox.directory import Sandbox, remove_tree


def write_manifest(sandbox: Sandbox, names: Iterable[str]) -> None:
    """`names` are the topmost entries that the tool made, replaced or removed."""
    records.write(sandbox.manifest, ((n, _signature(f"{sandbox.work}/{n}")) for n in names))


def commit(sandbox: Sandbox, workdir: str) -> None:
    manifest = list(records.pairs(sandbox.manifest))
    for name, signature in manifest:
        if _signature(f"{sandbox.work}/{name}") != signature:
            raise Discard(f'the early result "{name}" was changed in the spool')
    records.write(sandbox.journal, [("workdir", workdir)])
    for number, (name, signature) in enumerate(manifest):
        real = f"{workdir}/{name}"
        if os.path.lexists(real):
            _move(real, _replaced(sandbox, number))
        if signature != fingerprint.ABSENT:
            _move(f"{sandbox.work}/{name}", real)


def roll_back(sandbox: Sandbox) -> None:
    workdir = records.read(sandbox.journal).get("workdir")
    if workdir is None:
        return
    for number, (name, signature) in enumerate(records.pairs(sandbox.manifest)):
        early, real = f"{sandbox.work}/{name}", f"{workdir}/{name}"
        remove_tree(_landing(real))
        # A file that somebody has written since is theirs, and stays.
        if signature != fingerprint.ABSENT and _signature(real) == signature:
            if os.path.lexists(early):
                remove_tree(early)
            _move(real, early)
        if os.path.lexists(_replaced(sandbox, number)) and not os.path.lexists(real):
            _move(_replaced(sandbox, number), real)
    os.unlink(sandbox.journal)


def _move(source: str, target: str) -> None:
    """The target appears whole, even from another filesystem."""
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        import shutil

        if os.path.isdir(source) and not os.path.islink(source):
            shutil.copytree(source, _landing(target), symlinks=True)
        else:
            shutil.copy2(source, _landing(target), follow_symlinks=False)
        os.rename(_landing(target), target)
        remove_tree(source)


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
