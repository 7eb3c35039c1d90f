"""The gate process: run the tool behind the best gate, and publish what came of it."""

from __future__ import annotations

import os
import resource
import signal
import time
from collections.abc import Sequence

from wfxform_wrapper import linux, processes
from wfxform_wrapper.errors import Discard, Outdated, Unavailable
from wfxform_wrapper.options import Options
from wfxform_wrapper.protocol import records
from wfxform_wrapper.protocol.arrivals import Arrivals
from wfxform_wrapper.protocol.commit import files_below, write_manifest
from wfxform_wrapper.protocol.job import Job, canonical
from wfxform_wrapper.protocol.observations import of_other_file
from wfxform_wrapper.protocol.spool import Spool
from wfxform_wrapper.protocol.usage import EarlyUsage
from wfxform_wrapper.sandbox import temporaries
from wfxform_wrapper.sandbox.directory import Sandbox
from wfxform_wrapper.sandbox.inherited_descriptors import decoys
from wfxform_wrapper.sandbox.time.archives import has_archive
from wfxform_wrapper.sandbox.time.clock import Clock
from wfxform_wrapper.sandbox.tool import Ending, refuse_containers
from wfxform_wrapper.sandbox.view import ABSENT, View

# How far the tool's wall clock starts ahead, beyond the wait that is expected.
_LEAD_S = 30.0


class _Stopped(BaseException):
    pass


def early_run(
    spool: Spool, sandbox: Sandbox, job: Job, options: Options, stop_signals: Sequence[int]
) -> None:
    def stop(*_: object) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, stop_signals)
        raise _Stopped("it was told to end")

    try:
        try:
            for number in stop_signals:
                signal.signal(number, stop)
            linux.become_subreaper()
            sandbox.note_gate(process=processes.identify(os.getpid()))
            signal.pthread_sigmask(signal.SIG_UNBLOCK, stop_signals)
            ending, usage = _run(spool, sandbox, job, options)
        finally:
            signal.pthread_sigmask(signal.SIG_BLOCK, stop_signals)
        sandbox.publish(
            need_files=" ".join(map(os.path.basename, ending.need_files)),
            archived_ns=str(ending.archived_ns),
            tmpdir=temporaries.of_the_job(job.environment),
            minds_gpus="yes" * (ending.looked_for_gpus or job.names_a_gpu_variable()),
            usage=usage.as_text(),
        )
    except (Exception, _Stopped) as error:  # noqa: BLE001 - whatever it was, finish runs plainly
        processes.kill_descendants()
        is_expected = isinstance(error, (Discard, _Stopped, OSError))
        sandbox.discard(str(error) if is_expected else f"a fault in the wrapper: {error!r}")


def _run(spool: Spool, sandbox: Sandbox, job: Job, options: Options) -> tuple[Ending, EarlyUsage]:
    if options.gate == "wait":
        raise Discard("--gate wait asks for no early run")
    refuse_containers(job.command)
    for name in job.outputs:
        if name.startswith("/"):
            raise Discard(f'the output "{name}" lies outside the working directory')
    if job.workdir == "/":
        raise Discard("the root directory cannot be a working directory")
    if options.slot_fd is not None:
        os.set_inheritable(options.slot_fd, False)
    ready = canonical(job.workdir, options.ready)
    on_blocked = None
    if "PEGASUS_WF_UUID" in os.environ:
        from wfxform_wrapper.engines.kickstart import monitor_for

        on_blocked = monitor_for(spool, job.workdir).look
    arrivals = Arrivals(
        spool, job.workdir, job.inputs, ready, options.timeout_s, options.slot_fd, on_blocked
    )
    neighbours = list(canonical(job.workdir, options.neighbours))
    named = zip(canonical(job.workdir, options.growing), options.growing.values())
    growing = {name: sources for name, sources in named if name in arrivals.names}
    if job.stdin and job.stdin not in growing:
        arrivals.await_one(job.stdin)
    gate = "fuse" if options.gate == "fuse" and not growing else "ptrace"
    why = "as asked" if options.gate == gate else "the fastest gate"
    why = "the gate for growing inputs" if growing else why
    began = time.monotonic()
    lead_s = 0.0 if arrivals.are_all_released() else _LEAD_S + options.expected_wait_s
    with decoys(sandbox.decoy, job.command):
        while True:
            sandbox.note_gate(name=gate, why=why)
            try:
                view = View(job, sandbox, arrivals, neighbours, Clock(lead_s))
                if growing and not arrivals.are_all_released():
                    return _attempt(view, "streams", growing, options.as_pipes)
                return _attempt(view, gate)
            except Outdated:
                waited_s = time.monotonic() - began
                lead_s = 1.0 if arrivals.are_all_released() else _LEAD_S + 2 * waited_s
            except Unavailable as reason:
                refusal = f"no {gate} gate: {reason}"
                if gate == "ptrace":  # The fuse gate needs all that this one does.
                    sandbox.note_gate(name="")
                    raise Discard(refusal) from None
                os.write(2, os.fsencode(f"wfxform-wrap: {refusal}; trying the ptrace gate\n"))
                gate, why = "ptrace", refusal
            processes.kill_descendants()
            sandbox.clear()


def _attempt(view: View, gate: str, *settings: object) -> tuple[Ending, EarlyUsage]:
    """One run of the tool, from its start to a result that finish can check."""
    job, sandbox = view.job, view.sandbox
    view.kinds.update(dict.fromkeys(job.compared_by_text, "f"))
    for candidate in job.candidates():
        for name in {view.name_of(candidate), view.name_of(os.path.realpath(candidate))}:
            if name.startswith("/") and not view.is_input(name):
                view.observations.note("program", name, of_other_file(name, job.workdir))
    # importlib would cost some milliseconds more.
    run = __import__(f"wfxform_wrapper.gates.{gate}", fromlist=["run"]).run
    began, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    ending: Ending = run(view, *settings)
    usage = _usage_since(began, before, view.arrivals)
    if ending.status:
        raise Discard(f"the tool ended with status {ending.status}")
    sandbox.check_quota()
    results = list(view.results())
    existing = (name for name in results if view.kinds.get(name, ABSENT) != ABSENT)
    records.write(sandbox.replaceable, ((name, "") for name in existing))
    files = dict(files_below(sandbox, results))
    if ending.archived_ns and not has_archive([sandbox.stdout, *map(sandbox.place_of, files)]):
        ending.archived_ns = 0
    ranks = view.times.ranks(files)
    records.write(sandbox.times, ((name, f"{steps[0]} {steps[1]}") for name, steps in ranks))
    job.check_result(sandbox.work, (sandbox.stdout, sandbox.stderr))
    view.close()
    write_manifest(sandbox, results)
    return ending, usage


def _usage_since(began: float, before: resource.struct_rusage, arrivals: Arrivals) -> EarlyUsage:
    """An earlier attempt has been reaped, and is left out. A wait may have begun during it."""
    after, ended = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    epoch_s = time.time() - ended
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    blocked = tuple(
        (epoch_s + max(since, began), epoch_s + until)
        for since, until in arrivals.blocked
        if until > began
    )
    return EarlyUsage(epoch_s + began, epoch_s + ended, cpu_s, after.ru_maxrss * 1024, blocked)
