"""`wfxform transform`"""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wfxform.cli.label_options import hosts_option, labels_option, require_option
from wfxform.cli.output import file_to_write, force_option, json_option, print_json
from wfxform.cli.plan_options import (
    cluster_option,
    early_slot_option,
    latency_option,
    runtimes_option,
)
from wfxform.engines.registry import (
    find_engine,
)
from wfxform.model.text import printable
from wfxform_wrapper.options import GATES

if TYPE_CHECKING:
    from wfxform.engines.pegasus.transform import TransformResult
    from wfxform.model.cluster import EarlySlot
    from wfxform.model.pipeline import Overlay

_PATH = click.Path(path_type=Path, readable=False)
# Up to this many jobs of one type and reason get a line each.
_LISTED = 3


@click.command()
@click.argument("workflow", type=_PATH)
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    required=True,
    help="The workflow to write; for Nextflow, a directory.",
)
@click.option("--profiles", type=_PATH, metavar="DIR", help="What `wfxform profile` wrote.")
@click.option("--split", multiple=True, metavar="NAME", help="Force a task type or id. Repeats.")
@click.option("--input-dir", type=_PATH, metavar="DIR", help="Where to look for list files.")
@click.option("--slots", type=click.IntRange(1), help="The cores that the workflow will run on.")
@cluster_option
@latency_option
@early_slot_option
@runtimes_option
@click.option("--wrapper", metavar="PATH", help="wfxform-wrap on the workers, or a .pyz to stage.")
@click.option(
    "--gate",
    type=click.Choice(GATES, case_sensitive=False),
    help="The early runs' gate.",
)
@labels_option
@require_option
@hosts_option
@click.option(
    "--timeout",
    type=int,
    metavar="SECONDS",
    help="An early run gives up after waiting this long for one input.  [default: 3600]",
)
@click.option("--diff", is_flag=True, help="Print the change as a unified diff.")
@click.option("--from", "earlier", type=_PATH, metavar="DIR", help="Nextflow: an earlier run.")
@force_option("output")
@json_option
def transform(
    workflow: Path,
    output: str,
    profiles: Path | None,
    split: tuple[str, ...],
    input_dir: Path | None,
    slots: int | None,
    cluster: Path | None,
    latency: float | None,
    early_slot: "EarlySlot | None",
    runtimes: Path | None,
    wrapper: str | None,
    gate: str | None,
    labels: Path | None,
    require: bool,
    hosts: bool,
    timeout: int | None,
    diff: bool,
    earlier: Path | None,
    as_json: bool,
) -> None:
    """Split the reducers of a Pegasus workflow or a Nextflow pipeline, so that they start early."""
    from wfxform.planner.options import TransformOptions

    options = TransformOptions(
        profiles=profiles,
        split=split,
        input_dir=input_dir,
        slots=slots,
        cluster=cluster,
        latency_s=latency,
        early_slot=early_slot,
        runtimes=runtimes,
        earlier_run=earlier,
        wrapper=wrapper,
        gate=gate,
        timeout_s=timeout,
        diff=diff,
        labels=labels,
        require=require,
        hosts=hosts,
    )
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
    if plan.splits and (ahead := result.forecast):
        yield (
            f"Predicted gain on {ahead.slots:,} slot{'s' * (ahead.slots > 1)}: {ahead.gain:z.1%}, "
            f"from {ahead.original_s:,.2f} s to {ahead.predicted_s:,.2f} s."
        )
    yield f"Wrote {result.path}: {len(plan.splits)} split, {len(plan.kept)} kept."


def _print_overlay(overlay: "Overlay", as_json: bool) -> None:
    chosen = [found for found in overlay.decisions if found.is_split]
    kept = [found for found in overlay.decisions if not found.is_split]
    lines = [
        f"{'split' if d.is_split else 'kept ':5} {d.task} ({d.file}:{d.line}): {d.reason}"
        for d in (*chosen, *kept)
    ]
    lines += overlay.notes
    lines.append(f"Wrote {overlay.config}: {len(chosen)} split, {len(kept)} kept.")
    if chosen:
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
            "notes": overlay.notes,
        }
        print_json(fields)
