"""The files through which the client and the workers of one submission talk.

    orders/N    what job N is to do
    orders/N.M  a second name for the order of start N, once job M, which it awaits, has begun
    owners/N    a link that names the one engine job which may do it
    begun/N     its attempts so far
    ended/N     its attempts, once it has succeeded or has no retry left
    engine/     the jobs' own streams, and the engine's files

Each appears whole, by rename or symlink. Users' text is only ever in an order, so no engine
parses it.
"""

import json
import os
from contextlib import suppress
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from wfxform.model.workflow import Role
from wfxform_wrapper.protocol.records import refresh

FOLDERS = ("orders", "owners", "begun", "ended", "engine")
BEAT_S = 30.0
"""How often a parent of early runs shows that it is alive. Thousands may be running, and an
engine takes minutes to requeue the job of a lost machine."""
Mark = Literal["submitted", "cancelled", "collected"]
_Record = TypeVar("_Record")


class Output(Struct, frozen=True, array_like=True):
    name: str
    optional: bool
    is_input: bool
    delivery: Literal["", "copy", "link"]


class Order(Struct, frozen=True, kw_only=True, omit_defaults=True):
    role: Role
    work: str
    output: str
    program: str
    argv: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] = ()
    stdin: str | None = None
    stdout: str | None = None
    stderr: str | None = None
    log: str
    """The path of its logs, without the attempt's number and `.out` or `.err`."""
    first_attempt: int = 1
    retries: int = 0
    parents: tuple[int, ...] = ()
    outputs: tuple[Output, ...] = ()
    releases: dict[str, list[str]] = {}
    """For a parent of early runs: what it publishes to each spool."""
    awaited_by: tuple[tuple[int, int], ...] = ()
    """Each start that waits for this job to begin, and for how many jobs it waits so."""
    spool: str = ""
    producers: dict[str, int] = {}
    """For a start: the job that writes each late input, unless an earlier run did."""
    streams: dict[str, int | None] = {}
    """For a start: each growing input, and its producer's own start if it has one."""
    beat_s: float = BEAT_S


class Wait(Struct, frozen=True, array_like=True):
    """A start was seen waiting for a job between two times. It may have waited a poll longer."""

    producer: int | None
    since: float
    seen: float


class Attempt(Struct, frozen=True, omit_defaults=True):
    """Times are in seconds since the epoch, on the worker's clock."""

    number: int
    machine: str
    began: float
    seen: float
    """Its end, or its last sign of life."""
    status: int | None = None
    """None while it runs, and for ever if its worker is lost."""
    reason: str = ""
    waits: tuple[Wait, ...] = ()
    waited_s: float = 0.0
    """For a finish: how long it waited for its early run."""


class FinishOutcome(Struct, frozen=True, array_like=True):
    adopted: bool
    gate: str | None
    reason: str


class JobReport(Struct, frozen=True, omit_defaults=True):
    attempts: tuple[Attempt, ...]
    outputs: dict[str, str | None] | None = None
    """Their stamps, if the job has succeeded."""
    verdict: FinishOutcome | None = None

    @property
    def succeeded(self) -> bool:
        return self.outputs is not None


class JobFiles:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def write(self, name: str, record: object) -> None:
        # The standard encoder, since msgspec's refuses arguments that are not UTF-8.
        text = json.dumps(msgspec.to_builtins(record))
        draft = f"{self.folder}/engine/.draft-{os.urandom(8).hex()}"
        with open(draft, "x") as file:
            file.write(text)
        os.rename(draft, f"{self.folder}/{name}")

    def read(self, name: str, kind: type[_Record]) -> _Record | None:
        """None if it is missing, or was torn by a crash of the machine that wrote it."""
        path = f"{self.folder}/{name}"
        refresh(os.path.dirname(path))
        try:
            with open(path) as file:
                return msgspec.convert(json.load(file), kind)
        except (FileNotFoundError, ValueError, msgspec.ValidationError):
            return None

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(f"{self.folder}/{name}")

    def numbers(self, folder: str) -> set[int]:
        return {int(name) for name in os.listdir(f"{self.folder}/{folder}") if name.isdecimal()}

    def report(self, number: int) -> JobReport | None:
        return self.read(f"ended/{number}", JobReport) or self.read(f"begun/{number}", JobReport)

    def has_succeeded(self, number: int) -> bool:
        report = self.read(f"ended/{number}", JobReport)
        return bool(report and report.succeeded)

    def count_as_begun(self, number: int, start: int) -> int:
        """Returns how many of the jobs that the start awaits have begun, with this one.

        The count of a file's names is atomic on NFS too, and costs the same for any number of jobs.
        """
        order = f"{self.folder}/orders/{start}"
        os.link(order, f"{order}.{number}")
        with open(order) as file:  # Opening makes an NFS client ask the server.
            return os.fstat(file.fileno()).st_nlink - 1

    def own(self, number: int, engine_job: str) -> str:
        """The job's owner: the first engine job that anyone proposed."""
        with suppress(FileExistsError):
            os.symlink(engine_job, f"{self.folder}/owners/{number}")
        return self.owner(number)

    def owner(self, number: int) -> str:
        return os.readlink(f"{self.folder}/owners/{number}")

    def mark(self, mark: Mark) -> None:
        self.write(mark, True)

    def has(self, mark: Mark) -> bool:
        return bool(self.read(mark, bool))
