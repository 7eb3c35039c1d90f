"""`wfxform benchmark`"""

import sys
from pathlib import Path

import click

from wfxform.cli.output import file_to_write, force_option, json_option, print_json
from wfxform.engines.registry import (
    DEFAULT_RUNNER,
    RUNNERS,
)

_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.option(
    "-o", "--output", type=file_to_write, metavar="FILE", help="Write the scores, for `label`."
)
@click.option(
    "--on",
    type=click.Choice(list(RUNNERS), case_sensitive=False),
    default=DEFAULT_RUNNER,
    show_default=True,
    help="This machine, or every node of HTCondor or Slurm.",
)
@click.option(
    "--site-option", "site_options", multiple=True, metavar="KEY=VALUE", help="As in `run`."
)
@click.option("--scratch", type=_PATH, metavar="DIR", help="Measure I/O here.  [default: $TMPDIR]")
@click.option("--seconds", default=2.0, show_default=True, help="For each of up to 12 measures.")
@click.option("--timeout", default=900.0, show_default=True, help="Seconds to wait for busy nodes.")
@click.option("--name", help="This node's name in the engine.  [default: its host name]")
@force_option("output", "scratch")
@json_option
def benchmark(
    output: Path | None,
    on: str,
    site_options: tuple[str, ...],
    scratch: Path | None,
    seconds: float,
    timeout: float,
    name: str | None,
    as_json: bool,
) -> None:
    """Measure the CPU, memory and I/O speed of nodes.

    Uses sysbench and fio where they are installed. Status 1 if some node was not measured.
    """
    from wfxform.api.benchmark import benchmark

    result = benchmark(
        output,
        on=on,
        site_options=site_options,
        scratch=scratch,
        seconds=seconds,
        timeout_s=timeout,
        name=name,
        progress=lambda line: click.echo(line, err=True),
    )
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
