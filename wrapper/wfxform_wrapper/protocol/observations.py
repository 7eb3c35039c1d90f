"""Everything that the early run saw, for finish to look at again.

The argument for correctness is this: if each file that the tool looked at is the same
at finish, a plain run would have seen the same, and done the same.
"""

from __future__ import annotations

import os
from collections.abc import Collection

from wfxform_wrapper.protocol import fingerprint, records

# Each node has its own, and the engine could have run the task on either node.
_NODE_LOCAL = tuple(f"/{top}/" for top in "bin etc lib lib64 run sbin tmp usr var".split())


class Observations:
    """Written as they are made, so that memory does not grow with them."""

    def __init__(self, path: str) -> None:
        self._stream = records.create(path)

    def note(self, kind: str, name: str, seen: str) -> None:
        """`kind` is input, target or link (of an input), entry, program or a directory's status."""
        self._stream.write(records.line(name, f"{kind} {seen}"))

    def note_listing(
        self, name: str, seen: str, ordered: bool, ignored: Collection[str] = ()
    ) -> None:
        self.note("sequence" if ordered else "listing", name, "/".join([seen, *ignored]))

    def close(self) -> None:
        self.note("end", "", "")
        self._stream.close()


def of_other_file(path: str, workdir: str) -> str:
    """Files outside the working directory are not the workflow's, and can be huge."""
    return fingerprint.of_entry(path, with_content=path.startswith(workdir + "/"))


def first_difference(path: str, workdir: str, same_node: bool) -> str | None:
    """Why a run now would not see what the early run saw, or None if it would."""
    refreshed = set()
    for name, value in records.pairs(path):
        kind, _, seen = value.partition(" ")
        if kind == "end":
            return None
        real = os.path.join(workdir, name) if name else workdir
        if (parent := os.path.dirname(real)) not in refreshed:
            refreshed.add(parent)
            records.refresh(parent)
        if kind in ("input", "target"):
            now = fingerprint.of_input(real)
            if (now if kind == "input" else fingerprint.behind_link(now)) != seen:
                return f'the input "{name}" changed after the early run had read it'
            continue
        on_other_node = not same_node and name.startswith("/")
        if on_other_node and kind != "program" and f"{name}/".startswith(_NODE_LOCAL):
            continue
        if kind == "status":
            holds = os.path.isdir(real) and fingerprint.of_directory_status(real) == seen
        elif kind in ("listing", "sequence"):
            seen, *ignored = seen.split("/")
            holds = fingerprint.of_listing(real, kind == "sequence", set(ignored)) == seen
        else:
            now = of_other_file(real, workdir)
            holds = now == seen or (
                on_other_node and fingerprint.portable(now) == fingerprint.portable(seen)
            )
        if not holds:
            what = {"program": "the program", "entry": "the undeclared file", "link": "the link"}
            return f'{what.get(kind, "the directory")} "{name or "."}" changed since the early run'
    return "the record of what the early run saw is incomplete"
