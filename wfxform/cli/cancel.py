"""`wfxform cancel`."""

from pathlib import Path

import click

from wfxform.cli.options import PATH
from wfxform.cli.output import json_option
from wfxform.cli.status import print_status


@click.command()
@click.argument("directory", type=PATH)
@json_option
def cancel(directory: Path, as_json: bool) -> None:
    """End the run in DIRECTORY in its batch engine.

    Finished tasks are kept: repeat `wfxform run` to resume.
    """
    from wfxform.api.cancel import cancel

    print_status(cancel(directory), as_json)
