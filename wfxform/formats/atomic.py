"""Write a file whole or not at all. For a file that the user names, see `outputs`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wfxform.formats.file_scope import permitted_mode
from wfxform.model.errors import BadInput


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` unless the block raises.

    It is no more readable than the command's inputs, or than the file that it replaces.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:  # A device or a pipe is written to, never replaced.
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = 0o666 & permitted_mode(target.parent, [target])
        try:
            with open(draft, "xb", opener=lambda name, how: os.open(name, how, mode)) as stream:
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot be written: {error.strerror}.", path) from error
