"""`wfxform simulate`: one subcommand a model."""

import math
import re
from pathlib import Path
from typing import Any

import click

from wfxform.cli import simulate_batch, simulate_jobs
from wfxform.cli.options import (
    PATH,
    cluster_option,
    dag_option,
    early_slot_option,
    history_option,
    nodes_option,
    one_of,
    preset_option,
    runtimes_option,
    seed_option,
    size_unit_option,
    strategy_option,
    trace_option,
    unknown_runtime_option,
)
from wfxform.cli.output import force_option, json_option, print_json

_CLUSTER = ("machines", "cores", "transfers_mb_per_s", "storage", "latency_s", "early_slot")


def _speed(ctx: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None or text.lower() == "none":
        return None if text is None else math.inf
    try:
        return float(re.sub(r"\s*MB/s$", "", text))
    except ValueError:
        raise click.BadParameter("give `none`, or megabytes a second such as 15.") from None


@click.group(commands=[*simulate_jobs.COMMANDS, simulate_batch.batch])
def simulate() -> None:
    """Predict how long a workflow takes, and what early start gains."""


@simulate.command("dag")
@click.argument("file", type=PATH)
@click.option("--machines", type=click.IntRange(1), help="Equal machines.  [default: as recorded]")
@click.option("--cores", type=click.IntRange(1), help="Cores of each machine.  [default: 1]")
@cluster_option
@click.option(
    "--transfers",
    "transfers_mb_per_s",
    metavar="none|MB/s",
    callback=_speed,
    help="Transfer speed.  [default: none]",
)
@click.option(
    "--storage",
    type=one_of("shared", "link", "local"),
    help="Read inputs from shared storage, send them over links, or copy them to local disks.  "
    "[default: shared]",
)
@click.option(
    "--latency", "latency_s", type=float, metavar="SECONDS", help="The engine's delay for each job."
)
@strategy_option(
    "priority, fifo, minmin, maxmin, roundrobin, heft, dheft, random, an installed one, or "
    "module:name. For unequal machines also fair, fill, rankminrr, sjfn, tarema, online-tarema, "
    "online-tarema-strict, predictive, predictive-eager, online-predictive",
    default="the first eight",
)
@nodes_option
@history_option
@click.option("--save-learned", type=PATH, metavar="FILE", help="For a later --history.")
@click.option("--split", metavar="NAME", multiple=True, help="Start this task type early. Repeats.")
@click.option("--profiles", type=PATH, help="Split what `transform` would with these profiles.")
@early_slot_option
@runtimes_option
@unknown_runtime_option
@click.option(
    "--noise",
    type=float,
    default=0.0,
    metavar="SHARE",
    help="How far true runtimes stray from their estimates: 0.2 is 20%.",
)
@seed_option
@preset_option("workflowsim")
@trace_option
@dag_option
@size_unit_option
@force_option("trace", "save_learned")
@json_option
def dag_command(
    file: Path, cluster: Path | None, trace: Path | None, as_json: bool, **options: Any
) -> None:
    """Compare scheduling strategies on one workflow, with or without early start.

    FILE is any workflow or record that `inspect` reads, or a transformed workflow.
    """
    from wfxform.api.simulate import simulate_dag
    from wfxform.formats.outputs import check_outputs
    from wfxform.formats.records import read_record
    from wfxform.formats.trace import write_traces
    from wfxform.planner.scenario import ClusterChoice

    check_outputs([trace])
    record = read_record(file, dag=options.pop("dag"), size_unit=options.pop("size_unit"))
    choice = ClusterChoice(file=cluster, **{name: options.pop(name) for name in _CLUSTER})
    predictions = simulate_dag(record, choice, keep_traces=trace is not None, **options)
    # A strategy has a second trace, of the original workflow, where something is split.
    chief = predictions.results[0].strategy if len(predictions.results) == 1 else None
    written = write_traces(predictions.traces, trace, chief) if trace else []
    if as_json:
        print_json(
            {
                "results": predictions.results,
                "workflow": predictions.workflow,
                "tasks": predictions.tasks,
                "machines": len(predictions.cluster.machines),
                "slots": predictions.cluster.slots,
                "recorded_s": predictions.recorded_s,
                "split": [one.reducer for one in predictions.plan.splits],
                "kept": predictions.plan.kept,
                "traces": written,
                "skipped": predictions.skipped,
                "notes": predictions.notes,
            }
        )
    else:
        from wfxform.report.predictions import print_predictions

        print_predictions(predictions)


@simulate.command()
@click.argument("paths", metavar="FILE_OR_FOLDER...", type=PATH, nargs=-1, required=True)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=one_of("minmin", "maxmin", "roundrobin", "heft", "dheft", "random"),
    help="Show only this column. Repeats.",
)
@seed_option
@json_option
def poster(paths: tuple[Path, ...], strategies: tuple[str, ...], seed: int, as_json: bool) -> None:
    """Recompute the early-start poster's table, beside its published values.

    Give the Pegasus generator's Montage_25.xml, _50, _100 and _1000, or their folder.
    """
    from wfxform.sim.workflowsim.published_table import MODEL, poster_table

    cells = [c for c in poster_table(paths, seed) if not strategies or c.strategy in strategies]
    if as_json:
        print_json({"model": MODEL, "results": cells})
    else:
        from wfxform.report.predictions import print_poster

        print_poster(cells, MODEL)
