"""The options of every command that reads a record; they are `read_record`'s keywords."""

from pathlib import Path

import click

dag_option = click.option(
    "--dag",
    type=click.Path(path_type=Path),
    help="A Nextflow run's DAG (DOT, Mermaid or HTML). Default: the one beside the trace.",
)
size_unit_option = click.option(
    "--size-unit",
    metavar="B|KB|KiB|MB|MiB",
    help="The unit of file sizes in WfFormat 1.0 to 1.3. Default: B.",
)
