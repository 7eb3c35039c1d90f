"""`wfxform nextflow`."""

import os
import signal

import click


class _Verbatim(click.Command):
    """Every word is Nextflow's, `--` and `--help` too."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args in ([], ["--help"]):
            return super().parse_args(ctx, ["--help"])
        ctx.params["arguments"] = tuple(args)
        return []


@click.command(cls=_Verbatim, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def nextflow(arguments: tuple[str, ...]) -> None:
    """Run `nextflow ARGUMENTS` with early start.

    The arguments, the output and the status are Nextflow's own. A run ends with a few lines on
    stderr, which say what each reducer gained, or why it ran plainly.
    """
    from wfxform.api.nextflow import nextflow_command
    from wfxform_wrapper.protocol.job import inherited_environment

    command = nextflow_command(arguments)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(command[0], command, inherited_environment())
