"""Pick the tasks that are worth a look, and judge whether each may be split."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache, partial
from pathlib import PurePath
from shlex import quote

from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.errors import BadInput
from wfxform.model.matching import profile_for, profile_for_process, tool_of
from wfxform.model.plan import Kept
from wfxform.model.profile import DIFFERS_AS_PIPE, Profile
from wfxform.model.workflow import Task, TaskId, Workflow
from wfxform.planner.reading import profiled_runtime_s
from wfxform.planner.streams import EVEN, Writing, growing_inputs


class Eligible(Struct, frozen=True):
    task: Task
    profile: Profile | None
    from_catalogue: bool
    forced: bool
    growing: Mapping[str, Writing] = {}
    """The inputs that it may read while they are written."""
    as_pipes: bool = False
    stream_advice: str = ""
    """What the user could do about inputs that are not streamed, for the end of a reason."""

    @property
    def needs_streams(self) -> bool:
        """Whether it is to stream if it is split at all."""
        is_eligible = self.profile and self.profile.eligible
        return bool(self.growing) and (self.as_pipes or not is_eligible)

    @property
    def basis(self) -> str:
        """What the decision rests on, for the end of a reason."""
        notes = ["forced by --split"] if self.forced else []
        if self.profile is None:
            notes.append("no profile, so even work is assumed")
        elif self.from_catalogue:
            notes.append(f"by the catalogue's profile of {self.profile.name}")
        return f" ({'; '.join(notes)})" if notes else ""


class ProfileIndex:
    """The user's profiles, and behind them the catalogue's."""

    def __init__(self, profiles: Iterable[Profile], catalogue: Iterable[Profile] = ()) -> None:
        catalogue = list(map(_without_waits, catalogue))
        self._own, self._shipped = _by_name(profiles), _by_name(catalogue)
        self._of_process = cache(partial(profile_for_process, profiles=catalogue))

    def find(self, task: Task) -> tuple[Profile | None, bool]:
        """The task's profile, and whether it is the catalogue's."""
        tool = tool_of(task)
        if own := profile_for(task, [*self._own.get(tool, ()), *self._own.get(task.name, ())]):
            return own, False
        shipped = profile_for(task, self._shipped.get(tool, ()), exact=True)
        # A process's script may begin with another tool. If it runs this one, its flags decide.
        if not shipped and (named := self._of_process(task.name)) and named.tool != tool:
            shipped = named
        return shipped, shipped is not None


def judge_candidates(
    workflow: Workflow,
    profiles: Sequence[Profile] = (),
    catalogue: Sequence[Profile] = (),
    forced: Collection[str] = (),
    *,
    streamed: Collection[str] = (),
    assume: bool = False,
) -> Iterator[Eligible | Kept]:
    """Reducers, tasks whose profile is eligible or allows a stream, and those that `forced` or
    `streamed` names by type or id.

    With `assume`, a reducer without a profile counts as eligible.
    """
    _check_names(workflow, forced, "--split")
    _check_names(workflow, streamed, "--stream")
    forced, streamed, index = set(forced), set(streamed), ProfileIndex(profiles, catalogue)
    streams = _StreamJudge(workflow, index)
    writers = workflow.producers
    for task_id in workflow.order:
        task = workflow.tasks[task_id]
        producers = {writers[use.name] for use in task.inputs if use.name in writers} - {task_id}
        is_forced = task.name in forced or task_id in forced
        is_promised = task.name in streamed or task_id in streamed
        if task.is_added or not (producers or is_forced or is_promised):
            continue
        profile, from_catalogue = index.find(task)
        if task.role == "finish":
            yield Kept(task_id, "it is split already")
            continue
        one = streams.judged(Eligible(task, profile, from_catalogue, is_forced), is_promised)
        may_stream = is_promised or one.growing or one.stream_advice
        if is_forced or may_stream or len(producers) > 1 or (profile and profile.eligible):
            yield judge(one, bool(producers), assume)


class _StreamJudge:
    def __init__(self, workflow: Workflow, index: ProfileIndex) -> None:
        self._workflow, self._index = workflow, index
        self._profiles: dict[TaskId, Profile | None] = {}

    def judged(self, candidate: Eligible, is_promised: bool) -> Eligible:
        task, streaming = candidate.task, candidate.profile and candidate.profile.streaming
        verdict = streaming.verdict if streaming else None
        is_refuted = streaming and streaming.reason.endswith(DIFFERS_AS_PIPE)
        if is_promised and is_refuted and not candidate.forced:
            # The promise would be taken against a measurement, and could cost a byte.
            advice = f"; --stream needs --split as well, since it {DIFFERS_AS_PIPE}"
            return replace(candidate, stream_advice=advice)
        if not is_promised and verdict in (None, "no"):
            return candidate
        as_pipes = is_promised or verdict == "as-pipe"
        writing_of = partial(self._writing, assume=is_promised)
        growing = growing_inputs(self._workflow, task, writing_of, as_pipes)
        if candidate.profile and candidate.from_catalogue and not is_promised:
            is_like = partial(_is_like_profiled, candidate.profile)
            growing = {name: writing for name, writing in growing.items() if is_like(name)}
        if is_promised and not growing:
            advice = "; no input is streamed, since its producers change what they have written"
            return replace(candidate, stream_advice=advice)
        if as_pipes and growing and not is_promised:
            advice = (
                f"; it gave the same bytes from a pipe, so consider --stream {quote(task.name)}"
            )
            return replace(candidate, stream_advice=advice)
        return replace(candidate, growing=growing, as_pipes=is_promised)

    def _writing(self, producer: Task, assume: bool) -> Writing | None:
        if producer.id not in self._profiles:
            self._profiles[producer.id] = self._index.find(producer)[0]
        profile, runtime_s = self._profiles[producer.id], producer.runtime_s
        curve = profile.streaming.writing if profile and profile.streaming else assume and EVEN
        if curve and profile and runtime_s is None:
            runtime_s = profiled_runtime_s(self._workflow, producer, profile)
        return Writing(curve, runtime_s) if curve else None


def judge(candidate: Eligible, has_late_input: bool, assume: bool) -> Eligible | Kept:
    task, profile = candidate.task, candidate.profile
    if task.unsplittable:
        return Kept(task.id, task.unsplittable)
    if not has_late_input:
        return Kept(task.id, "no other job writes any of its inputs, so nothing holds it back")
    if candidate.forced or candidate.growing or (profile.eligible if profile else assume):
        return candidate
    if profile:
        return Kept(task.id, profile.reason + candidate.basis + candidate.stream_advice)
    advice = candidate.stream_advice or "; take one with `wfxform profile`, or use --split"
    return Kept(task.id, "it has no profile" + advice)


def _without_waits(profile: Profile) -> Profile:
    """The time for which a tool waited on somebody else's machine says nothing of the user's."""
    costs, usage = profile.costs, profile.usage
    if not 0 < usage.cpu_s < usage.runtime_s / 2:
        return profile
    share = usage.cpu_s / usage.runtime_s
    costs = replace(
        costs,
        startup_s=share * costs.startup_s,
        reading_s_per_byte=share * costs.reading_s_per_byte,
        closing_s_per_byte=share * costs.closing_s_per_byte,
    )
    return replace(profile, costs=costs)


def _is_like_profiled(profile: Profile, name: str) -> bool:
    """An aligner was measured on its reads, which says nothing of how it reads its index."""
    if len({_file_type(read.file) for read in profile.reads}) < 2:
        return True
    late = min(profile.reads, key=lambda r: abs(r.size_bytes - profile.costs.mean_input_bytes))
    return _file_type(name) == _file_type(late.file)


def _file_type(name: str) -> str:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    return {".fastq": ".fq", ".fasta": ".fa", ".fna": ".fa"}.get(suffix, suffix)


def _by_name(profiles: Iterable[Profile]) -> dict[str, list[Profile]]:
    index: dict[str, list[Profile]] = {}
    for profile in profiles:
        for key in {profile.tool, profile.name}:
            index.setdefault(key, []).append(profile)
    return index


def _check_names(workflow: Workflow, names: Iterable[str], option: str) -> None:
    types = dict.fromkeys(task.name for task in workflow.tasks.values() if not task.is_added)
    for name in names:
        if name in types or name in workflow.tasks:
            continue
        known = {other.lower(): other for other in (*list(workflow.tasks)[:1000], *types)}
        near = [known[match] for match in get_close_matches(name.lower(), known)]
        hint = (
            f"Did you mean {' or '.join(near)}?"
            if near
            else f"The types include {', '.join(list(types)[:12])}."
        )
        raise BadInput(f"{option} {name!r}: no job has that type or id. {hint}", workflow.source)
