"""Look at a run, or end it, from another process than the one that began it."""

import time
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from wfxform.engines.batch.client import Client, Watcher
from wfxform.engines.batch.scheduler import QueueStatus
from wfxform.engines.batch.submission import current
from wfxform.engines.registry import DEFAULT_RUNNER
from wfxform.engines.runs.directory import InUse, RunDirectory
from wfxform.engines.runs.journal import Finished, read_header, read_journal
from wfxform.engines.runs.result import RunStatus, Standing
from wfxform.formats.trace import read_trace
from wfxform.model.errors import BadInput

_LOOK_PATIENCE_S = 5.0
_FOLLOWER_PATIENCE_S = 60.0
"""A client that follows the run has its lock, and sees the cancellation for itself."""


def status_of(directory: RunDirectory) -> RunStatus:
    """A run that has ended while no client followed it is collected, if we may write there."""
    _require_run(directory)
    if not (client := Client.open(directory)):
        return _last(directory)
    queue = client.poll(_LOOK_PATIENCE_S)
    return _settle(directory, client, queue) if directory.is_writable() else _seen(client, queue)


def wait_for(directory: RunDirectory, watch: Watcher | None) -> RunStatus:
    _require_run(directory)
    while directory.is_in_use():  # Whoever has it follows the run, and collects it.
        time.sleep(1)
    if not directory.is_writable():
        while (status := status_of(directory)).state in ("running", "cancelling"):
            time.sleep(_LOOK_PATIENCE_S)
        return status
    with directory.claim():
        if client := Client.open(directory, watch):
            client.submit()
            client.follow()
    return _last(directory)


def cancel_run(directory: RunDirectory) -> RunStatus:
    _require_run(directory)
    if client := Client.open(directory):
        queue = client.drain()
        return _settle(directory, client, queue, patience_s=_FOLLOWER_PATIENCE_S)
    status = _last(directory)
    if status.state == "running":
        raise BadInput(
            "is running on a machine's own cores. Send its `wfxform run` Ctrl-C or TERM.",
            directory.root,
        )
    return status


def _settle(
    directory: RunDirectory, client: Client, queue: QueueStatus, patience_s: float = 0.0
) -> RunStatus:
    is_over = client.is_over(queue)
    with ExitStack() as stack, suppress(InUse):
        if is_over or not client.is_submitted:
            stack.enter_context(directory.claim(patience_s))
            if is_over and not client.is_collected:
                client.collect(queue)
            elif not is_over and not client.is_submitted and not client.is_cancelled:
                return replace(client.status(queue), state="interrupted")
    return _last(directory) if client.is_collected else client.status(queue)


def _seen(client: Client, queue: QueueStatus) -> RunStatus:
    """Of a run that this user cannot collect."""
    status = client.status(queue)
    if client.is_over(queue):
        ending: Standing = "cancelled" if client.is_cancelled else "failed"
        return replace(status, state="succeeded" if client.has_succeeded else ending)
    return status if queue.is_live else replace(status, state="interrupted")


def _last(directory: RunDirectory) -> RunStatus:
    """Of a local run, or one that is collected."""
    done = sum(isinstance(entry, Finished) for entry in read_journal(directory.journal))
    total = read_header(directory.journal).tasks
    found = current(directory)
    engine = found[0].engine if found else DEFAULT_RUNNER
    if not found and directory.is_in_use():
        return RunStatus(state="running", engine=engine, total=total, done=done)
    if not directory.trace.exists():
        return RunStatus(state="interrupted", engine=engine, total=total, done=done)
    trace = read_trace(directory.trace)
    state: Standing = "failed" if trace.failed else "interrupted"
    if done == total:
        state = "succeeded"
    elif found and found[1].has("cancelled"):
        state = "cancelled"
    return RunStatus(
        state=state,
        engine=engine,
        total=total,
        done=done,
        failed=trace.failed,
        makespan_s=trace.makespan_s,
        adopted=tuple(trace.adopted),
    )


def _require_run(directory: RunDirectory) -> None:
    if not directory.journal.exists():
        raise BadInput("holds no run. Give the --dir of `wfxform run`.", directory.root)
