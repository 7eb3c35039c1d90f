"""How an engine changes the nodes and the order of jobs that are waiting in its queue."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress

from wfxform.engines.batch.job_files import JobFiles, JobReport
from wfxform.engines.batch.scheduler import Busy, QueueStatus, Refused, call
from wfxform.engines.batch.submission import Submission
from wfxform.model.labels import Labels, Steering

CALLS_PER_POLL = 20
_IDS_PER_CALL = 500


class QueueEditor(ABC):
    def __init__(
        self, submission: Submission, job_files: JobFiles, cores: Mapping[str, int]
    ) -> None:
        self._submission, self._job_files, self._cores = submission, job_files, cores

    @abstractmethod
    def place(
        self, labels: Labels | None, done: Mapping[int, JobReport], queue: QueueStatus
    ) -> None:
        """Follow what has been learned so far. None is nothing yet."""

    @abstractmethod
    def keep_to(
        self, steering: Steering, done: Mapping[int, JobReport], queue: QueueStatus
    ) -> None:
        """Do for the submission's own labels what the jobs' options cannot."""

    @abstractmethod
    def reorder(self, numbers: Sequence[int], place: int) -> bool:
        """The lowest place goes first. False if it is worth asking again."""

    @abstractmethod
    def release(self) -> None:
        """Leave no job kept from any node. Raises Busy if that is in doubt."""

    def _call(self, words: Sequence[str], environment: Mapping[str, str] | None = None) -> bool:
        """False if it is worth asking again."""
        try:
            with suppress(Refused, OSError):  # Most often, the job has begun meanwhile.
                call(words, self._job_files.folder, environment=environment)
        except Busy:
            return False
        return True


def chunks(numbers: list[int]) -> list[list[int]]:
    return [numbers[at : at + _IDS_PER_CALL] for at in range(0, len(numbers), _IDS_PER_CALL)]
