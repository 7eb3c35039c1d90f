r"""Which reducers start early, and how their inputs are released.

    A    B    C          A        B        C      R.start
     \   |   /           |\       |\       |\        :
         R        ==>    | rel.1  | rel.2  | rel.3...:   (dots: files in the spool)
                         +------- R -------+ <.......:

A plan names no engine: the transformer applies it and the simulator plays it.
"""

from collections.abc import Mapping

from msgspec import Struct

from wfxform.model.workflow import TaskId

# Reasons to keep a task that say nothing of how its early run would fare.
KEPT = "it had nothing to gain in the run given to --from"
BUSY = "other tasks were waiting for the cores that it would take"


class Touch(Struct, frozen=True, gc=False):
    """The reducer first needs `file` after this share (0 to 1) of its own work."""

    file: str
    share: float


class Stream(Struct, frozen=True, gc=False):
    """A late input that is read while it is written, in equal parts. Its end needs the release."""

    file: str
    producer: TaskId
    reading: tuple[float, ...]
    """The share of its own work after which the reducer needs each part, and then the end."""
    writing: tuple[float, ...]
    """The share of its own work after which the producer begins each part."""
    size_bytes: float = 0.0
    batch_s: float = 0.0
    """The reducer's work on one batch, which it begins only when it has read all of that."""


class Release(Struct, frozen=True, gc=False):
    """An added job that publishes `inputs` once all of `producers` have succeeded."""

    id: TaskId
    inputs: tuple[str, ...]
    producers: tuple[TaskId, ...]


class Split(Struct, frozen=True):
    """One reducer's early run. The reducer keeps its id and parents, and becomes the finish."""

    reducer: TaskId
    start_id: TaskId
    start_parents: tuple[TaskId, ...]
    ready_inputs: tuple[str, ...]
    """Inputs that are complete when the start begins, and so need no release."""
    releases: tuple[Release, ...]
    touches: tuple[Touch, ...]
    """Every released input, in read order."""
    runtime_s: float | None = None
    neighbours: tuple[str, ...] = ()
    """Other tasks' files that a listing of the working directory may show."""
    reason: str = ""
    wait_s: float = 0.0
    """The predicted time from the start's beginning to its last input; 0 if there is none."""
    streams: tuple[Stream, ...] = ()
    as_pipes: bool = False
    """The user has promised that the tool gives the same result when the streams are pipes."""
    stdout_bytes: float = 0.0
    """How much the tool is expected to print."""


class Kept(Struct, frozen=True):
    """A candidate that stays as it is."""

    task: TaskId
    reason: str


class SplitPlan(Struct, frozen=True):
    splits: tuple[Split, ...] = ()
    priorities: Mapping[TaskId, int] = {}
    """New priorities for producers, so that they finish in their reducer's read order."""
    kept: tuple[Kept, ...] = ()
