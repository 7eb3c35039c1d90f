"""The file that a `Pegasus.api.Workflow` will plan.

Its `plan()` takes the file that it last wrote. If there is none, it first writes itself to
`workflow.yml`, which would silently replace a transformed workflow of that name.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_FILE = "_path"


def plan_from(source: object, file: str | os.PathLike[str]) -> None:
    """Nothing happens to a source that is a file name."""
    if _has_file(source):
        setattr(source, _FILE, os.path.abspath(file))


@contextmanager
def planned_file_kept(source: object) -> Iterator[None]:
    remembered = getattr(source, _FILE, None)
    try:
        yield
    finally:
        if _has_file(source):
            setattr(source, _FILE, remembered)


def _has_file(source: object) -> bool:
    return hasattr(source, _FILE) and not isinstance(source, os.PathLike)
