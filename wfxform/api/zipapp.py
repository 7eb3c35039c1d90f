"""Ship the wrapper as one file, for workers that have only Python."""

import hashlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from wfxform.checks import bundle
from wfxform.formats.file_scope import writes_files
from wfxform.formats.outputs import write_output


class Zipapp(Struct, frozen=True):
    size_bytes: int
    sha256: str
    bytecode: tuple[str, ...]
    """The interpreters that need not compile it, by cache tag."""


@writes_files
def zipapp(
    output: str | os.PathLike[str],
    *,
    pythons: Iterable[str | os.PathLike[str]] = (),
    interpreter: str | None = None,
    force: bool = False,
) -> Zipapp:
    """Write an executable `wfxform-wrap` that runs on any Python from 3.9 on.

    It holds bytecode for this interpreter's version and for those of `pythons`. `interpreter`
    is the workers' Python; without it the file runs `python3` from the task's PATH.
    """
    path = Path(output)
    head, modules = bundle.first_line(interpreter), bundle.sources()
    bytecode = dict(
        bundle.compile_with(os.fspath(python), modules) for python in (sys.executable, *pythons)
    )
    content = bundle.pack(head, bundle.licences(), modules, bytecode)
    write_output(path, content)
    if path.is_file():
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)
    return Zipapp(len(content), hashlib.sha256(content).hexdigest(), tuple(sorted(bytecode)))
