"""Write the files that a user names, and lose none that is there.

wfxform replaces only what it wrote itself and nobody has changed since. Any other file is
refused, unless the command is forced. Where a refusal would waste a run, it is moved aside.
"""

import filecmp
import logging
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

from wfxform.formats.atomic import replacing
from wfxform.formats.authorship import is_own, mark_as_own
from wfxform.formats.file_scope import is_forced, is_input
from wfxform.model.errors import BadInput


def check_outputs(paths: Iterable[Path | None], contents: Mapping[Path, bytes] = {}) -> None:
    """Refuse before long work what `write_outputs` would refuse after it."""
    taken = set()
    for path in filter(None, paths):
        if os.path.realpath(path) in taken:
            raise BadInput("is named for two outputs. Give each its own file.", path)
        taken.add(os.path.realpath(path))
        if not path.is_file():
            continue
        if is_input(path):
            raise BadInput("is an input of this command. Name another file to write.", path)
        if is_forced():
            continue
        if _is_read_only(path):
            raise BadInput("is read-only. Name another file, or pass --force to replace it.", path)
        if not (_is_replaceable(path) or _holds(path, contents.get(path))):
            raise BadInput(
                "was not written by wfxform, or has been changed since. Name another file, or "
                "pass --force to replace it.",
                path,
            )


def write_outputs(files: Iterable[tuple[Path, bytes]]) -> None:
    """None is put in place until all are written."""
    pairs = list(files)
    if directory := next((path for path, _ in pairs if path.is_dir()), None):
        raise BadInput("is a directory. Name a file to write.", directory)
    check_outputs([path for path, _ in pairs], dict(pairs))
    with ExitStack() as drafts:
        for path, content in pairs:
            draft = drafts.enter_context(_marked(path))
            draft.write(content)
            draft.flush()


def write_output(path: Path, content: bytes) -> None:
    write_outputs([(path, content)])


@contextmanager
def superseding(path: Path) -> Iterator[BinaryIO]:
    """A draft of `path`. If it is completed, a different file of the user's is moved aside."""
    with _marked(path) as draft:
        yield draft
        draft.flush()
        if not (path.is_file() and filecmp.cmp(path, draft.name, shallow=False)):
            make_room(path)


def make_room(path: Path) -> None:
    if path.is_file() and (_is_read_only(path) or not _is_replaceable(path)):
        move_aside(path.resolve())


def move_aside(path: Path) -> None:
    """To a numbered backup, as `cp --backup` names one."""
    backups = (path.with_name(f"{path.name}.~{number}~") for number in count(1))
    backup = path.rename(next(name for name in backups if not os.path.lexists(name)))
    logging.getLogger(__name__).warning("Moved the earlier %s to %s.", path.name, backup)


@contextmanager
def _marked(path: Path) -> Iterator[BinaryIO]:
    with replacing(path) as draft:
        yield draft
    mark_as_own(path)


def _is_read_only(path: Path) -> bool:
    """The mode counts for root too, who may write anything."""
    return not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def _is_replaceable(path: Path) -> bool:
    return not path.stat().st_size or is_own(path)


def _holds(path: Path, content: bytes | None) -> bool:
    is_as_long = content is not None and path.stat().st_size == len(content)
    return is_as_long and os.access(path, os.R_OK) and path.read_bytes() == content
