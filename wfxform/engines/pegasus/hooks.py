"""Have kickstart release a producer's files, and show its signs of life, in the producer's job.

    producer --(hook)--> start --(tie)--> finish

The finish is tied to the start, so a release job before them would be one more engine round trip
than the original has. The hooks are for Pegasus alone: the reader leaves them out of the model.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from itertools import takewhile
from math import ceil, inf
from os.path import splitext
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from wfxform.engines.pegasus.bundle import is_staged
from wfxform.model.workflow import Task, TaskId, Workflow
from wfxform_wrapper.engines.kickstart import BEAT_S, HOOK_LIMIT_S, LEASE_VARIABLE, UNAIDED_VARIABLE
from wfxform_wrapper.engines.kickstart_metadata import OUTCOME_VARIABLE
from wfxform_wrapper.engines.pegasus_isolation import SCRATCH_VARIABLE, TIE_VARIABLE
from wfxform_wrapper.engines.pegasus_lite import LINKS_VARIABLE

Reach = Literal["nothing", "beat", "release"]
"""What hooks can do in a job. One that may be clustered shares its hooks with other tasks."""

_BEGIN, _DONE = "KICKSTART_SETUP", "KICKSTART_POSTJOB"
_TAKEN = (_BEGIN, _DONE, "GRIDSTART_SETUP", "GRIDSTART_POSTJOB")
# pegasus-exitcode looks for these in all of kickstart's record, which quotes the hooks.
_MESSAGES = (
    ("pegasus", "exitcode.successmsg"),
    ("pegasus", "exitcode.failuremsg"),
    ("dagman", "post.arguments"),
)
# Pegasus fails a job if any of its hooks fails, and a hook shares the tool's streams, where bash
# would report a locale that is not installed, or a wrapper that has crashed. On the way to Slurm
# or PBS, HTCondor's blahp puts a backslash before an ampersand.
_HEAD = "/usr/bin/env -u LC_ALL /bin/sh -c 'exec </dev/null >/dev/null 2>/dev/null; "
_TAIL = "; exit 0'"
_OURS = re.compile(r"(?:(?:/usr/bin/)?env .*)?/bin/sh -c '.* kickstart (?:begin|done) .*; exit 0'")
_LIMIT_S = HOOK_LIMIT_S
_LONGEST_SILENCE_S = 300
_LONGEST_HOOK = 16_000
# A hook passes through Pegasus, HTCondor, kickstart and a shell. None of them reads these.
_PLAIN = re.compile(r"(?:[\w./+=,:@%~-]|\$\{[\w.]+\})+")
_ZIPAPP = re.compile(r"wfxform-wrap-[0-9a-f]{8}\.(?:pyz|sh)")


class Hooks(Struct, frozen=True):
    variables: Mapping[TaskId, Mapping[str, str]]
    """For producers, starts and finishes."""
    zipapps: Mapping[TaskId, tuple[str, str]]
    """The name and source of the wrapper, for producers that must have it staged."""
    replaced: frozenset[TaskId]
    """The release jobs whose work the hooks do."""
    notes: tuple[str, ...] = ()


def is_ours(variable: str, value: str) -> bool:
    if variable in (_BEGIN, _DONE):
        return bool(_OURS.fullmatch(value))
    return variable in (
        TIE_VARIABLE,
        LEASE_VARIABLE,
        UNAIDED_VARIABLE,
        SCRATCH_VARIABLE,
        LINKS_VARIABLE,
        OUTCOME_VARIABLE,
    )


def is_zipapp_input(name: str) -> bool:
    return name.startswith("wfxform-wrap-") and bool(_ZIPAPP.fullmatch(name))


def are_free(profiles: Mapping[tuple[str, str], str]) -> bool:
    """Whether kickstart launches a job with these profiles, and hooks would displace nothing."""
    launcher = profiles.get(("pegasus", "gridstart"), "kickstart").lower()
    is_searched = any(profiles.get(key, "").strip() for key in _MESSAGES)
    is_taken = any(("env", name) in profiles for name in _TAKEN)
    return launcher == "kickstart" and not is_searched and not is_taken


def plan_hooks(
    workflow: Workflow,
    added: Iterable[Task],
    reach: Callable[[TaskId], Reach],
    staging: Callable[[TaskId], Mapping[str, str]],
    latency_s: float,
) -> Hooks:
    """`added` are the starts and releases that are new in `workflow`.

    `staging` gives the variables of a job under nonsharedfs. There a start fetches its inputs
    itself, so that it never needs a release job.
    """
    starts = {task.reducer: task for task in added if task.role == "start" and task.executable}
    releases = [task for task in added if task.role == "release" and task.reducer in starts]
    written: defaultdict[TaskId, dict[TaskId | None, list[str]]] = defaultdict(dict)
    producers: defaultdict[TaskId | None, set[TaskId]] = defaultdict(set)
    releases_of: defaultdict[TaskId | None, list[Task]] = defaultdict(list)
    for release in releases:
        releases_of[release.reducer].append(release)
        for producer in workflow.parents[release.id]:
            written[producer].setdefault(release.reducer, [])
            producers[release.reducer].add(producer)
        for use in release.inputs:
            if (writer := workflow.producers.get(use.name)) in producers[release.reducer]:
                written[writer][release.reducer].append(use.name)
    for reducer in starts:
        for earlier in _followed(reducer, starts, producers):
            written[earlier].setdefault(reducer, [])
    if not written:
        return Hooks({}, {}, frozenset())
    spools = {release.reducer: _spool(release) for release in releases}
    wrapper, zipapp = _wrapper(releases[0])
    staged = {reducer: staging(reducer or "") for reducer in producers}

    def words(producer: TaskId, named: Callable[[TaskId | None], bool]) -> list[str]:
        return [
            ",".join([spools[reducer], *(map(quote, files) if named(reducer) else ())])
            for reducer, files in written[producer].items()
        ]

    def reach_of(producer: TaskId) -> Reach:
        places = [wrapper, *(spools[reducer] for reducer in written[producer])]
        if not all(map(_PLAIN.fullmatch, places)) or sum(map(len, places)) > _LONGEST_HOOK:
            return "nothing"
        if any(staging(producer) != staged[reducer] for reducer in written[producer]):
            return "nothing"
        has_variable = any("${" in name for names in written[producer].values() for name in names)
        is_unfit = has_variable or sum(map(len, words(producer, bool))) > _LONGEST_HOOK
        return "beat" if (found := reach(producer)) == "release" and is_unfit else found

    reaches = {producer: reach_of(producer) for producer in written}
    unaided = {r for r, some in producers.items() if all(reaches[p] == "release" for p in some)}
    unaided |= {reducer for reducer in producers if staged[reducer]}
    variables: dict[TaskId, dict[str, str]] = {}
    for producer in (producer for producer in written if reaches[producer] != "nothing"):
        every = words(producer, (unaided if reaches[producer] == "release" else ()).__contains__)
        variables[producer] = {_BEGIN: _hook(wrapper, "begin", every), **staging(producer)}
        if with_files := [word for word in every if "," in word]:
            variables[producer][_DONE] = _hook(wrapper, "done", with_files)
    zipapps = dict.fromkeys(variables, zipapp) if zipapp else {}
    cut_short, longest_s = set(), max(_LONGEST_SILENCE_S, _lease_s(latency_s, []))
    for reducer, some in producers.items():
        silent = [workflow.tasks[p].runtime_s for p in some if reaches[p] == "nothing"]
        lease_s = _lease_s(latency_s, silent)
        words_of_start = takewhile("--".__ne__, starts[reducer].arguments)
        if lease_s > longest_s and not any(w.startswith("--timeout=") for w in words_of_start):
            cut_short.add(workflow.tasks[reducer or ""].name)
            lease_s = longest_s
        if staged[reducer]:  # A producer shows no life while its inputs are staged in.
            lease_s = max(lease_s, longest_s)
            for task in (reducer or "", *(r.id for r in releases_of[reducer])):
                variables.setdefault(task, {}).update(staged[reducer])
        if reducer and reach(reducer) != "nothing":
            variables.setdefault(reducer, {})[OUTCOME_VARIABLE] = "1"
        lease = {**staged[reducer]} | (
            {LEASE_VARIABLE: str(ceil(lease_s))} if lease_s < inf else {}
        )
        variables[starts[reducer].id] = lease | (
            {UNAIDED_VARIABLE: "1"} if reducer in unaided else {}
        )
    notes = tuple(
        f"Under Pegasus a producer of {name} cannot show that it is running, so the early run "
        "gives up after some minutes in which nothing is written. --timeout allows more."
        for name in sorted(cut_short)
    )
    replaced = frozenset(release.id for release in releases if release.reducer in unaided)
    return Hooks(variables, zipapps, replaced, notes)


def _followed(
    reducer: TaskId | None,
    starts: Mapping[TaskId | None, Task],
    producers: Mapping[TaskId | None, set[TaskId]],
) -> set[TaskId]:
    """The producers of the early runs that its own streams from. Their life is its life too."""
    found, chain = set[TaskId](), [reducer]
    for one in chain:
        if any(word.startswith("--source=") for word in starts[one].arguments):
            for split in producers.get(one, set()).intersection(starts).difference(chain):
                found |= producers.get(split, set())
                chain.append(split)
    return found


def _lease_s(latency_s: float, silent_runtimes_s: list[float | None]) -> float:
    """Long enough for a retry to get a slot, and for a producer that gives no signs to end."""
    runtimes_s = (inf if runtime_s is None else runtime_s for runtime_s in silent_runtimes_s)
    return max(6 * BEAT_S, 3 * latency_s) + 3 * max(runtimes_s, default=0)


def _spool(release: Task) -> str:
    [path] = (word[8:] for word in release.arguments if word.startswith("--spool="))
    return path if "--encoded" in release.arguments else quote(path, safe="/${}")


def _wrapper(release: Task) -> tuple[str, tuple[str, str] | None]:
    """How a hook names it, and what must be staged for that."""
    assert release.executable, "a release runs the wrapper"
    path = release.executable.path
    if not is_staged(path):
        return path, None
    name = (
        f"wfxform-wrap-{sha256(path.encode(errors='replace')).hexdigest()[:8]}{splitext(path)[1]}"
    )
    return name, (name, path)


def _hook(wrapper: str, verb: str, words: list[str]) -> str:
    # The job's PATH is the tool's. Kickstart -t waits only for its own process group.
    limited = f"/usr/bin/timeout --foreground -s KILL {_LIMIT_S}"
    program = f"{limited} {wrapper}"
    head = _HEAD
    if is_zipapp_input(wrapper) and wrapper.endswith(".sh"):
        # An image need have no /usr/bin, but Pegasus's own script there calls env by its name.
        head, program = _HEAD.removeprefix("/usr/bin/"), f"/bin/sh ./{wrapper}"
    elif is_zipapp_input(wrapper):  # Pegasus does not make an input executable.
        program = f"/bin/chmod +x {wrapper}; {limited} ./{wrapper}"
    return f"{head}{program} kickstart {verb} {' '.join(words)}{_TAIL}"
