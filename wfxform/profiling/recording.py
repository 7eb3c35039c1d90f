"""What a command did, before any judgement. It holds no arguments and no environment."""

from msgspec import Struct

from wfxform.model.profile import Usage

SHADOW_FOLDER = "shadow"
"""Its name, beside the recordings of a run."""


class FileEvents(Struct):
    """One real path. Times count from the command's start, without the tracer's own."""

    first_touch_s: float
    last_use_s: float
    existed: bool
    """At the first touch."""
    size_bytes: int = 0
    is_directory: bool = False
    alias: str | None = None
    """The path that the command gave, if it led here through a symbolic link."""
    first_open_s: float | None = None
    last_open_s: float = 0.0
    first_close_s: float | None = None
    read_bytes_at_first_close: int = 0
    read_bytes: int = 0
    written_bytes: int = 0
    sequential: bool = True
    changed: bool = False
    removed: bool = False
    executed: bool = False
    listed: bool = False
    size_was_asked: bool = False
    """Before most of it was read, and in a way that a growing file could not answer."""
    positions: list[tuple[float, int]] = []
    """Samples of the time, and of how far it had been read or written."""


class Recording(Struct, frozen=True):
    status: int
    workdir: str
    temporary_roots: list[str]
    usage: Usage
    traced_s: float
    """Wall time from the launch, with the tracer's own."""
    files: dict[str, FileEvents]
    """In order of first touch."""
    reaches_out: str | None
    """The first thing that it did and no early run may do, such as a network connection."""
    was_denied: bool = False
    """Whether the profiler made a call fail, which may be why the command failed."""
    agrees_as_pipe: bool | None = None
    """Whether it gave the same bytes with pipes for its late inputs, if that was tried."""


def lineage(path: str) -> list[str]:
    """The path and the directories above it, nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:end]) or "/" for end in range(len(parts), 0, -1)]
