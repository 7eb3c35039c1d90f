"""Real logs hold jobs that cannot be played. Each is counted by reason, or stops a strict read."""

from collections import Counter
from os import PathLike

from wfxform.model.errors import BadInput


class Skips:
    def __init__(self, file: str | PathLike[str] | None, strict: bool) -> None:
        self.counts = Counter[str]()
        self._file, self._strict = file, strict
        self._first: tuple[str, int] | None = None

    def add(self, reason: str, line: int) -> None:
        """`reason` follows "a job with"."""
        if self._strict:
            problem = f"a job with {reason}. Mend it, or drop --strict to skip it."
            raise BadInput(problem, self._file, line)
        self.counts[f"jobs with {reason}"] += 1
        self._first = self._first or (reason, line)

    def nothing_left(self) -> BadInput:
        if not self._first:
            return BadInput("has no jobs.", self._file)
        reason, line = self._first
        return BadInput(f"a job with {reason}. No job can be played.", self._file, line)
