"""Finished tasks to learn from: profiles, any record of a run, or what a run has learned."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from wfxform.formats.atomic import write_atomically
from wfxform.formats.authorship import mark_as_own
from wfxform.formats.json_values import decode_json
from wfxform.formats.kinds import identify
from wfxform.formats.profile import read_profiles
from wfxform.formats.records import reader_of, record_of
from wfxform.formats.source import Source, load_source
from wfxform.formats.versions import Versioned, check_version
from wfxform.model.errors import BadInput
from wfxform.model.labels import Observation, observation
from wfxform.model.profile import Profile
from wfxform.model.record import Record
from wfxform.model.resources import Consumption

LEARNED_FILE = "learned.json"
LEARNED_VERSION = 1
MAX_KEPT = 100_000
"""The newest observations that a saved file holds."""


class _Learned(Versioned):
    observations: Sequence[Observation]


def write_learned(observations: Sequence[Observation], path: Path) -> None:
    """The observations themselves are stored, since the posterior follows from them."""
    learned = _Learned(LEARNED_VERSION, observations[-MAX_KEPT:])
    write_atomically(path, msgspec.json.encode(learned) + b"\n")
    mark_as_own(path)


def is_learned(path: Path) -> bool:
    return '"observations"' in load_source(path).head[:200]


def read_history(path: Path, skipped: Counter[str] | None = None) -> list[Observation]:
    """Failed attempts are left out: how long a task took to fail says nothing of the task.

    Broken rows of a trace are counted in `skipped`.
    """
    if (path / LEARNED_FILE).is_file():
        path = path / LEARNED_FILE
    if path.is_file() and is_learned(path):
        return _read_learned(load_source(path))
    try:
        kind, source = identify(path)
    except BadInput:
        if not any(path.glob("*.y*ml")):
            raise
        return list(map(profiled, read_profiles(path)))
    if kind == "profile":
        return list(map(profiled, read_profiles(path)))
    engine, skipped = reader_of(kind), Counter() if skipped is None else skipped
    found = engine.read_observations(kind, source, skipped) if engine else None
    if found is None:
        found = _recorded(record_of(kind, source))
    if not found:
        raise BadInput("has no finished task with a runtime (in a trace: realtime).", path)
    return found


def profiled(profile: Profile) -> Observation:
    usage = profile.usage
    moved_bytes = usage.read_bytes + usage.written_bytes
    amounts = (usage.cpu_s, usage.peak_memory_bytes, moved_bytes, usage.read_bytes)
    if not all(0 <= amount <= 1e18 for amount in (usage.runtime_s, *amounts)):
        raise BadInput(f"the profile of {profile.name} has an impossible usage. Profile it again.")
    return Observation(profile.name, usage.runtime_s, None, Consumption(*amounts))


def _recorded(record: Record) -> list[Observation]:
    spans = record.trace.spans if record.trace else ()
    # A split reducer's time was spent on more than one node.
    node_of = {span.task: span.machine for span in spans if span.role == "plain"}
    return [
        observation(task, task.runtime_s, node_of.get(task.id))
        for task in record.workflow.tasks.values()
        if task.runtime_s is not None and not task.is_added
    ]


def _read_learned(source: Source) -> list[Observation]:
    check_version(decode_json(source, Versioned).version, LEARNED_VERSION, "history", source.path)
    return list(decode_json(source, _Learned).observations)
