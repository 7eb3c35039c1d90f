"""Read the list files that give a reducer's read order."""

import os
from functools import lru_cache
from os.path import expandvars
from pathlib import Path

from wfxform.model.arguments import PathLike
from wfxform.model.read_order import ListReader
from wfxform.model.workflow import Workflow

_MAX_LIST_BYTES = 64 * 2**20


def list_reader(workflow: Workflow, input_dir: PathLike | None) -> ListReader:
    """Reads those of a workflow's own inputs that are on this machine."""

    @lru_cache(maxsize=8)
    def read_list(name: str) -> str | None:
        places = [Path(input_dir, name)] if input_dir else []
        if name in workflow.replicas:
            places.append(Path(expandvars(workflow.replicas[name])))
        for place in () if name in workflow.producers else places:
            # An unreadable list is no error: the profile has another rule to fall back on.
            is_readable = os.path.isfile(place) and os.access(place, os.R_OK)
            if is_readable and place.stat().st_size <= _MAX_LIST_BYTES:
                return place.read_text("utf-8-sig", "surrogateescape")
        return None

    return read_list
