"""Pick the tasks that are worth a look, and judge whether each may be split."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches

from msgspec import Struct

from wfxform.model.errors import BadInput
from wfxform.model.matching import profile_for, tool_of
from wfxform.model.plan import Kept
from wfxform.model.profile import Profile
from wfxform.model.workflow import Task, Workflow


class Eligible(Struct, frozen=True):
    task: Task
    profile: Profile | None
    from_catalogue: bool
    forced: bool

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
        self._own, self._shipped = _by_name(profiles), _by_name(catalogue)

    def find(self, task: Task) -> tuple[Profile | None, bool]:
        """The task's profile, and whether it is the catalogue's."""
        tool = tool_of(task)
        if own := profile_for(task, [*self._own.get(tool, ()), *self._own.get(task.name, ())]):
            return own, False
        shipped = profile_for(task, self._shipped.get(tool, ()), exact=True)
        return shipped, shipped is not None


def judge_candidates(
    workflow: Workflow,
    profiles: Sequence[Profile] = (),
    catalogue: Sequence[Profile] = (),
    forced: Collection[str] = (),
    *,
    assume: bool = False,
) -> Iterator[Eligible | Kept]:
    """Reducers, tasks whose profile is eligible, and those that `forced` names by type or id.

    With `assume`, a reducer without a profile counts as eligible.
    """
    _check_names(workflow, forced)
    forced, index = set(forced), ProfileIndex(profiles, catalogue)
    writers = workflow.producers
    for task_id in workflow.order:
        task = workflow.tasks[task_id]
        producers = {writers[use.name] for use in task.inputs if use.name in writers} - {task_id}
        is_forced = task.name in forced or task_id in forced
        if task.is_added or not (producers or is_forced):
            continue
        profile, from_catalogue = index.find(task)
        if task.role == "finish":
            yield Kept(task_id, "it is split already")
        elif is_forced or len(producers) > 1 or (profile and profile.eligible):
            candidate = Eligible(task, profile, from_catalogue, is_forced)
            yield judge(candidate, bool(producers), assume)


def judge(candidate: Eligible, has_late_input: bool, assume: bool) -> Eligible | Kept:
    task, profile = candidate.task, candidate.profile
    if task.unsplittable:
        return Kept(task.id, task.unsplittable)
    if not has_late_input:
        return Kept(task.id, "no other job writes any of its inputs, so nothing holds it back")
    if candidate.forced or (profile.eligible if profile else assume):
        return candidate
    if profile:
        return Kept(task.id, profile.reason + candidate.basis)
    return Kept(task.id, "it has no profile; take one with `wfxform profile`, or use --split")


def _by_name(profiles: Iterable[Profile]) -> dict[str, list[Profile]]:
    index: dict[str, list[Profile]] = {}
    for profile in profiles:
        for key in {profile.tool, profile.name}:
            index.setdefault(key, []).append(profile)
    return index


def _check_names(workflow: Workflow, forced: Iterable[str]) -> None:
    types = dict.fromkeys(task.name for task in workflow.tasks.values() if not task.is_added)
    for name in forced:
        if name in types or name in workflow.tasks:
            continue
        known = {other.lower(): other for other in (*list(workflow.tasks)[:1000], *types)}
        near = [known[match] for match in get_close_matches(name.lower(), known)]
        hint = (
            f"Did you mean {' or '.join(near)}?"
            if near
            else f"The types include {', '.join(list(types)[:12])}."
        )
        raise BadInput(f"--split {name!r}: no job has that type or id. {hint}", workflow.source)
