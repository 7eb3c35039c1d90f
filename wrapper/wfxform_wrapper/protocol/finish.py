"""The original task: adopt the early run's result if nothing speaks against it, or run plainly.

Whatever goes wrong in the spool, the answer is the plain run. Finish writes nothing of its
own to the task's streams; its reasons go into the tombstone.
"""

from __future__ import annotations

import fcntl
import os
import select
import signal
import stat
import time
from collections.abc import Callable
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import records
from wfxform_wrapper.protocol.commit import commit, roll_back
from wfxform_wrapper.protocol.job import GPU_PART, Job, execute
from wfxform_wrapper.protocol.observations import Places, first_difference
from wfxform_wrapper.protocol.spool import Outcome, Spool
from wfxform_wrapper.protocol.usage import EarlyUsage
from wfxform_wrapper.sandbox import temporaries
from wfxform_wrapper.sandbox.directory import Sandbox


def finish(
    spool: Spool,
    job: Job,
    patience_s: float,
    max_wait_s: float,
    report: Callable[[Outcome], None] = lambda outcome: None,
) -> int:
    """`report` is called once, before any plain run."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        spool.secure()
    except OSError as error:
        report(Outcome(False, None, str(error), 0.0))
        return _run_plainly(job)
    began = time.monotonic()
    sandbox = None
    try:
        turn = _take_turn(spool, patience_s)
        number, lease = spool.latest("lease")
        if spool.is_closed():
            raise Discard("the task had already run, or had been cancelled")
        if not lease:
            raise Discard("no early run had begun")
        sandbox = spool.sandbox(number)
        roll_back(sandbox)
        places = _validate(sandbox, lease, job, patience_s, max_wait_s)
        if spool.has(f"finish.{turn + 1}"):
            raise Discard("another attempt at the task ran at the same time")
        commit(sandbox, places)
    except Exception as error:  # noqa: BLE001 - no fault of ours may fail the task
        gate = sandbox.gate().get("name") if sandbox else None
        outcome = Outcome(False, gate, str(error), time.monotonic() - began)
        with suppress(OSError):
            try:
                if sandbox:
                    roll_back(sandbox)
            finally:
                spool.close(outcome)
        report(outcome)
        return _run_plainly(job)
    waited_s = time.monotonic() - began
    try:
        _replay(sandbox.stdout, 1)
        _replay(sandbox.stderr, 2)
    except OSError as error:
        # Part of a stream may be out, so a plain run would repeat it. A retry starts clean.
        roll_back(sandbox)
        problem = f"cannot write the task's output: {error}"
        with suppress(OSError):
            os.write(2, f"wfxform-wrap: {problem}\n".encode())
        report(Outcome(False, None, problem, waited_s))
        return 1
    gate_facts = sandbox.gate()
    usage = EarlyUsage.of_text(sandbox.result().get("usage", ""))
    outcome = Outcome(True, gate_facts.get("name"), gate_facts.get("why", ""), waited_s, usage)
    with suppress(OSError):
        spool.close(outcome)
    report(outcome)
    return 0


def _take_turn(spool: Spool, patience_s: float) -> int:
    """Wait for an earlier finish, but not for ever: it may be frozen, or its node lost."""
    deadline = time.monotonic() + patience_s
    while True:
        number, holder = spool.latest("finish")
        is_local = holder.get("node") == processes.node()
        is_busy = processes.is_alive(holder["process"]) if is_local else bool(holder)
        if not is_local and spool.is_closed():
            is_busy = False
        if is_busy and time.monotonic() < deadline:
            time.sleep(0.01)
            continue
        if spool.claim("finish", number + 1):
            spool.ring()
            return number + 1
        deadline = time.monotonic() + patience_s


def _validate(
    sandbox: Sandbox,
    lease: dict[str, str],
    job: Job,
    patience_s: float,
    max_wait_s: float,
) -> Places:
    if GPU_PART not in lease:
        raise Discard("the early run was made by an older wrapper; upgrade it on every node")
    differing = [part for part, digest in job.identity().items() if lease.get(part) != digest]
    if part := next((part for part in differing if part != GPU_PART), None):
        raise Discard(f"the early run had another {part}")
    _check_stdin(job)
    same_node = lease["node"] == processes.node()
    result = _await_result(sandbox, lease["process"] if same_node else None, patience_s, max_wait_s)
    if "discarded" in result:
        raise Discard(result["discarded"])
    _check_streams(sandbox, result["need_files"].split())
    if differing and result["minds_gpus"]:
        raise Discard(f"the early run had another {GPU_PART}, and the tool may depend on it")
    if int(result["archived_ns"]) and (usage := EarlyUsage.of_text(result["usage"])):
        _await_date(sandbox, int(result["archived_ns"]), usage.busy_s)
    places = Places(job.workdir, result["tmpdir"], temporaries.of_the_job(job.environment))
    if difference := first_difference(sandbox.observations, places, same_node):
        raise Discard(difference)
    return places


def _await_result(
    sandbox: Sandbox, local_process: str | None, patience_s: float, max_wait_s: float
) -> dict[str, str]:
    """Times are taken on this node's clock alone."""
    began = moved = time.monotonic()
    last_beat: dict[str, str] = {}
    while True:
        is_dead = local_process is not None and not processes.is_alive(local_process)
        if result := sandbox.result():
            return result
        if is_dead:
            raise Discard("the early run was killed")
        now = time.monotonic()
        # Over NFS, a beat that is replaced while it is read comes back empty.
        if (beat := records.read(sandbox.beat)) and beat != last_beat:
            last_beat, moved = beat, now
        if not last_beat and not local_process:
            # NFS 3 hides this finish's claim from a start that looked within the same tick.
            os.utime(os.path.dirname(sandbox.path))
        if now - moved > patience_s:
            raise Discard(f"the early run made no progress for {patience_s:g} s")
        if now - began > max_wait_s:
            raise Discard(f"the early run was not done after another {max_wait_s:g} s")
        time.sleep(min(0.002 + (now - began) / 100, 0.1))


