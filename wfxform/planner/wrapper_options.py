"""Spell the wrapper's options so that every engine hands them over intact.

Engines join a job's arguments and split them again, so an odd name is percent-encoded. They
also limit a command's length, so a long list moves to a file that `@FILE` names.
"""

import re
from collections.abc import Iterable
from hashlib import sha256
from itertools import takewhile
from pathlib import PurePath
from urllib.parse import quote

from msgspec.structs import replace

from wfxform.model.quoting import may_be_misread
from wfxform.model.workflow import FileUse, Task, Workflow

MAX_INLINE_BYTES = 32 * 1024
OPTION_FILE = re.compile(r"wfxform-[0-9a-f]{16}\.args")

_MOVABLE = ("--input=", "--growing=", "--source=", "--ready=", "--output=", "--neighbour=")
# A variable stays as it is, so that the engine expands it here as it does in the job's files.
_VARIABLE = re.compile(r"((?<!\\)\$\{[\w.]+\})")
_PLAIN = re.compile(r"(?:[A-Za-z0-9_./+=,:@%-]|\$\{[\w.]+\})*")


def spell(verb: str, options: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    pairs = list(options)
    if all(_PLAIN.fullmatch(value) for _, value in pairs):
        return (verb, *(f"--{name}={value}" for name, value in pairs))
    return (verb, "--encoded", *(f"--{name}={_encode(value)}" for name, value in pairs))


def named_by(task: Task, option: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that the task's wrapper is given as this option, outside any `@FILE`."""
    words = set(takewhile("--".__ne__, task.arguments))
    return [n for n in names if f"--{option}={_encode(n) if '--encoded' in words else n}" in words]


def move_long_options(workflow: Workflow, directory: PurePath) -> tuple[Workflow, dict[str, bytes]]:
    """The workflow with `@FILE`s as inputs, and the files that must be put in `directory`."""
    tasks, files = dict(workflow.tasks), {}
    for task in workflow.tasks.values():
        if task.role != "plain" and (moved := _moved(task)):
            tasks[task.id], content = moved
            files[tasks[task.id].inputs[-1].name] = content
    if not files:
        return workflow, files
    replicas = {**workflow.replicas, **{name: str(directory / name) for name in files}}
    return replace(workflow, tasks=tasks, replicas=replicas), files


def _moved(task: Task) -> tuple[Task, bytes] | None:
    words = task.arguments
    end = len(words) if task.role == "release" or "--" not in words else words.index("--")
    # Nothing expands a variable in the file, and the verb and spool read best in place.
    movable = [
        index
        for index, word in enumerate(words[:end])
        # A source belongs to the word before it.
        if word.startswith(_MOVABLE)
        and "${" not in (words[index - 1] + word if word.startswith("--source=") else word)
    ]
    length = sum(len(words[index]) + 1 for index in movable)
    if length <= MAX_INLINE_BYTES and not may_be_misread(words[end + 2 :], task.outputs, length):
        return None
    content = "".join(f"{words[index]}\n" for index in movable).encode()
    # Named after its content, so that it never replaces another workflow's file.
    name = f"wfxform-{sha256(content).hexdigest()[:16]}.args"
    gone = set(movable)
    staying = (word for index, word in enumerate(words[:end]) if index not in gone)
    arguments = (*staying, f"@{name}", *words[end:])
    return replace(task, arguments=arguments, inputs=(*task.inputs, FileUse(name))), content


def _encode(value: str) -> str:
    # The engine reads `\${` as the text `${`.
    return "".join(
        part if index % 2 else quote(part.replace("\\${", "${"))
        for index, part in enumerate(_VARIABLE.split(value))
    )
