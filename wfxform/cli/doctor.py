"""`wfxform doctor`."""

import shlex
import signal
import sys
from pathlib import Path

import click

from wfxform.cli.options import PATH
from wfxform.cli.output import json_option, print_json


@click.command()
@click.option(
    "--dir",
    "directory",
    type=PATH,
    default=".",
    help="Try things on this directory's filesystem.  [default: the current one]",
)
@click.option(
    "--other-node",
    metavar="COMMAND",
    type=shlex.split,
    help="Also try an early run with a second node, which this command reaches: 'ssh node2'.",
)
@json_option
def doctor(directory: Path, other_node: list[str] | None, as_json: bool) -> None:
    """Say what works on this node, and how to fix the rest.

    The status is 1 if no task could start early here, or between the two nodes.
    """
    from wfxform.api.doctor import doctor
    from wfxform.checks.wording import describe_diagnosis

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that TERM cleans up, too.
    diagnosis = doctor(directory, other_node or ())
    if as_json:
        print_json({"ok": diagnosis.ok, "gate": diagnosis.gate, "findings": diagnosis.findings})
    else:
        click.echo(describe_diagnosis(diagnosis))
    sys.exit(0 if diagnosis.ok else 1)
