"""`wfxform serve`"""

from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import nodes_option
from wfxform.cli.output import json_option, print_json

_PATH = click.Path(path_type=Path, readable=False)


@click.command(context_settings={"show_default": True})
@click.option("--port", type=click.IntRange(0, 65535), required=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="Any but loopback needs --secret-file.")
@click.option(
    "--secret-file", type=_PATH, metavar="FILE", help="Holds the word that every path begins with."
)
@click.option(
    "--kubeconfig",
    type=_PATH,
    metavar="FILE",
    help="The cluster.  [default: as kubectl finds it, or the pod's own account]",
)
@click.option("--namespace", metavar="NAME", help="Bind pods only here.  [default: in all]")
@click.option(
    "--scheduler-name",
    metavar="NAME",
    default="workflow-scheduler",
    help="As k8s.scheduler.name in Nextflow's config.",
)
@nodes_option
@click.option(
    "--work-dir",
    type=_PATH,
    metavar="DIR",
    multiple=True,
    help="Read the tasks' usage under this directory, and nowhere else. Repeats.",
)
@click.option(
    "--dir",
    "directory",
    type=_PATH,
    metavar="DIR",
    default="wfxform-serve",
    help="Keeps the runs, their traces and what is learned.",
)
@click.option(
    "--max-request-mib", type=click.IntRange(1), default=16, help="Refuse a larger request."
)
@json_option
def serve(port: int, as_json: bool, **options: Any) -> None:
    """Place Nextflow's pods on Kubernetes nodes, as a Common Workflow Scheduler.

    Point the nf-cws plugin's cws.dns at this server. Each run chooses its own cws.strategy. The
    server runs until it gets TERM or Ctrl-C, and goes on with its runs when it is started again.
    """
    import logging
    import signal
    import sys

    from wfxform.api.serve import serve

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    log = logging.getLogger("wfxform")
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    def announce(url: str) -> None:
        log.info("Listening on %s%s", url, "/SECRET" if options["secret_file"] else "")
        if as_json:
            print_json({"url": url, "directory": str(options["directory"])})

    serve(port, on_ready=announce, **options)
