"""`wfxform advise`"""

from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import (
    PATH,
    cluster_option,
    conf_option,
    dag_option,
    early_slot_option,
    latency_option,
    output_option,
    runtimes_option,
    site_options,
    size_unit_option,
    unknown_runtime_option,
)
from wfxform.cli.output import force_option, json_option, print_json


@click.command()
@click.argument("record", type=PATH)
@click.option("--machines", type=click.IntRange(1), help="One-core machines.")
@click.option("--slots", type=click.IntRange(1), help="The cores of one machine.")
@cluster_option
@latency_option
@early_slot_option
@click.option("--profiles", type=PATH, metavar="DIR", help="What `wfxform profile` wrote.")
@runtimes_option
@unknown_runtime_option
@click.option("--queue", type=PATH, metavar="LOG", help="Also play it among this log's jobs.")
@site_options
@dag_option
@size_unit_option
@conf_option
@output_option("Also draw the run and the predicted one, as an .html page.", required=False)
@force_option("output")
@json_option
def advise(
    record: Path, dag: Path | None, size_unit: str | None, as_json: bool, **options: Any
) -> None:
    """Say what early start would gain, and what to do next.

    RECORD is any workflow or record of a run that `inspect` reads. The cluster is the recorded
    one, unless --machines, --slots or --cluster gives another.
    """
    from wfxform.api.advise import advise
    from wfxform.formats.records import read_record

    advice = advise(read_record(record, dag=dag, size_unit=size_unit), **options)
    if as_json:
        from msgspec.structs import asdict

        fields = asdict(advice)
        del fields["cluster"], fields["forecast"]
        delay_s = advice.cluster.latency_s + advice.cluster.dispatch_s
        engine = {"latency_s": delay_s, "early_slot": advice.cluster.early_slot}
        print_json(asdict(advice.forecast) | engine | fields)
    else:
        from wfxform.report.advice import print_advice

        print_advice(advice)
        if options["output"]:
            click.echo(f"Wrote {options['output']}", err=True)
