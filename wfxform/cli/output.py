"""What all commands print alike: one JSON object on stdout, and errors on stderr."""

import json
import sys
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

import click

from wfxform.formats.file_scope import file_scope, note_inputs

Callback = Callable[..., None]


def _remember(ctx: click.Context, _: click.Parameter, as_json: bool) -> bool:
    ctx.meta["json"] = as_json
    return as_json


json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_remember, help="Print one JSON object."
)


def force_option(*outputs: str) -> Callable[[Callback], Callback]:
    """For a command that writes to the parameters `outputs`. Its other paths are its inputs."""

    def decorate(callback: Callback) -> Callback:
        @click.option(
            "--force", is_flag=True, help="Replace a file even if you wrote or edited it."
        )
        @wraps(callback)
        def scoped(force: bool, **given: Any) -> None:
            with file_scope(force):
                for name in given.keys() - outputs:
                    values = given[name] if isinstance(given[name], tuple) else [given[name]]
                    note_inputs(*(value for value in values if isinstance(value, Path)))
                callback(**given)

        return scoped

    return decorate


def print_json(fields: Mapping[str, object]) -> None:
    """Values may be model records."""
    import msgspec

    click.echo(json.dumps(fields, default=msgspec.to_builtins))


def refuse(ctx: click.Context, problem: str, status: int = 2) -> NoReturn:
    click.echo(problem, err=True)
    if ctx.meta.get("json"):
        print_json({"error": problem})
    sys.exit(status)
