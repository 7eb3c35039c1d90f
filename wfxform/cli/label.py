"""`wfxform label`"""

from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import PATH, history_option, hosts_option, nodes_option, require_option
from wfxform.cli.output import force_option, json_option, print_json


@click.command()
@click.option("-o", "--output", type=PATH, metavar="DIR", required=True, help="For the labels.")
@nodes_option
@history_option
@require_option
@hosts_option
@click.option(
    "--site-config",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Keep this Nextflow config's clusterOptions. Repeats.  [default: nextflow.config]",
)
@click.option("--site-options", metavar="TEXT", help="The clusterOptions that every job needs.")
@force_option("output")
@json_option
def label(output: Path, as_json: bool, **options: Any) -> None:
    """Match heavy tasks with fast nodes, in words that engines act on.

    Without --nodes, the nodes' speeds are learned from the history. Pass DIR to `transform` or
    `run` as --labels, or one of its configs to Nextflow.
    """
    from wfxform.api.label import label

    result = label(output, **options)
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
