"""`wfxform report`"""

from pathlib import Path

import click

from wfxform.cli.output import file_to_write, force_option, json_option, print_json
from wfxform.cli.record_options import dag_option

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=_PATH)
@click.option(
    "-o",
    "--output",
    required=True,
    type=file_to_write,
    metavar="FILE",
    help="The file to write: .html for a page, .csv for a table, .json for Perfetto.",
)
@click.option("--csv", type=_PATH, help="Also write a table, with a row for each task's attempt.")
@click.option("--perfetto", type=_PATH, help="Also write a timeline that Perfetto opens.")
@click.option("--profiles", type=_PATH, help="Show when each reducer first touches its inputs.")
@dag_option
@force_option("output", "csv", "perfetto")
@json_option
def report(
    sources: tuple[Path, ...],
    output: Path,
    csv: Path | None,
    perfetto: Path | None,
    profiles: Path | None,
    dag: Path | None,
    as_json: bool,
) -> None:
    """Write one HTML page about a run, a pair of runs or a simulation.

    A SOURCE is a run directory, a trace, a directory of those, or another engine's record that
    says when its tasks started. An early-start run is compared with its original.
    """
    from msgspec.structs import asdict

    from wfxform.api.report import report as write

    done = write(sources, output, csv=csv, perfetto=perfetto, profiles=profiles, dag=dag)
    if as_json:
        print_json(asdict(done))
        return
    from wfxform.report.summary import print_remarks

    print_remarks({}, [f"{done.headline}.", *done.notes, f"Wrote {', '.join(done.written)}"])
