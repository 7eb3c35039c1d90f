"""The options of the learned batch strategies, for `simulate batch`."""

from typing import TYPE_CHECKING, Any

import click

from wfxform.cli.options import PATH, together

if TYPE_CHECKING:
    from wfxform.sim.job_queue.learned.records import Learning


def _parse_patience(ctx: click.Context, option: click.Parameter, text: str | None) -> Any:
    return text if text in (None, "backlog") else 3600 * click.FLOAT(text, option, ctx)


queue_option = click.option(
    "--inspect-queue",
    "queues",
    metavar="NAME",
    multiple=True,
    help="inspector: a queue or partition to inspect. Repeats.  [default: all]",
)
learning_options = together(
    click.option("--weights", type=PATH, help="For a learned strategy, from `wfxform train`."),
    click.option(
        "--patience",
        metavar="HOURS|backlog",
        callback=_parse_patience,
        help="After this wait a job is picked first.  [default: backlog, for learned strategies]",
    ),
    click.option("--base", metavar="NAME", help="inspector: the heuristic to inspect."),
    queue_option,
    click.option("--explain", type=PATH, metavar="FILE", help="inspector: write why it rejected."),
)


def learning_from(options: dict[str, Any]) -> "Learning":
    from wfxform.sim.job_queue.learned.records import Learning

    return Learning(
        weights=options["weights"],
        patience_s=options["patience"],
        base=options["base"],
        queues=options["queues"],
        explain=options["explain"] is not None,
    )
