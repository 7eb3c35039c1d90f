"""Decide which of a pipeline's reducers get an early run. Nothing here reads a file."""

from collections.abc import Collection, Hashable, Sequence
from difflib import get_close_matches

from wfxform.model.errors import BadInput
from wfxform.model.pipeline import Cause, CollectedInput, ProcessCall, ProcessDecision
from wfxform.model.plan import Kept
from wfxform.model.profile import DIFFERS_AS_PIPE, Profile, Streaming
from wfxform.model.workflow import Executable, Task
from wfxform.planner.candidates import Eligible, ProfileIndex, judge

SHARED = "the collected files go to each of its many tasks"
# A step that scans what this many processes wrote is a report on the pipeline, such as MultiQC.
_REPORT_SOURCES = 8


class ProcessJudge:
    """Puts a process to the rule that a workflow's tasks are judged by."""

    def __init__(
        self,
        profiles: Sequence[Profile],
        catalogue: Sequence[Profile],
        forced: Collection[str],
        streamed: Collection[str] = (),
    ) -> None:
        self._streamed = streamed
        self._profiles = profiles
        self._catalogue = ProfileIndex((), catalogue)
        self._forced = forced

    def is_forced(self, process: str) -> bool:
        return any(_is_named(process, name) for name in self._forced)

    def is_promised(self, process: str) -> bool:
        """Whether `--stream` names it, and no trial with a pipe has spoken against that."""
        streaming = self._streaming(process)
        is_refuted = streaming and streaming.reason.endswith(DIFFERS_AS_PIPE)
        is_named = any(_is_named(process, name) for name in self._streamed)
        return is_named and (not is_refuted or self.is_forced(process))

    def may_stream(self, process: str) -> bool:
        streaming = self._streaming(process)
        return self.is_promised(process) or bool(streaming and streaming.verdict == "safe")

    def may_follow(self, reader: str, producer: str) -> bool:
        streaming = self._streaming(producer)
        return bool(streaming.writing) if streaming else self.is_promised(reader)

    def _streaming(self, process: str) -> Streaming | None:
        return next((p.streaming for p in self._profiles if _is_named(process, p.name)), None)

    def judge(self, process: str, command: Sequence[str]) -> tuple[bool, str]:
        """Whether to split it, and why. `command` is the one that reads the collected files.

        Without a profile it is split, since its first early run is the cheapest way to learn.
        """
        tool, *arguments = command or [""]
        task = Task(process, process, arguments=tuple(arguments), executable=Executable(tool))
        own = next((each for each in self._profiles if _is_named(process, each.name)), None)
        profile, is_shipped = (own, False) if own else self._catalogue.find(task)
        verdict = judge(Eligible(task, profile, is_shipped, False), True, assume=True)
        if not profile:
            reason = "it has the shape of a reducer, and no profile yet"
        elif is_shipped:
            reason = f"in the catalogue's profile, {profile.name} {profile.reason}"
        else:
            reason = f"it {profile.reason}"
        return not isinstance(verdict, Kept), reason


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
        is_forced = processes.is_forced(call.name)
        if processes.may_stream(call.name) and not call.not_a_script:
            how = (
                "through a pipe, as --stream allows"
                if processes.is_promised(call.name)
                else "as its profile allows"
            )
            reason = f"it may stream its input {how}"
            decision = ProcessDecision(call.name, call.file, call.line, "split", reason)
        elif collected := call.collected:
            is_split, reason = processes.judge(call.name, collected.command)
            cause: Cause = "split" if is_split else "profile"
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


def _is_named(process: str, name: str) -> bool:
    return f":{process}".endswith(f":{name}")


def _check_names(calls: Sequence[ProcessCall], names: Collection[str], option: str) -> None:
    for name in names:
        if not any(_is_named(call.name, name) for call in calls):
            known = {(short := call.name.rpartition(":")[2]).lower(): short for call in calls}
            near = [known[match] for match in get_close_matches(name.lower(), known)]
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise BadInput(f"{option} {name!r}: the pipeline calls no such process.{hint}")
