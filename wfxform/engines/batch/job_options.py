"""Read a user's site options, in the ways that they are typed for any batch system.

Site options apply to every job, and a task's own needs override them. What ties a job to its
run (its command, streams, name and dependencies) is the engine modules' and cannot be changed.
"""

import re
from math import ceil

from wfxform.model.errors import BadInput

_SITE_OPTION = re.compile(
    r"\s*(?:-(?P<letter>[A-Za-z])|(?:--)?(?P<key>\+?[A-Za-z_][\w.-]*)(?![^\s=]))"
    r"\s*=?\s*(?P<value>.*?)\s*",
    re.ASCII,
)


def parse_option(option: str) -> tuple[str, str]:
    match = _SITE_OPTION.fullmatch(option)
    if not match or not is_one_line(match["value"]):
        raise BadInput(f"the site option {option!r} cannot be used. Write KEY=VALUE on one line.")
    return match["letter"] or match["key"], match["value"]


def reserved_option(option: str) -> BadInput:
    return BadInput(f"the site option {option!r} would cut the jobs off from the run. Remove it.")


def is_one_line(value: str) -> bool:
    return value.replace("\t", " ").isprintable() and not value.endswith("\\")


def mebibytes(size_bytes: int) -> int:
    return ceil(size_bytes / 2**20)
