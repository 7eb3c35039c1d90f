"""Decide which of a pipeline's reducers get an early run. Nothing here reads a file."""

from collections.abc import Collection, Hashable, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from wfxform.model.errors import BadInput
from wfxform.model.flags import flags_of
from wfxform.model.pipeline import Cause, CollectedInput, ProcessCall, ProcessDecision
from wfxform.model.plan import Kept
from wfxform.model.profile import Profile
from wfxform.model.workflow import Executable, FileUse, Task, TaskId, Workflow
from wfxform.planner.candidates import Eligible, judge_candidates

SHARED = "the collected files go to each of its many tasks"
# A step that scans what this many processes wrote is a report on the pipeline, such as MultiQC.
_REPORT_SOURCES = 8


class ProcessJudge:
    """Puts a process to the rules that a workflow's tasks are judged by."""

    def __init__(
        self,
        profiles: Sequence[Profile],
        catalogue: Sequence[Profile],
        forced: Collection[str],
        streamed: Collection[str] = (),
    ) -> None:
        self._streamed = streamed
        self._profiles = profiles
        self._catalogue = catalogue
        self._forced = forced

    def is_forced(self, process: str) -> bool:
        return any(is_named(process, name) for name in self._forced)

    def candidate(self, workflow: Workflow, task_id: TaskId) -> Eligible | Kept:
        """For the one task of `workflow` that has producers. It needs no profile to be eligible."""
        task = workflow.tasks[task_id]
        by_process = {each.name: each for each in workflow.tasks.values()}
        is_streamed = any(is_named(task.name, name) for name in self._streamed)
        judged = judge_candidates(
            workflow,
            [fitted for each in by_process.values() if (fitted := self._own_profile(each))],
            self._catalogue,
            [task_id] * self.is_forced(task.name),
            streamed=[task_id] * is_streamed,
            assume=True,
        )
        one = next(judged, Eligible(task, None, False, False))
        return Kept(task_id, f"it {one.reason}") if isinstance(one, Kept) else one

    def _own_profile(self, task: Task) -> Profile | None:
        """A process's profile is of its whole script, so it holds whatever the command is."""
        own = next((each for each in self._profiles if is_named(task.name, each.name)), None)
        return own and replace(own, name=task.name, tool=task.name, flags=flags_of(task))

    def preview(self, process: str, command: Sequence[str]) -> Eligible | Kept:
        """With two producers, of which nothing is known."""
        uses = FileUse("1"), FileUse("2")
        tasks = {use.name: Task(use.name, "", outputs=(use,)) for use in uses}
        parents = dict.fromkeys(tasks, ()) | {process: tuple(tasks)}
        tasks[process] = replace(task_of(process, command), inputs=uses)
        return self.candidate(Workflow(process, tasks, parents), process)


def task_of(process: str, command: Sequence[str]) -> Task:
    tool, *arguments = command or [""]
    return Task(process, process, arguments=tuple(arguments), executable=Executable(tool))


def decide(
    calls: Sequence[ProcessCall],
    profiles: Sequence[Profile],
    catalogue: Sequence[Profile],
    forced: Collection[str],
    streamed: Collection[str] = (),
) -> list[ProcessDecision]:
    _check_names(calls, forced, "--split")
    _check_names(calls, streamed, "--stream")
    decisions: dict[str, ProcessDecision] = {}
    reported: set[Hashable] = set()
    processes = ProcessJudge(profiles, catalogue, forced, streamed)
    for call in calls:
        is_forced, collected = processes.is_forced(call.name), call.collected
        one = processes.preview(call.name, collected.command if collected else ())
        how = _stream_kind(call.name, one, profiles)
        if how and not call.not_a_script:
            reason = f"it may stream its input {how}"
            decision = ProcessDecision(call.name, call.file, call.line, "split", reason)
        elif collected:
            cause, reason = _by_profile(one)
            cause, reason = _refusal(call, collected) or (cause, reason)
            if is_forced and cause not in ("split", "not a script"):
                cause, reason = "split", f"forced by --split, although {reason}"
            by_completion = collected.by_completion
            if cause == "split" and by_completion:
                reason += "; its files come as their tasks end, so sort them for an earlier start"
            if cause in ("no producer", "shared") and collected.place in reported:
                continue  # A sample sheet or a reference goes to many processes.
            reported.add(collected.place)
            place = collected.file, collected.line
            decision = ProcessDecision(call.name, *place, cause, reason, by_completion)
        elif is_forced:
            place = call.file, call.line
            decision = ProcessDecision(call.name, *place, "split", "forced by --split")
        else:
            continue
        if call.name not in decisions or decision.is_split:
            decisions[call.name] = decision
    return list(decisions.values())


def _stream_kind(process: str, one: Eligible | Kept, profiles: Sequence[Profile]) -> str:
    if isinstance(one, Eligible) and one.as_pipes:
        return "through a pipe, as --stream allows"
    is_safe = any(is_named(process, each.name) for each in profiles if each.can_stream)
    return "as its profile allows" if is_safe else ""


def _by_profile(one: Eligible | Kept) -> tuple[Cause, str]:
    if isinstance(one, Kept):
        return "profile", one.reason
    if not one.profile:
        return "split", "it has the shape of a reducer, and its first early run will measure it"
    source = f"in the catalogue's profile, {one.profile.name}" if one.from_catalogue else "it"
    return "split" if one.profile.eligible else "profile", f"{source} {one.profile.reason}"


def _refusal(call: ProcessCall, collected: CollectedInput) -> tuple[Cause, str] | None:
    count = collected.producers
    if call.not_a_script:
        return "not a script", call.not_a_script
    if not count:
        return "no producer", "no task writes the files that it collects, so nothing holds it back"
    if collected.is_joined_by_engine:
        return (
            "collectFile",
            "Nextflow itself joins the files, after the last has come; use a process",
        )
    if count >= _REPORT_SOURCES and not collected.is_named_in_script:
        return "report", f"it scans the files of {count} processes, as a report on the run does"
    if collected.is_shared:
        return "shared", SHARED
    return None


def is_named(process: str, name: str) -> bool:
    return f":{process}".endswith(f":{name}")


def _check_names(calls: Sequence[ProcessCall], names: Collection[str], option: str) -> None:
    for name in names:
        if not any(is_named(call.name, name) for call in calls):
            known = {(short := call.name.rpartition(":")[2]).lower(): short for call in calls}
            near = [known[match] for match in get_close_matches(name.lower(), known)]
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise BadInput(f"{option} {name!r}: the pipeline calls no such process.{hint}")
