"""`wfxform simulate federated`, `fedsort` and `stages`: the models that play streams of jobs."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wfxform.cli import job_options as shared
from wfxform.cli.options import PATH, Decorator, one_of, strategy_option, together, trace_option
from wfxform.cli.output import force_option, print_json

if TYPE_CHECKING:
    from wfxform.sim.stages.records import JobGroup, SpeedUp

_COUNT = click.IntRange(1)
_FEDERATED = "megha, fedsort, critical, fewest-tasks, centralized or sparrow"


def _number(name: str, default: float, metavar: str, words: str) -> Decorator:
    return click.option(
        name, type=float, default=default, show_default=True, metavar=metavar, help=words
    )


_foresight_options = together(
    _number("--early-share", 0.25, "SHARE", "critical: a reducer's work before its last input."),
    _number("--noise", 0, "SHARE", "critical: how far its estimates stray: 0.2 is 20%."),
)


@click.command()
@click.option("--global-masters", type=_COUNT, default=2, show_default=True)
@click.option("--local-masters", type=_COUNT, default=2, show_default=True)
@click.option("--workers", type=_COUNT, required=True, help="In all; each runs one task.")
@_number("--message-delay", 0.0005, "SECONDS", "Of each message.")
@_number("--heartbeat", 30, "SECONDS", "Between a local master's reports to all.")
@strategy_option(_FEDERATED)
@_foresight_options
@shared.jobs_option
@shared.synthesize_option
@shared.arrival_option
@trace_option
@force_option("trace")
@shared.reading_options
def federated(
    file: Path,
    global_masters: int,
    local_masters: int,
    workers: int,
    message_delay: float,
    heartbeat: float,
    strategies: tuple[str, ...],
    early_share: float,
    noise: float,
    trace: Path | None,
    as_json: bool,
    **choice: Any,
) -> None:
    """Compare Megha, FedSort and other data-centre schedulers.

    TRACE is in Alibaba's, spar's, FedSort's or Megha's layout, or is a workflow.
    """
    from wfxform.formats.trace import write_traces
    from wfxform.sim.federated.experiment import simulate_federated
    from wfxform.sim.federated.records import Federation, Foresight
    from wfxform.sim.federated.report import print_federated

    federation = Federation(global_masters, local_masters, workers, message_delay, heartbeat)
    foresight = Foresight(early_share, noise)
    workload = shared.read_jobs(file, choice, [trace])
    outcome = simulate_federated(
        workload,
        federation,
        strategies=strategies,
        foresight=foresight,
        seed=choice["seed"],
        keep_traces=trace is not None,
    )
    written = write_traces(outcome.traces, trace) if trace else []
    if as_json:
        fields = {"results": outcome.results, "federation": federation, "traces": written}
        print_json(fields | shared.workload_fields(workload))
    else:
        print_federated(workload, outcome)


@click.command()
@strategy_option(_FEDERATED, default="the first three")
@_foresight_options
@shared.synthesize_option
@shared.reading_options
def fedsort(
    file: Path,
    strategies: tuple[str, ...],
    early_share: float,
    noise: float,
    as_json: bool,
    **choice: Any,
) -> None:
    """Recompute FedSort's three tables, beside the published values.

    They are played on 1,000 jobs of TRACE, scaled to the published peak demand.
    """
    from wfxform.sim.federated.fedsort_tables import fedsort_tables
    from wfxform.sim.federated.records import Foresight
    from wfxform.sim.federated.report import print_fedsort

    foresight = Foresight(early_share, noise)
    workload = shared.read_jobs(file, choice)
    scale, cells = fedsort_tables(workload, strategies, foresight, choice["seed"])
    if as_json:
        print_json({"results": cells, "scale": scale} | shared.workload_fields(workload))
    else:
        print_fedsort(workload, scale, cells)


@click.command()
@strategy_option("default, johnson, delaystage or rl")
@click.option("--processors", type=_COUNT, default=8, show_default=True)
@click.option("--together", type=_COUNT, default=8, show_default=True, help="Jobs in a group.")
@_number("--fetch-ratio", 1, "RATIO", "A job's time on the network over that on the processors.")
@click.option(
    "--speed-up",
    type=one_of("linear", "saturating"),
    default="saturating",
    show_default=True,
    help="Whether a stage gains from more processors than it has instances.",
)
@click.option("--weights", type=PATH, help="For rl, from `train stages`.  [default: ours]")
@shared.jobs_option
@shared.synthesize_option
@trace_option
@force_option("trace")
@shared.reading_options
def stages(
    file: Path,
    strategies: tuple[str, ...],
    processors: int,
    together: int,
    fetch_ratio: float,
    speed_up: "SpeedUp",
    weights: Path | None,
    trace: Path | None,
    as_json: bool,
    **choice: Any,
) -> None:
    """Compare ways to overlap stages' fetching and computing.

    TRACE is in Alibaba's, spar's, FedSort's or Megha's layout, or is a workflow.
    """
    from wfxform.formats.trace import write_traces
    from wfxform.sim.stages.experiment import simulate_stages
    from wfxform.sim.stages.records import StageCluster
    from wfxform.sim.stages.report import print_stages

    cluster = StageCluster(
        processors=processors, speed_up=speed_up, fetch_ratio=fetch_ratio, together=together
    )
    workload = shared.read_jobs(file, choice, [trace])
    outcome = simulate_stages(
        workload,
        cluster,
        strategies=strategies,
        weights=weights,
        keep_traces=trace is not None,
        watch=_with_progress,
    )
    written = write_traces(outcome.traces, trace) if trace else []
    if as_json:
        fields = {"results": outcome.results, "bound_s": outcome.bound_s, "cluster": cluster}
        print_json(fields | {"traces": written} | shared.workload_fields(workload))
    else:
        print_stages(workload, outcome)


def _with_progress(strategy: str, groups: Iterable["JobGroup"]) -> Iterator["JobGroup"]:
    from rich.console import Console
    from rich.progress import track

    console, hidden = Console(stderr=True), not sys.stderr.isatty()
    yield from track(groups, strategy, console=console, transient=True, disable=hidden)


COMMANDS = federated, fedsort, stages
