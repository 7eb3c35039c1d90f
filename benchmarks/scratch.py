"""Where a benchmark of real runs takes place."""

import compileall
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import wfxform
from wfxform.model.errors import BadInput


@contextmanager
def scratch(cores: int | None = None) -> Iterator[Path]:
    """A directory that is removed afterwards. With `cores`, all that follows has only so many."""
    compileall.compile_dir(wfxform.__path__[0], quiet=1)  # As an installation has it.
    if cores:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    with tempfile.TemporaryDirectory(prefix="wfxform-benchmark-") as root:
        try:
            yield Path(root)
        except BadInput as error:
            print(error, file=sys.stderr)
            sys.exit(2)
