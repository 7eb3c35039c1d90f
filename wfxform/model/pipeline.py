"""A pipeline's processes as the planner sees them, and what it decides for each."""

from collections.abc import Hashable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from wfxform.model.advice import Forecast

Cause = Literal[
    "split", "no producer", "shared", "report", "collectFile", "not a script", "profile", "run"
]


class CollectedInput(Struct, frozen=True, kw_only=True):
    """The input through which a process takes the files of many tasks."""

    file: str
    line: int
    place: Hashable
    """The same for all inputs that one operator feeds."""
    producers: int
    """How many processes write the files."""
    is_joined_by_engine: bool
    is_shared: bool
    """The same files go to many tasks."""
    by_completion: bool
    """The files come in the order in which their tasks end."""
    is_named_in_script: bool
    command: tuple[str, ...]
    """The first that is given the files, if one can be seen."""


class ProcessCall(Struct, frozen=True):
    """One use of a process. Its file is relative to the main script's folder."""

    name: str
    file: str
    line: int
    collected: CollectedInput | None
    not_a_script: str = ""
    """Why its tasks are no shell script on files, if so."""


class ProcessDecision(Struct, frozen=True):
    task: str
    """The process, by its full name."""
    file: str
    line: int
    cause: Cause
    reason: str
    by_completion: bool = False

    @property
    def is_split(self) -> bool:
        return self.cause == "split"


class Overlay(Struct, frozen=True):
    config: Path
    decisions: list[ProcessDecision]
    forecasts: int
    """Always 0: forecasts are made during the run."""
    notes: list[str]
    predicted: Forecast | None = None
    """The gain for the earlier run, if one was given."""
