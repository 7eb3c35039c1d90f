"""`wfxform label`"""

from pathlib import Path

import click

from wfxform.cli.label_options import history_option, hosts_option, nodes_option, require_option
from wfxform.cli.output import force_option, json_option, print_json

_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.option("-o", "--output", type=_PATH, metavar="DIR", required=True, help="For the labels.")
@nodes_option
@history_option
@require_option
@hosts_option
@click.option(
    "--site-config",
    type=_PATH,
    multiple=True,
    metavar="FILE",
    help="Keep this Nextflow config's clusterOptions. Repeats.  [default: nextflow.config]",
)
@click.option("--site-options", metavar="TEXT", help="The clusterOptions that every job needs.")
@force_option("output")
@json_option
def label(
    output: Path,
    nodes: tuple[Path, ...],
    history: tuple[Path, ...],
    require: bool,
    hosts: bool,
    site_config: tuple[Path, ...],
    site_options: str | None,
    as_json: bool,
) -> None:
    """Match heavy tasks with fast nodes, in words that engines act on.

    Without --nodes, the nodes' speeds are learned from the history. Pass DIR to `transform` or
    `run` as --labels, or one of its configs to Nextflow.
    """
    from wfxform.api.label import label

    result = label(
        output,
        nodes=nodes,
        history=history,
        require=require,
        hosts=hosts,
        site_options=site_options,
        site_config=site_config,
    )
    if as_json:
        labels = result.labels
        print_json(
            {
                "groups": labels.groups,
                "tasks": labels.tasks,
                "prefers": {
                    n: [group.name for group in labels.preference(n)] for n in labels.tasks
                },
                "learned": result.learned,
                "files": list(map(str, result.files)),
                "notes": result.notes,
            }
        )
        return
    from wfxform.report.labels import print_labels
    from wfxform.report.summary import print_remarks

    print_labels(result.labels, {n: (s.speed, s.low, s.high) for n, s in result.learned.items()})
    print_remarks({}, [*result.notes, f"Wrote {len(result.files)} files to {output}."])
