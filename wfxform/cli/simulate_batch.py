"""`wfxform simulate batch`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wfxform.cli.batch_learned import learning_from, learning_options
from wfxform.cli.options import (
    PATH,
    Decorator,
    one_of,
    preset_option,
    seed_option,
    site_options,
    strategy_option,
    strict_option,
    together,
    trace_option,
)
from wfxform.cli.output import force_option, json_option, print_json

if TYPE_CHECKING:
    from wfxform.model.batch import Backfill


def parse_windows(
    ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> list[tuple[int, int]]:
    found = [re.fullmatch(r"\s*([0-9]{1,12})\s*:\s*([0-9]{1,12})\s*", text) for text in texts]
    if not all(found):
        raise click.BadParameter("give the first job, from 0, and a count, such as 2000:1024.")
    return [(int(match[1]), int(match[2])) for match in found if match]


def _parse_qos(ctx: click.Context, _: click.Parameter, texts: tuple[str, ...]) -> dict[str, int]:
    found = [re.fullmatch(r"\s*(\S+?)\s*=\s*([0-9]{1,10})\s*", text) for text in texts]
    if not all(found):
        raise click.BadParameter("give a name and its priority, such as high=100.")
    return {match[1]: int(match[2]) for match in found if match}


def _rate(name: str, words: str) -> Decorator:
    return click.option(f"--{name}", f"{name}_mb_per_s", type=float, metavar="MB/s", help=words)


_CONDITIONS = "noise", "filesystem_mb_per_s", "network_mb_per_s", "heavy", "scripts", "profiles"
_condition_options = together(
    click.option("--noise", default=0.0, metavar="SHARE", help="Vary runtimes: 0.2 is by 20%."),
    _rate("filesystem", "Of the shared filesystem.  [default: unlimited]"),
    _rate("network", "Of the network between nodes.  [default: unlimited]"),
    click.option(
        "--heavy",
        default=0.2,
        show_default=True,
        metavar="SHARE",
        help="The programs that load either, where the log does not say.",
    ),
    click.option("--scripts", type=PATH, metavar="DIR", help="Job scripts, named by job or id."),
    click.option("--profiles", type=PATH, metavar="DIR", help="Take I/O demand from these."),
    click.option(
        "--io-aware", is_flag=True, help="Also play each strategy holding I/O-heavy jobs."
    ),
)


@click.command()
@click.argument("file", metavar="[LOG]", type=PATH, required=False)
@site_options
@click.option(
    "--qos", metavar="NAME=PRIORITY", multiple=True, callback=_parse_qos, help="For slurm. Repeats."
)
@strategy_option(
    "fcfs, sjf, f1, wfp3, unicep, slurm; or the learned rlscheduler, dras, dras-dql, inspector",
    default="the heuristics",
)
@click.option(
    "--backfill",
    type=one_of("none", "easy", "conservative", "slurm"),
    default="easy",
    show_default=True,
)
@preset_option("rlscheduler")
@click.option(
    "--window",
    "windows",
    metavar="START:COUNT",
    multiple=True,
    callback=parse_windows,
    help="Play only these jobs, on an empty cluster. Repeats; the results are means.",
)
@click.option("--generate", type=click.IntRange(1), metavar="JOBS", help="Instead of a LOG.")
@click.option("--load", type=float, help="Of generated jobs, from 0.01 to 10.  [default: 0.7]")
@click.option("--save-log", type=PATH, metavar="FILE", help="Write all playable jobs, in SWF.")
@_condition_options
@learning_options
@trace_option
@strict_option
@seed_option
@force_option("save_log", "trace", "explain")
@json_option
def batch(
    file: Path | None,
    procs: int | None,
    slurm_conf: Path | None,
    qos: dict[str, int],
    strategies: tuple[str, ...],
    backfill: "Backfill",
    preset: str | None,
    windows: list[tuple[int, int]],
    generate: int | None,
    load: float | None,
    save_log: Path | None,
    io_aware: bool,
    trace: Path | None,
    strict: bool,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare the policies of a batch queue.

    LOG is in the Standard Workload Format, or is the output of `sacct --parsable2`.
    """
    from wfxform.formats.outputs import check_outputs
    from wfxform.formats.swf import write_swf
    from wfxform.formats.trace import write_traces
    from wfxform.model.batch import Generated
    from wfxform.model.errors import BadInput
    from wfxform.sim.job_queue.conditions import Conditions
    from wfxform.sim.job_queue.experiment import simulate_batch
    from wfxform.sim.job_queue.learned.rejections import write_rejections
    from wfxform.sim.job_queue.report import print_batch

    if bool(file) == bool(generate) or (file and load is not None):
        raise BadInput("give either a LOG, or --generate JOBS and perhaps --load.")
    check_outputs([save_log, trace, options["explain"]])
    outcome = simulate_batch(
        file or Generated(generate or 0, *([] if load is None else [load])),
        procs,
        strategies=strategies,
        backfill=backfill,
        preset=preset,
        windows=windows,
        slurm_conf=slurm_conf,
        qos=qos,
        conditions=Conditions(**{name: options[name] for name in _CONDITIONS}),
        io_aware=io_aware,
        learning=learning_from(options),
        keep_traces=trace is not None,
        strict=strict,
        seed=seed,
    )
    written = write_traces(outcome.traces, trace) if trace else []
    if options["explain"]:
        write_rejections(outcome.rejections, options["explain"])
    if save_log:
        write_swf(outcome.log.jobs, outcome.site.procs, save_log)
    if as_json:
        log = outcome.log
        print_json(
            {
                "results": outcome.results,
                "kind": log.kind,
                "jobs": len(log.jobs),
                "procs": outcome.site.procs,
                "backfill": backfill,
                "windows": outcome.windows,
                "traces": written,
                "skipped": log.skipped,
                "notes": log.notes,
            }
        )
    else:
        print_batch(outcome)
