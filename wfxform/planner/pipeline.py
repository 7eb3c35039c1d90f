"""Decide which of a pipeline's reducers get an early run. Nothing here reads a file."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from os.path import relpath
from typing import Literal

from msgspec import Struct

from wfxform.engines.nextflow.dataflow import MANY, Call, Collecting, Place
from wfxform.model.errors import BadInput
from wfxform.model.flags import verbs_of
from wfxform.model.profile import Profile

# A step that scans what this many processes wrote is a report on the pipeline, such as MultiQC.
_REPORT_SOURCES = 8

Cause = Literal[
    "split", "no producer", "shared", "report", "collectFile", "not a script", "profile", "run"
]


class ProcessDecision(Struct, frozen=True):
    task: str
    """The process, by its full name."""
    file: str
    line: int
    cause: Cause
    reason: str
    by_completion: bool = False

    @property
    def is_split(self) -> bool:
        return self.cause == "split"


def decide(
    calls: Sequence[Call],
    root: str,
    profiles: Sequence[Profile],
    catalogue: Sequence[Profile],
    forced: Collection[str],
) -> list[ProcessDecision]:
    _check_names(calls, forced)
    decisions: dict[str, ProcessDecision] = {}
    reported: set[Place] = set()
    for call in calls:
        is_forced = any(_is_named(call.name, name) for name in forced)
        position, collecting = _collected_input(call)
        if collecting:
            cause, reason = _refusal(call, position, collecting) or _by_profile(
                call, position, profiles, catalogue
            )
            if is_forced and cause not in ("split", "not a script"):
                cause, reason = "split", f"forced by --split, although {reason}"
            by_completion = collecting.by_completion and not call.process.sorts(position)
            if cause == "split" and by_completion:
                reason += "; its files come as their tasks end, so sort them for an earlier start"
            if cause in ("no producer", "shared") and collecting.place in reported:
                continue  # A sample sheet or a reference goes to many processes.
            reported.add(collecting.place)
            place = relpath(collecting.file, root), collecting.line
            decision = ProcessDecision(call.name, *place, cause, reason, by_completion)
        elif is_forced:
            place = relpath(call.file, root), call.line
            decision = ProcessDecision(call.name, *place, "split", "forced by --split")
        else:
            continue
        if call.name not in decisions or decision.is_split:
            decisions[call.name] = decision
    return list(decisions.values())


def _collected_input(call: Call) -> tuple[int, Collecting | None]:
    """`collect` is also the idiom that lets every task use one reference. That is no reducer."""
    found = [
        (position, collecting)
        for position, channel in enumerate(call.inputs)
        if (collecting := channel.collecting) and call.process.paths_of(position)
        if collecting.is_per_group or collecting.producers
        if collecting.items == MANY or not call.shares(collecting)
    ]
    return max(
        found,
        key=lambda pair: (
            bool(pair[1].producers),
            pair[1].operator != "collectFile",
            pair[1].is_per_group,
            pair[1].items,
        ),
        default=(0, None),
    )


def _refusal(call: Call, position: int, collecting: Collecting) -> tuple[Cause, str] | None:
    process, count = call.process, len(collecting.producers)
    if process.section("exec"):
        return "not a script", "it is Groovy that runs inside Nextflow"
    if any(node.text == "stdin" for line in process.section("input") for node in line.walk()):
        return "not a script", "it has a `stdin` input"
    if not count:
        return "no producer", "no task writes the files that it collects, so nothing holds it back"
    if collecting.operator == "collectFile":
        return "collectFile", "Nextflow itself joins the files, after the last has come"
    if count >= _REPORT_SOURCES and not process.names_files(position):
        return "report", f"it scans the files of {count} processes, as a report on the run does"
    if call.shares(collecting):
        return "shared", "the collected files go to each of its many tasks"
    return None


def _by_profile(
    call: Call, position: int, profiles: Sequence[Profile], catalogue: Sequence[Profile]
) -> tuple[Cause, str]:
    own = next((profile for profile in profiles if _is_named(call.name, profile.name)), None)
    if own:
        return "split" if own.eligible else "profile", f"it {own.reason}"
    words = call.process.reading_command(position)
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


def _check_names(calls: Sequence[Call], forced: Collection[str]) -> None:
    for name in forced:
        if not any(_is_named(call.name, name) for call in calls):
            known = {(short := call.name.rpartition(":")[2]).lower(): short for call in calls}
            near = [known[match] for match in get_close_matches(name.lower(), known)]
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise BadInput(f"--split {name!r}: the pipeline calls no such process.{hint}")
