"""The ways in which an early run pauses or ends without a result."""

from __future__ import annotations

from collections.abc import Callable


class Discard(Exception):
    """The early run cannot stand in for a plain one. The message says why."""


class Unavailable(Exception):
    """A gate cannot be used here. Raised before the tool starts, so that another can be tried."""


class Pending(Exception):
    """The tool reached for an input that is not released yet."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name
        self.entry: str | None = None
        """The name that the kernel will look up for it, if the call is left as it is."""
        self.has_grown: Callable[[], bool] | None = None
        """For a growing input: whether the call can be answered without the release."""
        self.pause_s = 0.0
        """How long to let it grow between two looks."""
        self.shows_times = True


class Outdated(Exception):
    """The tool must begin again, as when an input is newer than the start of its wall clock."""
