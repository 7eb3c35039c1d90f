"""Find an output that holds the path of the working directory.

Such an output depends on where the tool ran, and under Nextflow an early run is elsewhere. The
commit searches all of it, so here a large file's ends are enough, where formats keep such notes.
"""

import os
from collections.abc import Iterable

_END_BYTES = 8 * 2**20


def first_naming(workdir: str, outputs: Iterable[str]) -> str | None:
    """`outputs` are absolute, and may be directories, links or absent."""
    logical = os.environ.get("PWD", "")
    spellings = (
        {workdir, logical} if logical and os.path.realpath(logical) == workdir else {workdir}
    )
    spellings.discard("/")
    for path in outputs:
        if os.path.islink(path):
            if any(spelling in os.readlink(path) for spelling in spellings):
                return path
        elif not os.access(path, os.R_OK):
            continue
        elif os.path.isdir(path):
            inside = (os.path.join(path, name) for name in sorted(os.listdir(path)))
            if found := first_naming(workdir, inside):
                return found
        elif os.path.isfile(path):
            ends = _ends_of(path)
            if any(os.fsencode(spelling) in end for spelling in spellings for end in ends):
                return path
    return None


def _ends_of(path: str) -> list[bytes]:
    with open(path, "rb") as stream:
        if os.fstat(stream.fileno()).st_size <= 2 * _END_BYTES:
            return [stream.read()]
        head = stream.read(_END_BYTES)
        stream.seek(-_END_BYTES, os.SEEK_END)
        return [head, stream.read()]
