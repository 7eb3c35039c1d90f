"""`wfxform train`: one subcommand a learned strategy."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wfxform.cli.batch_learned import queue_option
from wfxform.cli.options import (
    PATH,
    Decorator,
    one_of,
    output_option,
    preset_option,
    site_options,
    together,
)
from wfxform.cli.output import force_option, json_option, print_json
from wfxform.cli.simulate_batch import parse_windows

if TYPE_CHECKING:
    from wfxform.model.training import Progress, Trained


@click.group()
def train() -> None:
    """Train a learned scheduling strategy for `simulate`."""


def training_options(rounds: int) -> Decorator:
    """The options that `run_training` takes; `rounds` is the default."""
    options = (
        output_option("The weights."),
        click.option("--rounds", type=click.IntRange(1), default=rounds, show_default=True),
        click.option(
            "--seed", type=click.IntRange(0), default=0, show_default=True, help="For all chance."
        ),
        click.option(
            "--minutes",
            type=click.FloatRange(0),
            default=20,
            show_default=True,
            help="Stop after this long, and leave a checkpoint.",
        ),
        click.option("--resume", is_flag=True, help="Go on from the checkpoint beside the output."),
        force_option("output"),
        json_option,
    )

    return together(*options)


def run_training(
    model: str,
    *,
    output: Path,
    rounds: int,
    seed: int,
    minutes: float,
    resume: bool,
    as_json: bool,
    trainer: "Callable[..., Trained] | None" = None,
    **settings: Any,
) -> None:
    from msgspec.structs import asdict

    from wfxform.learn import launch as api
    from wfxform.model.training import Schedule

    schedule = Schedule(rounds=rounds, seed=seed, time_limit_s=60 * minutes, resume=resume)
    trained = (trainer or api.train)(model, output, schedule, _show, **settings)
    if as_json:
        print_json(asdict(trained))
        return
    click.echo(
        f"Wrote {trained.weights}: {trained.parameters:,} parameters, {trained.rounds:,} rounds. "
        f"The {trained.score_name} went from {trained.untrained_score:.3f} to {trained.score:.3f}."
    )
    if trained.checkpoint:
        click.echo("The time is up. Repeat the command with --resume to go on.")


def _show(progress: "Progress") -> None:
    click.echo(
        f"Round {progress.round:,} of {progress.rounds:,}, {progress.elapsed_s:.0f} s: "
        f"{progress.score_name} {progress.score:.3f}",
        err=True,
    )


@train.command()
@training_options(rounds=2000)
def stages(**options: Any) -> None:
    """The graph network of `simulate stages --strategy rl`, on synthetic jobs."""
    run_training("stages", **options)


def _one_window(ctx: click.Context, option: click.Parameter, text: str | None) -> Any:
    return None if text is None else parse_windows(ctx, option, (text,))[0]


_batch_options = together(
    click.argument("log", metavar="[LOG]", type=PATH, required=False),
    site_options,
    click.option(
        "--window", metavar="START:COUNT", callback=_one_window, help="Train on only these jobs."
    ),
    click.option(
        "--backfill",
        type=one_of("none", "easy"),
        help="[default: easy; with no LOG or preset, a mix of all rules]",
    ),
    preset_option("rlscheduler"),
    training_options(rounds=40),
)
_reward_option = click.option(
    "--reward",
    type=one_of("slowdown", "capability"),
    default="slowdown",
    show_default=True,
    help="capability is the paper's: the mean of utilisation, wait and size.",
)
_algorithm_option = click.option(
    "--algorithm",
    type=one_of("evolution", "ppo"),
    default="evolution",
    show_default=True,
    help="ppo is the paper's.",
)


def _run_batch_training(model: str, procs: int | None, **options: Any) -> None:
    from wfxform.learn.batch.experiment import train_batch

    run_training(model, trainer=train_batch, site=procs, **options)


@train.command()
@_batch_options
@_algorithm_option
def rlscheduler(**options: Any) -> None:
    """The kernel network of `simulate batch`, on LOG or on synthetic jobs."""
    _run_batch_training("rlscheduler", **options)


@train.command()
@_batch_options
@_reward_option
def dras(**options: Any) -> None:
    """DRAS by policy gradient, on LOG or on synthetic jobs."""
    _run_batch_training("dras", **options)


@train.command("dras-dql")
@_batch_options
@_reward_option
def dras_dql(**options: Any) -> None:
    """DRAS by Q-learning, on LOG or on synthetic jobs."""
    _run_batch_training("dras-dql", **options)


@train.command()
@_batch_options
@click.option(
    "--base",
    "bases",
    metavar="NAME",
    multiple=True,
    help="A heuristic to inspect. Repeats.  [default: all]",
)
@queue_option
@_algorithm_option
def inspector(**options: Any) -> None:
    """The network that may reject a heuristic's pick, on LOG or on synthetic jobs."""
    _run_batch_training("inspector", **options)
