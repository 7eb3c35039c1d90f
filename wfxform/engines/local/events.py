"""What the executor's state machine is told, and what it asks for in return."""

from msgspec import Struct

from wfxform.model.workflow import TaskId


class Ended(Struct, frozen=True, gc=False):
    """A launched task is over."""

    task: TaskId
    succeeded: bool


class Blocked(Struct, frozen=True, gc=False):
    """A start gave up its slot to wait for `file`."""

    start: TaskId
    file: str


class Grown(Struct, frozen=True, gc=False):
    """The input that a blocked start waits for is not complete, but has more for it to read."""

    start: TaskId


class Launch(Struct, frozen=True, gc=False):
    """Run one attempt at a plain task, a start or a finish."""

    task: TaskId


class Publish(Struct, frozen=True, gc=False):
    """Perform a release, which takes no slot and no time."""

    release: TaskId


class Grant(Struct, frozen=True, gc=False):
    """Answer one `Blocked`: the start has its input and a slot."""

    start: TaskId
    file: str


class Cancel(Struct, frozen=True, gc=False):
    """Nobody will adopt this start's work: end it. An `Ended` follows."""

    start: TaskId


Event = Ended | Blocked | Grown
Instruction = Launch | Publish | Grant | Cancel
