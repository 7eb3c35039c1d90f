"""`wfxform benchmark`"""

import sys
from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import PATH, one_of, output_option
from wfxform.cli.output import force_option, json_option, print_json
from wfxform.engines.registry import DEFAULT_RUNNER, RUNNERS


@click.command()
@output_option("Write the scores, for `label`.", required=False)
@click.option(
    "--on",
    type=one_of(*RUNNERS),
    default=DEFAULT_RUNNER,
    show_default=True,
    help="This machine, or every node of HTCondor or Slurm.",
)
@click.option(
    "--site-option", "site_options", multiple=True, metavar="KEY=VALUE", help="As in `run`."
)
@click.option("--scratch", type=PATH, metavar="DIR", help="Measure I/O here.  [default: $TMPDIR]")
@click.option("--seconds", default=2.0, show_default=True, help="For each of up to 12 measures.")
@click.option(
    "--timeout",
    "timeout_s",
    default=900.0,
    show_default=True,
    help="Seconds to wait for busy nodes.",
)
@click.option("--name", help="This node's name in the engine.  [default: its host name]")
@force_option("output", "scratch")
@json_option
def benchmark(output: Path | None, as_json: bool, **options: Any) -> None:
    """Measure the CPU, memory and I/O speed of nodes.

    Uses sysbench and fio where they are installed. Status 1 if some node was not measured.
    """
    from wfxform.api.benchmark import benchmark

    result = benchmark(output, progress=lambda line: click.echo(line, err=True), **options)
    if as_json:
        print_json({"nodes": result.nodes, "missing": result.missing, "notes": result.notes})
    else:
        from wfxform.report.labels import print_benchmarks
        from wfxform.report.summary import print_remarks

        print_benchmarks(result.nodes)
        missing = [f"{node} was not measured: {why}." for node, why in result.missing.items()]
        last = f"Wrote {output}." if output else "Pass -o FILE to keep the scores for `label`."
        print_remarks({}, [*result.notes, *missing, last])
    sys.exit(1 if result.missing else 0)
