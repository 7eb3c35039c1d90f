"""The `wfxform` command.

Command modules import their work inside the command, so that `--help` stays quick.
"""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

COMMANDS = (
    "demo nextflow profile transform run status cancel verify doctor "
    "inspect convert advise simulate benchmark label serve report zipapp train workload"
).split()


class Commands(click.Group):
    """Finds `NAME` in `wfxform.cli.NAME`, and turns bad input into one line and status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"wfxform.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        from wfxform.cli.output import refuse
        from wfxform.model.errors import BadInput, TaskFailed

        try:
            return super().invoke(ctx)
        except BadInput as error:
            refuse(ctx, str(error))
        except TaskFailed as error:
            refuse(ctx, str(error), status=1)
        except BrokenPipeError:
            raise
        except OSError as error:
            refuse(ctx, f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wfxform")
def main() -> None:
    """Make existing workflows finish sooner by starting their reducers early."""
    # A user's names may hold letters that the terminal's encoding lacks.
    if isinstance(sys.stdout, TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")
