"""How each reducer of a run fared: the stored record, and the lines with which the run ends."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from wfxform.model.advice import Forecast
from wfxform.model.wording import counted, duration, short_names, visible

OUTCOMES = "outcomes.json"
_MOST_LINES = 12
_PAGE = '"Why was my task not started early?"'
# By a few words of the reason. Any other reason is on the page.
_ADVICE = {
    "could overlap": "Nothing needs doing.",
    "waiting for the cores": "It can gain only with more cores.",
    "given to --from": "If this run is unlike that one, give it to `wfxform transform`.",
    "before its last input": "Its tool needs all of its files before it can work.",
    "in another order": "Sort its files, as with toSortedList.",
    "could not begin before": "It gains only if its producers end some time apart.",
    "other early runs": "Raise localRuns in an overlay from `wfxform transform`.",
    "stageInMode": "Use stageInMode 'symlink'.",
    "path of its directory": "A tool that asks where it runs cannot start early.",
    "where its directory is": "Avoid pwd, $PWD and ../ in its script.",
    "not run in advance": "Let that code do nothing but compute its value.",
    "collectFile": "If it takes long, join those files in a process.",
    "profile": "To try anyway, use `wfxform transform --split`.",
    "beforeScript": "Let it do nothing but set up the environment.",
    "not been pulled": "Pull the image before the run.",
    "changed after the early run": "Publish its inputs with mode 'copy'.",
}


class ReducerOutcome(msgspec.Struct, frozen=True):
    task: str
    adopted: bool
    reason: str
    directory: str = ""
    saved_s: float = 0.0
    """By how much the task was shorter than its tool's own time."""
    usage: dict[str, object] | None = None


class StoredForecast(msgspec.Struct, frozen=True):
    forecast: Forecast
    work: str
    """A digest of the run that it was made from."""


class RunOutcomes(msgspec.Struct, omit_defaults=True):
    version: int
    gathers: list[ReducerOutcome]
    predicted: StoredForecast | None = None


def read_outcomes(path: Path) -> list[ReducerOutcome]:
    return msgspec.json.decode(path.read_bytes(), type=RunOutcomes).gathers if path.exists() else []


def read_prediction(path: Path) -> StoredForecast | None:
    """Of an overlay, or of a run's record. Nothing depends on it, so it may be lost."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=RunOutcomes).predicted
    return None


def write_privately(path: str, content: object) -> None:
    """Whole or not at all. A run goes on without its record."""
    draft = f"{path}.{os.getpid()}.tmp"
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
            stream.write(msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n")
        os.rename(draft, path)


def closing_lines(outcomes: Sequence[ReducerOutcome], record: str) -> str:
    """A line for the tasks of a process that fared alike."""
    if not outcomes:
        return "wfxform: no reducer ran.\n"
    alike: dict[tuple[bool, str, str], list[ReducerOutcome]] = {}
    for outcome in outcomes:
        process = outcome.task.partition(" (")[0]
        alike.setdefault((not outcome.adopted, process, outcome.reason), []).append(outcome)
    short = short_names(process for _, process, _ in alike)
    adopted = sum(outcome.adopted for outcome in outcomes)
    lines = [f"wfxform: {adopted} of {counted(len(outcomes), 'reducer')} adopted an early run."]
    for (is_plain, process, reason), tasks in sorted(alike.items())[:_MOST_LINES]:
        tag = f" ({len(tasks)} tasks)" if tasks[1:] else tasks[0].task.removeprefix(process)
        name = short.get(process, process) + tag
        saved_s = sum(task.saved_s for task in tasks)
        saved = f"up to {duration(saved_s)}" if saved_s else "no time"
        advice = next((text for words, text in _ADVICE.items() if words in reason), "")
        fate = f"ran plainly: {reason}. {advice or f'See {_PAGE} in the manual.'}"
        fate = fate if is_plain else f"started early, which saved {saved}."
        lines.append(f"  {visible(name)} {visible(fate)}")
    if len(alike) > _MOST_LINES:
        lines.append(f"  The others are in {record}.")
    return "\n".join(lines) + "\n"
