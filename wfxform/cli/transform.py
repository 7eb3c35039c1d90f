"""`wfxform transform`"""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wfxform.cli.options import (
    PATH,
    cluster_option,
    conf_option,
    early_slot_option,
    file_to_write,
    gate_option,
    hosts_option,
    labels_option,
    latency_option,
    require_option,
    runtimes_option,
)
from wfxform.cli.output import force_option, json_option, print_json
from wfxform.engines.registry import find_engine
from wfxform.model.text import printable

if TYPE_CHECKING:
    from wfxform.engines.pegasus.transform import TransformResult
    from wfxform.model.advice import Forecast
    from wfxform.model.pipeline import Overlay

# Up to this many jobs of one type and reason get a line each.
_LISTED = 3


@click.command()
@click.argument("workflow", type=PATH)
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    required=True,
    help="The workflow to write; for Nextflow, a directory.",
)
@click.option("--profiles", type=PATH, metavar="DIR", help="What `wfxform profile` wrote.")
@click.option("--split", multiple=True, metavar="NAME", help="Force a task type or id. Repeats.")
@click.option(
    "--stream",
    multiple=True,
    metavar="NAME",
    help="Promise that a task type or id gives the same result when its input is a pipe. Repeats.",
)
@click.option("--input-dir", type=PATH, metavar="DIR", help="Where to look for list files.")
@click.option("--slots", type=click.IntRange(1), help="The cores that the workflow will run on.")
@cluster_option
@latency_option
@early_slot_option
@runtimes_option
@click.option("--wrapper", metavar="PATH", help="wfxform-wrap on the workers, or a .pyz to stage.")
@gate_option
@labels_option
@require_option
@hosts_option
@click.option(
    "--timeout",
    "timeout_s",
    type=int,
    metavar="SECONDS",
    help="An early run gives up after waiting this long for one input.  [default: 3600]",
)
@click.option("--diff", is_flag=True, help="Print the change as a unified diff.")
@click.option("--from", "earlier_run", type=PATH, metavar="DIR", help="Nextflow: an earlier run.")
@force_option("output")
@conf_option
@json_option
def transform(workflow: Path, output: str, diff: bool, as_json: bool, **given: Any) -> None:
    """Split the reducers of a Pegasus workflow or a Nextflow pipeline, so that they start early."""
    from wfxform.planner.options import TransformOptions

    options = TransformOptions(diff=diff, **given)
    if engine := find_engine(lambda engine: engine.is_pipeline(workflow)):
        _print_overlay(engine.transform_pipeline(workflow, Path(output), options), as_json)
        return
    from wfxform.engines.pegasus.transform import write_transformed

    result = write_transformed(workflow, Path(file_to_write(output)), options)
    for line in _lines(result):
        click.echo(printable(line), err=as_json or diff)
    if as_json:
        plan = result.plan
        fields = {
            "output": str(result.path),
            "split": [split.reducer for split in plan.splits],
            "streamed": [split.reducer for split in plan.splits if split.streams],
            "reasons": {split.reducer: split.reason for split in plan.splits},
            "kept": plan.kept,
            "predicted": result.forecast,
            "notes": result.notes,
        }
        print_json(fields | ({"diff": result.diff} if diff else {}))
    elif diff:
        click.echo(result.diff, nl=False)


def _lines(result: "TransformResult") -> Iterator[str]:
    plan, tasks = result.plan, result.workflow.tasks
    decisions = [("split", split.reducer, split.reason) for split in plan.splits]
    decisions += [("kept", kept.task, kept.reason) for kept in plan.kept]
    alike: dict[tuple[str, str, str], list[str]] = {}
    for verb, task_id, reason in decisions:
        alike.setdefault((verb, tasks[task_id].name, reason), []).append(task_id)
    for (verb, name, reason), ids in alike.items():
        many = f"{', '.join(ids[:2])} and {len(ids) - 2} more"
        for which in ids if len(ids) <= _LISTED else [many]:
            yield f"{verb:<5} {name} ({which}): {reason}"
    if not decisions:
        yield "No job combines the outputs of several others, and none has an eligible profile."
    yield from result.notes
    if plan.splits and result.forecast:
        yield _prediction(result.forecast)
    yield f"Wrote {result.path}: {len(plan.splits)} split, {len(plan.kept)} kept."


def _prediction(ahead: "Forecast") -> str:
    return (
        f"Predicted gain on {ahead.slots:,} slot{'s' * (ahead.slots > 1)}: {ahead.range}, "
        f"most likely {ahead.gain:z.1%}, from {ahead.original_s:,.2f} s to "
        f"{ahead.predicted_s:,.2f} s."
    )


def _print_overlay(overlay: "Overlay", as_json: bool) -> None:
    chosen = [found for found in overlay.decisions if found.is_split]
    kept = [found for found in overlay.decisions if not found.is_split]
    lines = [
        f"{'split' if d.is_split else 'kept ':5} {d.task} ({d.file}:{d.line}): {d.reason}"
        for d in (*chosen, *kept)
    ]
    lines += overlay.notes
    if ahead := overlay.predicted:
        nothing = "No gain is predicted for the earlier run; `wfxform advise` says why."
        lines.append(_prediction(ahead) if ahead.gain else nothing)
    lines.append(f"Wrote {overlay.config}: {len(chosen)} split, {len(kept)} kept.")
    lines.append(f"Add to your `nextflow run`: -c {shlex.quote(str(overlay.config))}")
    for line in lines:
        click.echo(printable(line), err=as_json)
    if as_json:
        fields = {
            "output": str(overlay.config),
            "split": [found.task for found in chosen],
            "reasons": {found.task: found.reason for found in chosen},
            "kept": kept,
            "forecasts": overlay.forecasts,
            "predicted": overlay.predicted,
            "notes": overlay.notes,
        }
        print_json(fields)
