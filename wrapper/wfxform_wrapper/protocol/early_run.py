"""The gate process: run the tool behind the best gate, and publish what came of it."""

from __future__ import annotations

import os
import signal
from collections.abc import Sequence

from wfxform_wrapper import linux, processes
from wfxform_wrapper.errors import Discard, Unavailable
from wfxform_wrapper.options import GATES, Options
from wfxform_wrapper.protocol.arrivals import Arrivals
from wfxform_wrapper.protocol.commit import write_manifest
from wfxform_wrapper.protocol.job import Job, canonical
from wfxform_wrapper.protocol.observations import of_other_file
from wfxform_wrapper.protocol.spool import Spool
from wfxform_wrapper.sandbox.directory import Sandbox
from wfxform_wrapper.sandbox.inherited_descriptors import decoys
from wfxform_wrapper.sandbox.tool import Ending, refuse_containers
from wfxform_wrapper.sandbox.view import View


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
            ending = _run(spool, sandbox, job, options)
        finally:
            signal.pthread_sigmask(signal.SIG_BLOCK, stop_signals)
        sandbox.publish(need_files=" ".join(map(os.path.basename, ending.need_files)))
    except (Exception, _Stopped) as error:  # noqa: BLE001 - whatever it was, finish runs plainly
        processes.kill_descendants()
        is_expected = isinstance(error, (Discard, _Stopped, OSError))
        sandbox.discard(str(error) if is_expected else f"a fault in the wrapper: {error!r}")


def _run(spool: Spool, sandbox: Sandbox, job: Job, options: Options) -> Ending:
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
        from wfxform_wrapper.engines.kickstart import Lookout

        on_blocked = Lookout(spool, job.workdir, os.environ).look
    arrivals = Arrivals(
        spool, job.workdir, job.inputs, ready, options.timeout_s, options.slot_fd, on_blocked
    )
    view = View(job, sandbox, arrivals, canonical(job.workdir, options.neighbours))
    view.kinds.update(dict.fromkeys(job.compared_by_text, "f"))
    if job.stdin:
        arrivals.wait_for_all([job.stdin])
        view.kind(job.stdin)
    for candidate in job.candidates():
        for name in {view.name_of(candidate), view.name_of(os.path.realpath(candidate))}:
            if name.startswith("/") and not view.is_input(name):
                view.observations.note("program", name, of_other_file(name, job.workdir))
    with decoys(sandbox.decoy, job.command):
        ending = _through_a_gate(view, options.gate)
    if ending.status:
        raise Discard(f"the tool ended with status {ending.status}")
    sandbox.check_room()
    job.check_result(sandbox.work, (sandbox.stdout, sandbox.stderr))
    view.close()
    write_manifest(sandbox, view.own)
    return ending


def _through_a_gate(view: View, wanted: str) -> Ending:
    """The wanted gate, or else the fastest that works here."""
    why: list[str] = []
    for name in sorted(GATES[1:], key=lambda name: name != wanted):
        if name in view.job.refused_gates:
            continue
        view.sandbox.note_gate(
            name=name,
            why="; ".join(why) or ("as asked" if name == wanted else "the fastest gate"),
            last_resort="yes" if name == "wait" != wanted else "",
        )
        if why:
            os.write(2, os.fsencode(f"wfxform-wrap: {why[-1]}; trying the {name} gate\n"))
        try:
            # importlib would cost some milliseconds more.
            gate = __import__(f"wfxform_wrapper.gates.{name}", fromlist=["run"])
            ending: Ending = gate.run(view)
        except Unavailable as reason:
            why.append(f"no {name} gate: {reason}")
        else:
            return ending
    raise Discard("; ".join(why))
