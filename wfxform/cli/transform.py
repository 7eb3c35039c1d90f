"""`wfxform transform`"""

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
from wfxform.model.text import printable
from wfxform_wrapper.options import GATES

if TYPE_CHECKING:
    from wfxform.api.transform import TransformResult
    from wfxform.model.cluster import EarlySlot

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
    from wfxform.cli import nextflow

    if nextflow.is_pipeline(workflow):
        unused: dict[str, object] = {"input-dir": input_dir, "slots": slots, "cluster": cluster}
        unused |= {"latency": latency, "early-slot": early_slot, "runtimes": runtimes}
        unused |= {"gate": gate, "diff": diff}
        nextflow.refuse_options(unused, "does not apply to a Nextflow pipeline")
        nextflow.refuse_options(
            {"require": require, "hosts": hosts},
            "goes to `wfxform label` for a Nextflow pipeline, which writes the config for --labels",
        )
        nextflow.transform_pipeline(
            workflow, Path(output), profiles, split, earlier, wrapper, timeout, labels, as_json
        )
        return
    nextflow.refuse_options({"from": earlier}, "applies only to a Nextflow pipeline")
    from wfxform.api.transform import transform

    result = transform(
        workflow,
        file_to_write(output),
        profiles=profiles,
        split=split,
        input_dir=input_dir,
        slots=slots,
        cluster=cluster,
        latency_s=latency,
        early_slot=early_slot,
        runtimes=runtimes,
        wrapper=wrapper,
        gate=gate,
        timeout_s=timeout,
        diff=diff,
        labels=labels,
        require=require,
        hosts=hosts,
    )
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
