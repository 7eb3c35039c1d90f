"""Clear a run directory of what a new run would mistake or overwrite, and lose nothing."""

import logging
import os
import shutil
from itertools import count
from pathlib import Path

from wfxform.engines.runs.directory import RunDirectory
from wfxform.formats.file_scope import permitted_mode


def set_aside(directory: RunDirectory, paths: list[str]) -> None:
    """Move them to a new folder under `set-aside/`, where they keep their relative paths."""
    if not paths:
        return
    parent = directory.root / "set-aside"
    parent.mkdir(exist_ok=True)
    folder = next(new for n in count(1) if not os.path.lexists(new := parent / str(n)))
    folder.mkdir(permitted_mode(parent, [directory.work, directory.output]))
    for path in filter(os.path.lexists, sorted(paths)):  # A folder takes its files along.
        target = folder / Path(path).relative_to(directory.root)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
    logging.getLogger(__name__).warning(
        "Moved %s%s to %s, as this run would have replaced or removed %s.",
        os.path.relpath(min(paths), directory.root),
        f" and {len(paths) - 1:,} more" if len(paths) > 1 else "",
        folder,
        "them" if len(paths) > 1 else "it",
    )
