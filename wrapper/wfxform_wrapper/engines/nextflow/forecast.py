"""What a reducer will probably be asked to do, judged by what it was asked before.

`collect` and `groupTuple` list files as their producers end. So a forecast knows each
producer's place in the list, and can say what the command becomes in another order:

    cat 1/a.fq 2/b.fq 3/c.fq      if c ends first:      cat 1/c.fq 2/a.fq 3/b.fq
"""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from typing import NamedTuple

from wfxform_wrapper.engines.nextflow.secret_values import SecretValues
from wfxform_wrapper.engines.nextflow.task_files import (
    CAPTURE,
    StagedInput,
    TaskFiles,
    in_task_directory,
    process_of,
    read_task,
    read_text,
)
from wfxform_wrapper.protocol import fingerprint

VERSION = 2
# In a stub run the overlay leaves the script that the stub stands for in this file.
UNSTUBBED = ".command.unstubbed"
_WORD = re.compile(r"""(?:\\.|[^\s'"`;|&<>(),\[\]\\])+""")
# What Nextflow puts a backslash before, when it writes a file's name into a script.
_SPECIAL = re.compile(r"""['" ()\\!&|<>`:;]""")


class Producer(NamedTuple):
    name: str
    files: tuple[tuple[str, str], ...]
    """Each file's name in the producer's directory, and in the reducer's."""

    @property
    def process(self) -> str:
        return process_of(self.name)


class Guess(NamedTuple):
    script: str
    staged: dict[int, tuple[str, ...]]
    """By producer, the names that the reducer gives its files."""

    def is_like(self, other: Guess) -> bool:
        """Whether one early run serves both, its pending inputs being only names so far."""
        return self.script == other.script and self.names() == other.names()

    def names(self) -> set[str]:
        return {name for names in self.staged.values() for name in names}


class TaskForecast(NamedTuple):
    task: TaskFiles
    """With only those inputs that no task writes, and no value that its producers export too."""
    producers: tuple[Producer, ...]
    """In the order in which the reducer lists them."""
    link_mode: str
    refusal: str = ""
    """Why an early result of this script was no good, and would be none again."""

    def family(self) -> list[int]:
        """The producers of the process that has the most."""
        counts = Counter(producer.process for producer in self.producers)
        largest = max(counts, key=counts.__getitem__)
        return [at for at, producer in enumerate(self.producers) if producer.process == largest]

    def has_the_words_of(self, other: TaskForecast) -> bool:
        """Whether the scripts differ at most in the order of their files."""
        mine, theirs = (
            sorted(map(os.path.basename, _WORD.findall(each.task.script.replace("=", " "))))
            for each in (self, other)
        )
        return mine == theirs

    def guess(self, ended: Sequence[int] = ()) -> Guess:
        """The command if the family's members in `ended` come first, and the rest as before."""
        staged = {at: tuple(name for _, name in p.files) for at, p in enumerate(self.producers)}
        places = self.family()
        members = set(places)
        if len({len(self.producers[at].files) for at in places}) > 1:
            return Guess(self.task.script, staged)
        order = dict.fromkeys([*(at for at in ended if at in members), *places])
        keeps_names = all(
            os.path.basename(source) == os.path.basename(name)
            for at in places
            for source, name in self.producers[at].files
        )
        renamed = {}
        for place, at in zip(places, order):
            for (_, name), (source, _) in zip(
                self.producers[place].files, self.producers[at].files
            ):
                own = os.path.join(os.path.dirname(name), os.path.basename(source))
                renamed[name] = own if keeps_names else name
            staged[at] = tuple(renamed[name] for _, name in self.producers[place].files)
        spelt = {**renamed, **{_spelt(old): _spelt(new) for old, new in renamed.items()}}

        def rename(word: re.Match[str]) -> str:
            return "=".join(spelt.get(part, part) for part in _parts(word[0], spelt))

        return Guess(_WORD.sub(rename, self.task.script), staged)


def forecast_of(directory: str) -> TaskForecast:
    """From a finished task. Raises OSError, with the reason, if it cannot run early."""
    task = read_task(directory)
    if os.path.exists(f"{directory}/{UNSTUBBED}"):
        capture = "".join(task.script.partition(CAPTURE)[1:])
        task = task._replace(script=read_text(f"{directory}/{UNSTUBBED}") + capture)
    if obstacle := task.obstacle():
        raise OSError(obstacle)
    mentioned: dict[str, int] = {}
    names = {_spelt(staged.name) for staged in task.inputs}
    for word in _WORD.findall(task.script):
        for part in _parts(word, names):
            mentioned.setdefault(part, len(mentioned))

    def place(staged: StagedInput) -> tuple[float, str]:
        first = min(mentioned.get(n, float("inf")) for n in (staged.name, _spelt(staged.name)))
        return first, _padded(staged.name)

    ready = []
    late: dict[str, list[tuple[str, str]]] = {}
    for staged in sorted(task.inputs, key=place):
        if origin := in_task_directory(staged.source):
            late.setdefault(origin[0], []).append((origin[1], staged.name))
        else:
            ready.append(staged)
    if len(late) < 2:
        raise OSError("its files come from fewer than two tasks")
    producers = tuple(Producer(read_task(path).name, tuple(files)) for path, files in late.items())
    forecast = TaskForecast(task._replace(inputs=tuple(ready)), producers, task.inputs[0].mode)
    member = read_task(list(late)[forecast.family()[0]])
    return forecast._replace(task=forecast.task.without_exports_of(member))


def write_forecast(folder: str, forecast: TaskForecast, occurrence: int) -> None:
    """Tags can repeat, so a task is known by its name and how many had that name before it."""
    os.makedirs(folder, exist_ok=True)
    key = fingerprint.digest([forecast.task.name, str(occurrence)])[:12]
    stem = re.sub(r"\W", "_", forecast.task.process)[-100:]
    hidden = _with_texts(forecast, SecretValues().hide)
    write_json(f"{folder}/{stem}.{key}.json", {"version": VERSION, "forecast": hidden})


def read_forecasts(folder: str) -> list[TaskForecast]:
    """One that is damaged or newer, or whose secret has changed, is as good as none."""
    forecasts, secrets = [], SecretValues()
    for file in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(read_text(f"{folder}/{file}"))
            (name, runner, script, ready, *_), producers, *rest = stored["forecast"]
            if stored["version"] <= VERSION and producers:
                task = TaskFiles(name, runner, script, tuple(map(StagedInput._make, ready)))
                known = (Producer(n, tuple((a, b) for a, b in files)) for n, files in producers)
                forecasts.append(
                    _with_texts(TaskForecast(task, tuple(known), *rest), secrets.restore)
                )
    return forecasts


def write_json(path: str, content: object) -> None:
    """Whole or not at all, and private: a script may hold what its user gave as a parameter."""
    draft = f"{path}.{os.getpid()}.tmp"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as stream:
        json.dump(content, stream, indent=1)
    os.rename(draft, path)


def _with_texts(forecast: TaskForecast, change: Callable[[str], str]) -> TaskForecast:
    task = forecast.task
    changed = task._replace(runner=change(task.runner), script=change(task.script))
    return forecast._replace(task=changed)


def _spelt(name: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", name)


def _parts(word: str, names: Container[str]) -> list[str]:
    """Cut at each `=` that is no part of a name."""
    option, _, value = word.partition("=")
    return [word] if word in names else [option, value] if value in names else word.split("=")


def _padded(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)
