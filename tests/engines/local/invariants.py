"""What must hold after every step of the state machine. It takes linear time, so tests call it."""

from collections.abc import Iterator

from wfxform.engines.local.state import Phase, RunState

_BEGUN = (Phase.READY, Phase.RUNNING, Phase.BLOCKED, Phase.FAILED)


def violations(state: RunState) -> Iterator[str]:
    yield from _of_slots(state)
    yield from _of_order(state)
    yield from _of_early_runs(state)


def _of_slots(state: RunState) -> Iterator[str]:
    busy = {
        task.reducer or task.id
        for task in state.workflow.tasks.values()
        if state.phase[task.id] is Phase.RUNNING
    }
    if busy != state.holders:
        yield f"{sorted(busy)} are busy, but {sorted(state.holders)} have slots"
    if state.free < 0 or state.free != state.slots - sum(map(state.width, state.holders)):
        yield f"{state.free} slots are counted as free"
    live = {task for task, phase in state.phase.items() if phase in (Phase.RUNNING, Phase.BLOCKED)}
    if live != state.alive:
        yield f"{sorted(live)} have processes, but {sorted(state.alive)} are counted"
    cancelling = any(
        early.start in state.alive and not early.wanted for early in state.speculations.values()
    )
    unsettled = state.alive or any(
        phase in (Phase.WAITING, Phase.READY) for phase in state.phase.values()
    )
    if unsettled and not busy and not cancelling:
        yield "deadlock: work is left, and no event is due"


def _of_order(state: RunState) -> Iterator[str]:
    for task in state.workflow.tasks.values():
        phase = state.phase[task.id]
        parents = {state.phase[parent] for parent in state.workflow.parents[task.id]}
        if phase in _BEGUN and parents - {Phase.DONE}:
            yield f"{task.id} began before its parents were done"
        if phase is Phase.WAITING and not parents - {Phase.DONE}:
            yield f"{task.id} waits for nothing"
        if (phase is Phase.ABANDONED) != bool(parents & {Phase.FAILED, Phase.ABANDONED}):
            yield f"{task.id} is {phase.name}, and its parents are {parents}"
        if task.is_added and phase is Phase.FAILED:
            yield f"the added job {task.id} failed the run"


def _of_early_runs(state: RunState) -> Iterator[str]:
    live = [early for early in state.speculations.values() if early.start in state.alive]
    if len(live) != state.live_starts or len(live) > state.early_run_limit:
        yield f"{len(live)} early runs are alive"
    for early in live:
        finish = state.phase[early.finish]
        if early.wanted and finish in (Phase.DONE, Phase.FAILED, Phase.ABANDONED):
            yield f"{early.start} goes on, though its finish is {finish.name}"
        if finish is Phase.RUNNING and state.phase[early.start] is Phase.BLOCKED:
            yield f"{early.finish} waits for an early run that has no slot"
