"""`wfxform inspect`"""

from pathlib import Path

import click

from wfxform.cli.options import PATH, conf_option, dag_option, size_unit_option
from wfxform.cli.output import json_option, print_json


@click.command()
@click.argument("file", type=PATH)
@dag_option
@size_unit_option
@conf_option
@json_option
def inspect(file: Path, dag: Path | None, size_unit: str | None, as_json: bool) -> None:
    """Summarise a workflow, a trace or a run.

    FILE is a DAX, WfFormat or Pegasus workflow, a Nextflow trace or DAG, a kickstart record,
    a submit or run directory, a catalog, a profile, an SWF log, the output of sacct, a
    slurm.conf or a job script. It may be gzipped.
    """
    from msgspec.structs import asdict

    from wfxform.api.inspect import inspect as summarise

    summary = summarise(file, dag=dag, size_unit=size_unit)
    if as_json:
        print_json(asdict(summary))
    else:
        from wfxform.report.summary import print_summary

        print_summary(summary)
