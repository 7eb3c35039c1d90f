"""Write a page, a table or a Perfetto timeline about runs, real or simulated."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from wfxform.formats.file_scope import note_inputs, writes_files
from wfxform.formats.outputs import write_outputs
from wfxform.formats.profile import profiles_of
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.arguments import Files, PathLike, paths_of
from wfxform.model.errors import BadInput
from wfxform.model.profile import Profile
from wfxform.model.trace import EarlyRun, Measure
from wfxform.report.comparison import compare
from wfxform.report.csv_table import render_csv
from wfxform.report.page import render_page
from wfxform.report.perfetto import render_perfetto
from wfxform.report.repeats import Repeats
from wfxform.report.sources import find_records, read_runs

MOST_RUNS = 200
_BY_SUFFIX = {".html": "html", ".htm": "html", ".csv": "csv", ".json": "perfetto"}


class ReportedRun(Struct, frozen=True):
    label: str
    makespan_s: float
    tasks: int
    simulated: bool
    strategy: str | None
    original: str | None
    """The label of the run that `gain` is measured against."""
    gain: float | None
    adopted: list[str]
    not_adopted: list[EarlyRun]
    failed: tuple[str, ...]
    measure: Measure | None = None


class Report(Struct, frozen=True):
    headline: str
    runs: list[ReportedRun]
    written: list[str]
    notes: list[str]
    repeats: list[Repeats] = []
    median_gain: float | None = None


@writes_files
def report(
    sources: Files,
    output: PathLike,
    *,
    csv: PathLike | None = None,
    perfetto: PathLike | None = None,
    profiles: PathLike | Iterable[Profile] | None = None,
    dag: PathLike | None = None,
    force: bool = False,
) -> Report:
    """`output`'s suffix picks its format: .html, .csv, or .json for Perfetto."""
    kind = _BY_SUFFIX.get(Path(output).suffix.lower())
    if kind is None:
        raise BadInput("name it .html for a page, .csv for a table or .json for Perfetto.", output)
    wanted = [(output, kind), (csv, "csv"), (perfetto, "perfetto")]
    outputs = [(Path(path), kind) for path, kind in wanted if path is not None]
    paths = find_records(paths_of(sources))
    if not 0 < len(paths) <= MOST_RUNS:
        raise BadInput(f"a report covers 1 to {MOST_RUNS} runs, not {len(paths):,}.")
    note_inputs(*paths)
    known = profiles_of(profiles)
    with collector_paused():
        runs = read_runs(paths, Path(dag) if dag else None)
        comparison = compare(runs)
        render = {
            "html": lambda: render_page(runs, comparison, known),
            "csv": lambda: render_csv(runs),
            "perfetto": lambda: render_perfetto(runs),
        }
        contents = [(path, render[kind]()) for path, kind in outputs]
    write_outputs(contents)
    pairs = {case.run: case for case in comparison.cases if case.gain is not None}
    reported = [
        ReportedRun(
            run.label,
            run.makespan_s,
            len(run.ran),
            run.trace.simulated,
            run.trace.strategy,
            runs[pairs[at].runs[0]].label if at in pairs else None,
            pairs[at].gain if at in pairs else None,
            run.trace.adopted,
            [early for early in run.trace.early_runs if not early.adopted],
            run.trace.failed,
            run.trace.measure,
        )
        for at, run in enumerate(runs)
    ]
    notes = [*comparison.cautions, *(f"{run.label}: {note}" for run in runs for note in run.notes)]
    written = [str(path) for path, _ in outputs]
    return Report(
        comparison.headline, reported, written, notes, comparison.repeats, comparison.median_gain
    )
