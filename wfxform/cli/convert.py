"""`wfxform convert`"""

from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import (
    PATH,
    conf_option,
    dag_option,
    one_of,
    output_option,
    size_unit_option,
)
from wfxform.cli.output import force_option, json_option, print_json


@click.command()
@click.argument("file", type=PATH)
@output_option("The file to write.")
@click.option(
    "--to",
    type=one_of("wfformat", "pegasus"),
    help="Default: wfformat for an output named .json, pegasus for .yml.",
)
@dag_option
@size_unit_option
@force_option("output")
@conf_option
@json_option
def convert(file: Path, output: Path, as_json: bool, **options: Any) -> None:
    """Write a workflow or trace as WfFormat 1.5 or Pegasus YAML."""
    from msgspec.structs import asdict

    from wfxform.api.convert import convert as write

    done = write(file, output, **options)
    if as_json:
        print_json(asdict(done))
        return
    from wfxform.report.summary import print_remarks

    click.echo(f"Wrote {done.output}: {done.tasks:,} tasks, {done.edges:,} edges.", err=True)
    print_remarks(done.skipped, done.notes, to_stderr=True)
