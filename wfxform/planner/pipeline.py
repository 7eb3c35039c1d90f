"""Decide which of a pipeline's reducers get an early run. Nothing here reads a file."""

from collections.abc import Collection, Hashable, Sequence
from difflib import get_close_matches

from wfxform.model.errors import BadInput
from wfxform.model.flags import verbs_of
from wfxform.model.pipeline import Cause, CollectedInput, ProcessCall, ProcessDecision
from wfxform.model.profile import Profile

# A step that scans what this many processes wrote is a report on the pipeline, such as MultiQC.
_REPORT_SOURCES = 8


def decide(
    calls: Sequence[ProcessCall],
    profiles: Sequence[Profile],
    catalogue: Sequence[Profile],
    forced: Collection[str],
) -> list[ProcessDecision]:
    _check_names(calls, forced)
    decisions: dict[str, ProcessDecision] = {}
    reported: set[Hashable] = set()
    for call in calls:
        is_forced = any(_is_named(call.name, name) for name in forced)
        if collected := call.collected:
            cause, reason = _refusal(call, collected) or _by_profile(
                call, collected, profiles, catalogue
            )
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
        return "shared", "the collected files go to each of its many tasks"
    return None


def _by_profile(
    call: ProcessCall,
    collected: CollectedInput,
    profiles: Sequence[Profile],
    catalogue: Sequence[Profile],
) -> tuple[Cause, str]:
    own = next((profile for profile in profiles if _is_named(call.name, profile.name)), None)
    if own:
        return "split" if own.eligible else "profile", f"it {own.reason}"
    words = collected.command
    fitting = [profile for profile in catalogue if _describes(profile, words)]
    if not fitting:
        return "split", "it has the shape of a reducer, and no profile yet"
    shipped = max(fitting, key=lambda profile: len(profile.flags))
    reason = f"in the catalogue's profile, {shipped.name} {shipped.reason}"
    return "split" if shipped.eligible else "profile", reason


def _describes(profile: Profile, words: Sequence[str]) -> bool:
    leading = [profile.tool, *verbs_of(profile.flags)]
    return list(words[: len(leading)]) == leading and set(profile.flags) <= set(words)


def _is_named(process: str, name: str) -> bool:
    return f":{process}".endswith(f":{name}")


def _check_names(calls: Sequence[ProcessCall], forced: Collection[str]) -> None:
    for name in forced:
        if not any(_is_named(call.name, name) for call in calls):
            known = {(short := call.name.rpartition(":")[2]).lower(): short for call in calls}
            near = [known[match] for match in get_close_matches(name.lower(), known)]
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise BadInput(f"--split {name!r}: the pipeline calls no such process.{hint}")
