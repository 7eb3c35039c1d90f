"""Turn a recording into a profile. Nothing here reads a file or a clock."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from os.path import relpath

from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.matching import flags_of, tool_of
from wfxform.model.profile import ELIGIBLE_SHARE, Costs, FileAccess, Profile
from wfxform.model.read_order import ListReader
from wfxform.model.workflow import Task
from wfxform.profiling.breaches import Breach, breaches
from wfxform.profiling.order import find_rule
from wfxform.profiling.privacy import Censor
from wfxform.profiling.recording import FileEvents, Recording, lineage
from wfxform.profiling.streaming import judge
from wfxform.profiling.verdict import early_share, explain, manner_of

MOST_FILES_SHOWN = 1000


class RunContext(Struct, frozen=True):
    """What the analysis needs to know of the files around a run."""

    inputs: Mapping[str, str]
    """The declared name for each path, that of a link as well as its target's."""
    late: Collection[str]
    """The names of the inputs that other tasks write."""
    others_allowed: Collection[str]
    """The real paths of its outputs and its own programs."""
    names_workdir_in: str | None
    """An output that holds the working directory's path."""
    read_list: ListReader
    censor: Censor


def analyse(task: Task, recording: Recording, setting: RunContext) -> Profile:
    reads = _by_input(recording, setting.inputs)
    touched = [name for name in reads if name in setting.late]
    late = [reads[name] for name in touched]
    runtime_s, workdir = recording.usage.runtime_s, recording.workdir
    lists_directory = any(
        events.listed and workdir in lineage(path) for path, events in recording.files.items()
    )
    order = find_rule(task, touched, setting.read_list, lists_directory)
    share = early_share(late, runtime_s)
    if late:
        reason = explain(late, runtime_s, order)
    elif setting.late:
        reason = "never touches its late inputs"
    else:
        reason = "reads nothing that another task writes"
    if breach := _first_breach(recording, setting):
        refusal = "refused: " + breach.words.replace("{}", f'"{setting.censor.path(breach.file)}"')
        reason = f"{refusal}; it also {reason}" if late and share < ELIGIBLE_SHARE else refusal
    writes = {
        relpath(path, workdir): events
        for path, events in recording.files.items()
        if (events.changed or events.written_bytes)
        and not (events.removed or events.is_directory)
        and workdir in lineage(path)
    }
    outputs = [recording.files.get(path) for path in setting.others_allowed]
    written = [events for events in outputs if events and events.written_bytes] or writes.values()
    streaming = judge(late, list(written), runtime_s, recording.agrees_as_pipe)
    return Profile(
        name=task.name,
        tool=tool_of(task),
        flags=tuple(map(setting.censor.flag, flags_of(task))),
        eligible=not breach and share >= ELIGIBLE_SHARE,
        reason=reason,
        early_share=round(share, 3),
        read_order=order,
        costs=_costs(late, runtime_s),
        lists_directory=lists_directory,
        streaming=replace(streaming, verdict="no", reason=refusal) if breach else streaming,
        usage=recording.usage,
        reads=_evidence(reads, setting.censor),
        writes=_evidence(writes, setting.censor),
    )


def _first_breach(recording: Recording, setting: RunContext) -> Breach | None:
    if leak := setting.names_workdir_in:
        return Breach("writes the path of its directory into {}", leak)
    return next(breaches(recording, setting.inputs, setting.others_allowed), None)


def _by_input(recording: Recording, inputs: Mapping[str, str]) -> dict[str, FileEvents]:
    """In order of first touch. An input that is a directory sums up the files in it."""
    parts: dict[str, list[FileEvents]] = {}
    for path, events in recording.files.items():
        above = [*lineage(path), *lineage(events.alias or "")]
        if name := next((inputs[place] for place in above if place in inputs), None):
            parts.setdefault(name, []).append(events)
    return {name: _summed(found) for name, found in parts.items()}


def _summed(parts: Sequence[FileEvents]) -> FileEvents:
    files = [events for events in parts if not events.is_directory]
    opened = (events.first_open_s for events in parts if events.first_open_s is not None)
    return replace(
        parts[0],
        first_open_s=min(opened, default=None),
        last_open_s=max(events.last_open_s for events in parts),
        last_use_s=max(events.last_use_s for events in parts),
        size_bytes=sum(events.size_bytes for events in files),
        read_bytes=sum(events.read_bytes for events in files),
        sequential=all(events.sequential for events in files),
        size_was_asked=any(events.size_was_asked or events.is_directory for events in parts),
    )


def _costs(late: Sequence[FileEvents], runtime_s: float) -> Costs:
    if not late:
        return Costs(_short(runtime_s), 0.0, 0.0, 0.0)
    sizes = [max(events.size_bytes, 1) for events in late]
    # A look at names or headers takes no longer when the files are larger.
    only_looks = manner_of(late) in ("checks", "headers")
    startup_s = late[-1 if only_looks else 0].first_touch_s
    per_byte_s = max(0.0, runtime_s - startup_s) / sum(sizes)
    between_s = late[-1].first_touch_s - startup_s
    reading_s = min(per_byte_s, between_s / sum(sizes[:-1])) if len(late) > 1 else 0.0
    return Costs(
        _short(startup_s),
        _short(reading_s),
        _short(per_byte_s - reading_s),
        round(sum(sizes) / len(sizes)),
    )


def _evidence(files: Mapping[str, FileEvents], censor: Censor) -> tuple[FileAccess, ...]:
    return tuple(
        FileAccess(
            censor.path(name),
            round(events.first_touch_s, 5),
            round(events.last_use_s, 5),
            events.size_bytes,
            events.read_bytes,
            events.written_bytes,
            events.sequential,
        )
        for name, events in islice(files.items(), MOST_FILES_SHOWN)
    )


def _short(value: float) -> float:
    return float(f"{value:.4g}")
