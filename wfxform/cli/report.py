"""`wfxform report`"""

from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import PATH, dag_option, output_option
from wfxform.cli.output import force_option, json_option, print_json


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)
@output_option("The file to write: .html for a page, .csv for a table, .json for Perfetto.")
@click.option("--csv", type=PATH, help="Also write a table, with a row for each task's attempt.")
@click.option("--perfetto", type=PATH, help="Also write a timeline that Perfetto opens.")
@click.option("--profiles", type=PATH, help="Show when each reducer first touches its inputs.")
@dag_option
@force_option("output", "csv", "perfetto")
@json_option
def report(sources: tuple[Path, ...], output: Path, as_json: bool, **options: Any) -> None:
    """Write one HTML page about a run, a pair of runs or a simulation.

    A SOURCE is a run directory, a trace, a directory of those, or another engine's record that
    says when its tasks started. An early-start run is compared with its original.
    """
    from msgspec.structs import asdict

    from wfxform.api.report import report as write

    done = write(sources, output, **options)
    if as_json:
        print_json(asdict(done))
        return
    from wfxform.report.summary import print_remarks

    print_remarks({}, [f"{done.headline}.", *done.notes, f"Wrote {', '.join(done.written)}"])
