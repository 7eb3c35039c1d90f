"""Commands and file lists as Python callers give them. Text is never taken letter by letter."""

import os
from collections.abc import Iterable
from pathlib import Path

from wfxform.model.errors import BadInput

PathLike = str | os.PathLike[str]
Files = PathLike | Iterable[PathLike]


def file_names(files: Files) -> list[str]:
    several = [files] if isinstance(files, str | os.PathLike) else files
    return [os.fspath(file) for file in several]


def paths_of(files: Files) -> list[Path]:
    return list(map(Path, file_names(files)))


def names_of(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def command_words(command: Iterable[PathLike]) -> list[str]:
    if isinstance(command, str):
        raise BadInput('give the command as a list of words, such as ["sh", "-c", script].')
    return [os.fspath(word) for word in command]


def refuse_options(given: dict[str, object], why: str) -> None:
    """`given` is by flag."""
    if flag := next((name for name, value in given.items() if value), None):
        raise BadInput(f"--{flag} {why}.")
