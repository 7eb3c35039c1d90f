"""`wfxform status`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wfxform.cli.options import PATH
from wfxform.cli.output import json_option, print_json

if TYPE_CHECKING:
    from wfxform.engines.runs.result import RunStatus


@click.command()
@click.argument("directory", type=PATH)
@click.option("--wait", is_flag=True, help="Follow a run in a batch engine to its end.")
@json_option
def status(directory: Path, wait: bool, as_json: bool) -> None:
    """Say how the run in DIRECTORY stands.

    The status is 0 if it is going on or has succeeded, and otherwise 1.
    """
    from wfxform.api.status import status

    found = status(directory, wait=wait, progress=True)
    print_status(found, as_json)
    sys.exit(0 if found.state in ("running", "succeeded") else 1)


def print_status(found: "RunStatus", as_json: bool) -> None:
    from msgspec.structs import asdict

    from wfxform.engines.runs.summary import describe_status

    if as_json:
        print_json(asdict(found))
    else:
        click.echo(describe_status(found))
