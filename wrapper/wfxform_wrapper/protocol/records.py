"""The spool's files: lines of `key<TAB>value`, which appear whole or not at all.

Only rename(2) and link(2) publish a record, since both are atomic on NFS and Lustre.
Locks are not used: a Lustre mount can have them turned off, or local to one node.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper

HEADER = "wfxform-spool\t1\n"


def line(key: str, value: str) -> str:
    return f"{_escape(key)}\t{_escape(value)}\n"


def create(path: str) -> TextIOWrapper:
    stream = _text(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w")
    stream.write(HEADER)
    return stream


def write(path: str, pairs: Iterable[tuple[str, str]]) -> None:
    with _draft(os.path.dirname(path), pairs) as draft:
        os.rename(draft, path)


def claim(paths: Iterable[str], pairs: Iterable[tuple[str, str]], directory: str) -> str | None:
    """Publish under the first of `paths` that nobody else has taken."""
    with _draft(directory, pairs) as draft:
        for path in paths:
            try:
                os.link(draft, path)
            except FileExistsError:
                # Over NFS a repeated request can report failure for a link that it made.
                if os.stat(draft).st_nlink < 2:
                    continue
            return path
    return None


def pairs(path: str) -> Iterator[tuple[str, str]]:
    with _text(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "r") as stream:
        if os.fstat(stream.fileno()).st_uid != os.geteuid():
            raise PermissionError(f"{path} belongs to another user")
        if stream.readline() != HEADER:
            raise OSError(f"{path} is damaged, or from another version of the wrapper")
        for text in stream:
            key, _, value = text[:-1].partition("\t")
            yield _unescape(key), _unescape(value)


def read(path: str) -> dict[str, str]:
    """Empty if the record is missing or unusable."""
    try:
        return dict(pairs(path))
    except OSError:
        return {}


def refresh(directory: str) -> None:
    """Make an NFS client forget that names in this directory were absent (close-to-open)."""
    try:
        os.close(os.open(directory, os.O_RDONLY | os.O_DIRECTORY))
    except OSError:  # It may remember the directory itself as absent.
        if (parent := os.path.dirname(directory)) != directory:
            refresh(parent)


@contextmanager
def _draft(directory: str, pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    path = f"{directory}/draft.{os.urandom(8).hex()}"
    try:
        with create(path) as stream:
            stream.writelines(line(key, value) for key, value in pairs)
        yield path
    finally:
        with suppress(OSError):
            os.unlink(path)


def _text(fd: int, mode: str) -> TextIOWrapper:
    stream = open(fd, mode, encoding="utf-8", errors="surrogateescape", newline="\n")  # noqa: SIM115
    assert isinstance(stream, TextIOWrapper)
    return stream


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\t", "%09").replace("\n", "%0A")


def _unescape(text: str) -> str:
    return text.replace("%0A", "\n").replace("%09", "\t").replace("%25", "%")
