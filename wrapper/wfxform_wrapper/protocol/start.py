"""Hold the lease, and watch over the process that runs the tool behind its gate.

    start ── gate process (own session) ── tool

Each of the two cleans up after the other, so a KILL to either, or to start's whole
process group, leaves no tool behind.
"""

from __future__ import annotations

import os
import select
import signal
import time
from contextlib import suppress

from wfxform_wrapper import linux, processes
from wfxform_wrapper.engines.pegasus_isolation import why_isolated
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.options import Options
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.job import Job
from wfxform_wrapper.protocol.observations import Places, first_difference
from wfxform_wrapper.protocol.spool import Spool
from wfxform_wrapper.sandbox.directory import Sandbox
from wfxform_wrapper.sandbox.streams.headroom import Headroom

# One that is ignored, as under nohup, stays ignored for the tool too.
_INTERRUPTS = (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
STOP_SIGNALS = (signal.SIGTERM, *(n for n in _INTERRUPTS if signal.getsignal(n) != signal.SIG_IGN))
_LOOK_EVERY_S = 0.5
# A tool that is held at an input is idle too, and the gate names that input if it comes first.
_GATE_FIRST_S = 2.0


def start(spool: Spool, job: Job, options: Options) -> str:
    """Why the early run came to nothing, or nothing if its result is ready for finish."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    if isolated := why_isolated():
        return isolated
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it is ignored, no status can be read.
    spool.secure()
    if spool.is_closed() or spool.finish_has_come():
        return "the task has finished, or is about to"
    identity = job.identity()
    previous, lease = spool.latest("lease")
    if _serves(spool.sandbox(previous), lease, identity, job):
        return "an early run of this command exists already"
    number = previous + 1
    if not spool.claim("lease", number, identity.items()):
        return "another early run of the task came first"
    sandbox = spool.sandbox(number)
    try:
        if previous >= 0:
            spool.revoke(previous)
        sandbox.create()
        if spool.is_closed():
            return "the task has finished"
        return _supervise(spool, number, job, options)
    finally:
        if spool.is_closed():
            spool.sweep()
        elif spool.has(f"lease.{number + 1}"):
            spool.revoke(number)


def _serves(sandbox: Sandbox, lease: dict[str, str], identity: dict[str, str], job: Job) -> bool:
    """Whether the last early run is of the same job, and running or still good."""
    if not identity.items() <= lease.items():
        return False
    same_node = lease["node"] == processes.node()
    result = sandbox.result()
    if not result:
        return same_node and processes.is_alive(lease["process"])
    return "discarded" not in result and not first_difference(
        sandbox.observations, Places(job.workdir), same_node, is_early=True
    )


def _supervise(spool: Spool, number: int, job: Job, options: Options) -> str:
    sandbox = spool.sandbox(number)
    linux.become_subreaper()
    ended, held_by_gate = os.pipe()
    supervisor = os.getpid()
    gate_pid = os.fork()
    if not gate_pid:
        try:
            from wfxform_wrapper.protocol.early_run import early_run

            os.setsid()
            linux.signal_when_orphaned(signal.SIGTERM, supervisor)
            early_run(spool, sandbox, job, options, STOP_SIGNALS)
        finally:
            os._exit(0)
    os.close(held_by_gate)
    if options.slot_fd is not None:
        os.close(options.slot_fd)
    reason = _watch(spool, number, gate_pid, ended, options)
    if reason:
        processes.end(processes.identify(gate_pid), grace_s=1.0)
    processes.kill_descendants()
    result = sandbox.result()
    # The gate cannot say why it was told to end.
    if result and not (reason and "discarded" in result):
        return reason or result.get("discarded", "")
    reason = reason or "the early run's process was killed"
    sandbox.discard(reason)
    return reason


def _watch(spool: Spool, number: int, gate_pid: int, ended: int, options: Options) -> str:
    """Returns when the gate process has ended, or with the reason to end it."""
    sandbox, idle_limit_s = spool.sandbox(number), options.timeout_s + _GATE_FIRST_S
    headroom = Headroom(sandbox.path)
    woken, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(waker)
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    sampled_at, sample = time.monotonic(), ""
    while True:
        ready = select.select([ended, woken], [], [], _LOOK_EVERY_S)[0]
        if ended in ready:
            os.waitpid(gate_pid, 0)
            return ""
        if spool.is_closed():
            return "the task went ahead without it, or was cancelled"
        if spool.has(f"lease.{number + 1}"):
            return "a newer early run of the task replaced it"
        if woken in ready:
            return "it was told to end"
        # Under Pegasus the finish comes after the start, so it cannot revoke a stuck one.
        if time.monotonic() - sampled_at > idle_limit_s:
            before, sample, sampled_at = sample, processes.activity(gate_pid), time.monotonic()
            if sample and sample == before:
                return f"the tool did nothing for {idle_limit_s:g} s"
        try:
            sandbox.check_room()
            if options.growing and not spool.finish_has_come():
                headroom.check()
        except Discard as full:
            sandbox.discard(str(full))
            return str(full)
        except OSError:
            return "its spool was removed"
        if spool.finish_has_come():
            with suppress(OSError):
                activity = fingerprint.digest([processes.activity(gate_pid)])
                records.write(sandbox.beat, [("activity", activity)])
