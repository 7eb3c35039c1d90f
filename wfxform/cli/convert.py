"""`wfxform convert`"""

from pathlib import Path

import click

from wfxform.cli.output import file_to_write, force_option, json_option, print_json
from wfxform.cli.record_options import dag_option, size_unit_option


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=file_to_write, metavar="FILE", help="The file to write."
)
@click.option(
    "--to",
    type=click.Choice(["wfformat", "pegasus"], case_sensitive=False),
    help="Default: wfformat for an output named .json, pegasus for .yml.",
)
@dag_option
@size_unit_option
@force_option("output")
@json_option
def convert(
    file: Path, output: Path, to: str | None, dag: Path | None, size_unit: str | None, as_json: bool
) -> None:
    """Write a workflow or trace as WfFormat 1.5 or Pegasus YAML."""
    from msgspec.structs import asdict

    from wfxform.api.convert import convert as write

    done = write(file, output, to=to, dag=dag, size_unit=size_unit)
    if as_json:
        print_json(asdict(done))
        return
    from wfxform.report.summary import print_remarks

    click.echo(f"Wrote {done.output}: {done.tasks:,} tasks, {done.edges:,} edges.", err=True)
    print_remarks(done.skipped, done.notes, to_stderr=True)