def _await_date(sandbox: Sandbox, date_ns: int, plain_run_s: float) -> None:
    """The tool's clock was ahead, and no later task may unpack files from the future."""
    if (ahead_s := (date_ns - sandbox.now_ns()) / 1e9) > plain_run_s:
        raise Discard("the tool packed new files into an archive, with dates that are yet to come")
    time.sleep(max(ahead_s, 0))


def _check_stdin(job: Job) -> None:
    """The early run had nothing on its standard input, unless --stdin named a file."""
    if job.stdin:
        return
    try:
        status = os.fstat(0)
    except OSError:
        return
    if stat.S_ISREG(status.st_mode):
        has_data = status.st_size > os.lseek(0, 0, os.SEEK_CUR)
    elif stat.S_ISCHR(status.st_mode) and not os.isatty(0):
        has_data = status.st_rdev != os.stat(os.devnull).st_rdev
    else:
        poll = select.poll()
        poll.register(0, select.POLLIN)
        events = dict(poll.poll(0)).get(0, 0)
        # Into a pipe that still has a writer, the data may yet come.
        has_data = bool(events & select.POLLIN) or not (events or os.isatty(0))
    if has_data:
        raise Discard("the task may get data on its standard input; pass --stdin, or < /dev/null")


def _check_streams(sandbox: Sandbox, need_files: list[str]) -> None:
    """The early run wrote to two plain files. Where the difference shows, it is no stand-in."""
    has_stdout, has_stderr = os.path.getsize(sandbox.stdout), os.path.getsize(sandbox.stderr)
    if (has_stdout and os.isatty(1)) or (has_stderr and os.isatty(2)):
        raise Discard("tools print differently to a terminal; redirect the output to a file")
    out = os.fstat(1)
    is_merged = os.path.samestat(out, os.fstat(2)) and not stat.S_ISCHR(out.st_mode)
    if has_stdout and has_stderr and is_merged:
        raise Discard("stdout and stderr go to one file, in unknown order; give each its own")
    for fd, name in enumerate(("stdout", "stderr"), 1):
        if name in need_files and not _is_like_a_new_file(fd):
            raise Discard(f"the tool may depend on its {name} being a new file, and here it is not")


def _is_like_a_new_file(fd: int) -> bool:
    status = os.fstat(fd)
    if stat.S_ISCHR(status.st_mode):
        return status.st_rdev == os.stat(os.devnull).st_rdev
    appends = fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_APPEND
    return stat.S_ISREG(status.st_mode) and not status.st_size and not appends


def _replay(captured: str, fd: int) -> None:
    with open(captured, "rb", buffering=0) as source:
        # Only between files, but there it can share the blocks. Conda's Python lacks the call.
        with suppress(OSError, AttributeError):
            while os.copy_file_range(source.fileno(), fd, 1 << 30):
                pass
        while block := memoryview(source.read(1 << 20)):
            while block:
                select.select([], [fd], [])
                with suppress(BlockingIOError):
                    block = block[os.write(fd, block) :]


def _run_plainly(job: Job) -> int:
    # An early run on this node may have left its NFS client sure that an input is absent.
    for directory in {os.path.dirname(name) for name in job.inputs}:
        records.refresh(os.path.join(job.workdir, directory))
    if job.stdin:
        try:
            os.dup2(os.open(job.stdin, os.O_RDONLY), 0)
        except OSError as error:
            os.write(2, os.fsencode(f"wfxform-wrap: {job.stdin}: {error.strerror}\n"))
            return 1
    return execute(job.command, job.environment)
