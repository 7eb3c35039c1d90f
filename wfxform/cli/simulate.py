"""`wfxform simulate`: one subcommand a model."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wfxform.cli import simulate_batch, simulate_jobs
from wfxform.cli.label_options import history_option, nodes_option
from wfxform.cli.output import force_option, json_option, print_json
from wfxform.cli.record_options import dag_option, size_unit_option

if TYPE_CHECKING:
    from wfxform.model.cluster import EarlySlot, Storage

_PATH = click.Path(path_type=Path)

seed_option = click.option("--seed", type=int, default=0, show_default=True, help="For all chance.")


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
@click.argument("file", type=_PATH)
@click.option("--machines", type=click.IntRange(1), help="Equal machines.  [default: as recorded]")
@click.option("--cores", type=click.IntRange(1), help="Cores of each machine.  [default: 1]")
@click.option("--cluster", type=_PATH, help="A YAML file of machines, storage and engine.")
@click.option(
    "--transfers", metavar="none|MB/s", callback=_speed, help="Transfer speed.  [default: none]"
)
@click.option(
    "--storage",
    type=click.Choice(["shared", "link", "local"], case_sensitive=False),
    help="Read inputs from shared storage, send them over links, or copy them to local disks.  "
    "[default: shared]",
)
@click.option("--latency", type=float, metavar="SECONDS", help="The engine's delay for each job.")
@click.option(
    "--strategy",
    "strategies",
    metavar="NAME",
    multiple=True,
    help="priority, fifo, minmin, maxmin, roundrobin, heft, dheft, random, an installed one, or "
    "module:name. For unequal machines also fair, fill, rankminrr, sjfn, tarema, online-tarema, "
    "online-tarema-strict, predictive, online-predictive. Repeats.  [default: the first eight]",
)
@nodes_option
@history_option
@click.option("--save-learned", type=_PATH, metavar="FILE", help="For a later --history.")
@click.option("--split", metavar="NAME", multiple=True, help="Start this task type early. Repeats.")
@click.option("--profiles", type=_PATH, help="Split what `transform` would with these profiles.")
@click.option(
    "--early-slot",
    type=click.Choice(["lent", "held", "deferred"], case_sensitive=False),
    help="A blocked early run's slot: lent as in `run`, held as in a batch system, or held once "
    "all producers have slots.  [default: lent]",
)
@click.option("--runtimes", type=_PATH, help="Take task runtimes from this run or record.")
@click.option(
    "--unknown-runtime",
    type=float,
    metavar="SECONDS",
    help="Count tasks without a runtime as this.",
)
@click.option(
    "--noise",
    type=float,
    default=0.0,
    metavar="SHARE",
    help="How far true runtimes stray from their estimates: 0.2 is 20%.",
)
@seed_option
@click.option(
    "--preset",
    type=click.Choice(["workflowsim"], case_sensitive=False),
    help="Follow another simulator's model.",
)
@click.option("--trace", type=_PATH, help="Write traces for `report`: a directory, or one .json.")
@dag_option
@size_unit_option
@force_option("trace", "save_learned")
@json_option
def dag_command(
    file: Path,
    machines: int | None,
    cores: int | None,
    cluster: Path | None,
    transfers: float | None,
    storage: "Storage | None",
    latency: float | None,
    strategies: tuple[str, ...],
    nodes: tuple[Path, ...],
    history: tuple[Path, ...],
    save_learned: Path | None,
    split: tuple[str, ...],
    profiles: Path | None,
    early_slot: "EarlySlot | None",
    runtimes: Path | None,
    unknown_runtime: float | None,
    noise: float,
    seed: int,
    preset: str | None,
    trace: Path | None,
    dag: Path | None,
    size_unit: str | None,
    as_json: bool,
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
    predictions = simulate_dag(
        read_record(file, dag=dag, size_unit=size_unit),
        ClusterChoice(
            file=cluster,
            machines=machines,
            cores=cores,
            transfers_mb_per_s=transfers,
            storage=storage,
            latency_s=latency,
            early_slot=early_slot,
        ),
        strategies=strategies,
        split=split,
        profiles=profiles,
        runtimes=runtimes,
        unknown_runtime_s=unknown_runtime,
        preset=preset,
        seed=seed,
        noise=noise,
        nodes=nodes,
        history=history,
        save_learned=save_learned,
        keep_traces=trace is not None,
    )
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
@click.argument("paths", metavar="FILE_OR_FOLDER...", type=_PATH, nargs=-1, required=True)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=click.Choice(
        ["minmin", "maxmin", "roundrobin", "heft", "dheft", "random"], case_sensitive=False
    ),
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
