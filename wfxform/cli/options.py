"""The options that several commands share. Each value has the name of the API's keyword."""

from collections.abc import Callable
from pathlib import Path

import click

from wfxform_wrapper.options import GATES

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

# A file that cannot be read is refused by its reader, which also answers in JSON.
PATH = click.Path(path_type=Path, readable=False)


def one_of(*words: str) -> "click.Choice[str]":
    return click.Choice(words, case_sensitive=False)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def file_to_write(given: str) -> Path:
    """The type of an option that names a file to write. `Path` alone would drop a final slash."""
    if given.endswith("/"):
        raise click.BadParameter(f"{given} names a directory. Name the file to write.")
    return Path(given)


def output_option(words: str, required: bool = True) -> Decorator:
    return click.option(
        "-o", "--output", required=required, type=file_to_write, metavar="FILE", help=words
    )


gate_option = click.option(
    "--gate", type=one_of(*GATES), help="Use this gate for every early run.  [default: auto]"
)

# Reading a record.
dag_option = click.option(
    "--dag",
    type=PATH,
    help="A Nextflow run's DAG (DOT, Mermaid or HTML). Default: the one beside the trace.",
)
size_unit_option = click.option(
    "--size-unit",
    metavar="B|KB|KiB|MB|MiB",
    help="The unit of file sizes in WfFormat 1.0 to 1.3. Default: B.",
)
runtimes_option = click.option(
    "--runtimes",
    type=PATH,
    metavar="RECORD",
    help="Take task runtimes from this run or record, by task id.",
)
unknown_runtime_option = click.option(
    "--unknown-runtime",
    "unknown_runtime_s",
    type=float,
    metavar="SECONDS",
    help="Count tasks without a runtime as this.",
)
strict_option = click.option(
    "--strict", is_flag=True, help="Stop at a broken job, instead of skipping it."
)

# Where a workflow runs.
cluster_option = click.option(
    "--cluster", type=PATH, help="A YAML file of machines, storage and engine."
)
latency_option = click.option(
    "--latency",
    "latency_s",
    type=float,
    metavar="SECONDS",
    help="The engine's delay for one job. [default: from the record]",
)
early_slot_option = click.option(
    "--early-slot",
    type=one_of("lent", "held", "deferred"),
    help="A blocked early run's slot: lent as in `run`, held as under Pegasus, or deferred as in "
    "`run --on dagman|slurm`.  [default: as the record's engine does, else lent]",
)
site_options = together(
    click.option("--procs", type=click.IntRange(1), help="Processors.  [default: as the log says]"),
    click.option(
        "--slurm-conf", type=PATH, help="The weights for slurm, and without --procs the nodes."
    ),
)

# Unequal nodes.
nodes_option = click.option(
    "--nodes", type=PATH, multiple=True, metavar="FILE", help="What `benchmark` wrote. Repeats."
)
history_option = click.option(
    "--history",
    type=PATH,
    multiple=True,
    help="Profiles, a run, a trace or a learned.json to learn from. Repeats.",
)
labels_option = click.option("--labels", type=PATH, help="Steer jobs by what `label` wrote.")
require_option = click.option(
    "--require", is_flag=True, help="Run each labelled task only on its best group of nodes."
)
hosts_option = click.option(
    "--hosts", is_flag=True, help="Tell nodes apart by name, where you cannot label them."
)

# Simulations.
seed_option = click.option("--seed", type=int, default=0, show_default=True, help="For all chance.")
trace_option = click.option(
    "--trace", type=PATH, help="Write traces for `report`: a directory, or one .json."
)


def strategy_option(names: str, default: str = "all") -> Decorator:
    words = f"{names}. Repeats.  [default: {default}]"
    return click.option("--strategy", "strategies", metavar="NAME", multiple=True, help=words)


def preset_option(name: str) -> Decorator:
    return click.option("--preset", type=one_of(name), help="Follow another simulator's model.")


def _use_conf(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path:
        from wfxform.engines.pegasus.properties import pegasus_conf

        context.with_resource(pegasus_conf(path))


conf_option = click.option(
    "--conf",
    type=PATH,
    metavar="FILE",
    callback=_use_conf,
    expose_value=False,
    help="Pegasus's properties, as for pegasus-plan.",
)
