"""`wfxform zipapp`."""

from pathlib import Path

import click

from wfxform.cli.options import output_option
from wfxform.cli.output import force_option, json_option, print_json


@click.command()
@output_option("The file to write.")
@click.option(
    "--python",
    "pythons",
    multiple=True,
    metavar="PROGRAM",
    help="Add bytecode for this Python's version, which then starts faster. Repeats.",
)
@click.option(
    "--interpreter",
    metavar="PATH",
    help="Python as the workers see it.  [default: python3 on the task's PATH]",
)
@force_option("output")
@json_option
def zipapp(output: Path, pythons: tuple[str, ...], interpreter: str | None, as_json: bool) -> None:
    """Write the wrapper as one file that needs only Python 3.9."""
    from wfxform.api.zipapp import zipapp

    built = zipapp(output, pythons=pythons, interpreter=interpreter)
    if as_json:
        print_json(
            {
                "output": str(output),
                "size_bytes": built.size_bytes,
                "sha256": built.sha256,
                "bytecode": built.bytecode,
            }
        )
    else:
        click.echo(
            f"Wrote {click.format_filename(output)} ({built.size_bytes // 1024} KiB, with bytecode "
            f"for {', '.join(built.bytecode)}). Give it to `wfxform transform --wrapper`.",
            err=not output.is_file(),
        )
