"""Fill in the parts of the manual that are written elsewhere, whenever MkDocs builds it.

The command reference comes from click and from the wrapper's usage text, so it cannot fall behind
`--help`. The changelog stays at the top of the repository, where people look for it.
"""

from collections.abc import Iterator
from html import escape
from inspect import cleandoc
from pathlib import Path

import click

from wfxform.cli.main import main
from wfxform_wrapper.options import USAGE

ROOT = Path(__file__).resolve().parent.parent
ON_EVERY_COMMAND = {"help", "as_json"}


def contexts_below(parent: click.Context) -> Iterator[click.Context]:
    """Every subcommand at any depth, in the order of `--help`."""
    if isinstance(group := parent.command, click.Group):
        for name in group.list_commands(parent):
            context = click.Context(group.get_command(parent, name), parent, name)
            yield context
            yield from contexts_below(context)


def section(context: click.Context) -> str:
    command = context.command
    level = "#" * len(context.command_path.split())
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    parts = [f"{level} {context.command_path}", cleandoc(command.help or ""), f"```\n{usage}\n```"]
    records = [
        option.get_help_record(context)
        for option in command.get_params(context)
        if isinstance(option, click.Option) and option.name not in ON_EVERY_COMMAND
    ]
    if rows := [
        f"| <code>{cell(name)}</code> | {cell(meaning)} |"
        for name, meaning in filter(None, records)
    ]:
        parts.append("\n".join(["| Option | Meaning |", "|---|---|", *rows]))
    return "\n\n".join(parts)


def cell(text: str) -> str:
    return escape(text, quote=False).replace("|", "&#124;")


def commands() -> str:
    sections = map(section, contexts_below(click.Context(main, info_name="wfxform")))
    return "\n\n".join([*sections, f"## wfxform-wrap\n\n```\n{USAGE}```"])


def changelog() -> str:
    return (ROOT / "CHANGELOG.md").read_text().replace("](docs/", "](../")


def on_page_markdown(markdown: str, page, **_) -> str:
    if page.file.src_uri == "reference/commands.md":
        return f"{markdown}\n{commands()}"
    if page.file.src_uri == "reference/changelog.md":
        return changelog()
    return markdown
