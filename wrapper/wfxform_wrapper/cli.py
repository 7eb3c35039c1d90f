"""The `wfxform-wrap` command. Each verb imports only what it needs."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from wfxform_wrapper.options import USAGE, Options, UsageError, parse

__all__ = ["command_prefix", "main", "parse"]


def command_prefix() -> list[str]:
    """The quickest way to launch the wrapper with this interpreter: no site packages."""
    return [sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "__main__.py")]


def main() -> None:
    argv = sys.argv[1:]
    if {"-h", "--help"} & set(argv[:2]):
        print(USAGE, end="")
        return
    try:
        if argv[:1] == ["nextflow"]:
            from wfxform_wrapper.engines.nextflow.commands import dispatch

            os._exit(dispatch(argv[1:]))
        if argv[:1] == ["kickstart"]:
            from wfxform_wrapper.engines import kickstart

            os._exit(kickstart.dispatch(argv[1:]))
        status = _dispatch(parse(argv))
    except UsageError as error:
        print(f"wfxform-wrap: {error}. See wfxform-wrap --help.", file=sys.stderr)
        status = 2
    os._exit(status)  # Tearing the interpreter down would only delay the next task.


def _dispatch(options: Options) -> int:
    from wfxform_wrapper.protocol.job import Job
    from wfxform_wrapper.protocol.spool import Outcome, Spool

    staging, job_type = "", Job
    if "PEGASUS_WF_UUID" in os.environ:
        from wfxform_wrapper.engines.pegasus_isolation import staging_directory

        if staging := staging_directory():
            from wfxform_wrapper.engines.pegasus_lite import StagedJob

            job_type = StagedJob
            options.neighbours.clear()  # No other task's file comes into this directory.
    spool = Spool(os.path.join(staging, options.spool))
    inputs = options.inputs + options.ready if options.ready else options.inputs
    if options.verb == "finish":
        from wfxform_wrapper.protocol.finish import finish

        job = job_type(options.command, inputs, options.outputs, options.stdin, options.variables)

        def report(outcome: Outcome) -> None:
            if options.as_json:
                _print_json(2, outcome._asdict())
            if "PEGASUS_WF_UUID" in os.environ:
                with suppress(Exception):  # It only informs, and the task is yet to run or end.
                    from wfxform_wrapper.engines.kickstart_metadata import leave_outcome

                    leave_outcome(outcome)

        return finish(spool, job, options.patience_s, options.max_wait_s, report)
    problem = ""
    try:
        if "PEGASUS_WF_UUID" in os.environ:
            from wfxform_wrapper.engines.pegasus_isolation import leave_tie

            leave_tie()
        if options.verb == "start":
            from wfxform_wrapper.protocol.start import start

            job = job_type(
                options.command, inputs, options.outputs, options.stdin, options.variables
            )
            inputs.clear()  # The job has its own list, and the gate runs for long.
            problem = start(spool, job, options)
        elif options.verb == "release":
            if not staging:  # Or these are copies that the start will never see.
                spool.release(".", inputs)
        else:
            spool.cancel()
    except OSError as error:
        problem = str(error)
    except Exception as error:  # noqa: BLE001 - no fault of ours may fail the workflow
        problem = f"a fault in the wrapper: {error!r}"
    # An added job never decides the workflow's status.
    if problem:
        _write(2, f"wfxform-wrap: {options.verb} steps aside: {problem}")
    if options.as_json:
        _print_json(1, {"done": not problem, "reason": problem})
    return 0


def _print_json(fd: int, fields: dict[str, object]) -> None:
    import json

    _write(fd, json.dumps(fields))


def _write(fd: int, line: str) -> None:
    with suppress(OSError):
        os.write(fd, os.fsencode(line) + b"\n")
