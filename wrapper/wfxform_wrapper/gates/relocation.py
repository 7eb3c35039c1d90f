"""Checks for the gates that run the tool in another directory than the real one.

Such a gate cannot see a call that goes round it by an absolute path. So a task that is given
one is refused beforehand, and a result that names the other directory is discarded.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from wfxform_wrapper.errors import Discard, Unavailable
from wfxform_wrapper.sandbox.view import View

_BLOCK_BYTES = 1 << 20


def refuse_ways_round(view: View) -> None:
    job = view.job
    spellings = {job.workdir}
    logical = os.fsdecode(job.environment.get(b"PWD", b""))
    if logical and os.path.realpath(logical) == job.workdir:
        spellings.add(logical)
    names_it = re.compile("|".join(re.escape(path) + r"(?![\w.-])" for path in spellings))
    for word in job.command:
        if names_it.search(word):
            raise Unavailable("the command names the working directory by its path")
    for variable, value in job.environment.items():
        if variable not in (b"PWD", b"OLDPWD", b"_") and names_it.search(os.fsdecode(value)):
            raise Unavailable(f"${os.fsdecode(variable)} names the working directory")


def note_named_files(view: View) -> None:
    """The inputs outside the working directory, and the files there that the command names."""
    outside = [name for name in view.job.inputs if name.startswith("/")]
    view.arrivals.wait_for_all(outside)
    named = (os.path.realpath(word) for word in view.job.command if word.startswith("/"))
    for name in (*outside, *filter(os.path.isfile, named)):
        view.kind(name)


def refuse_leaks(view: View, marker: str) -> None:
    """Discard a result that holds `marker`, the part of the directory's path that differs."""
    sandbox = view.sandbox
    needle = os.fsencode(marker)
    for top in (sandbox.stdout, sandbox.stderr, *map(view.in_sandbox, view.own)):
        for path in _tree(top):
            if marker in os.readlink(path) if os.path.islink(path) else holds(path, needle):
                raise Discard("the tool wrote the path of its directory into its output")


def _tree(top: str) -> Iterator[str]:
    yield top
    if os.path.isdir(top) and not os.path.islink(top):
        for name in os.listdir(top):
            yield from _tree(f"{top}/{name}")


def holds(path: str, needle: bytes) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb", buffering=0) as stream:
        overlap = b""
        while block := stream.read(_BLOCK_BYTES):
            if needle in block or needle in overlap + block[: len(needle)]:
                return True
            overlap = block[-len(needle) :]
    return False
