"""Hold back the tasks of a batch until all have pods, so that a strategy sees them together."""

from collections.abc import Container

PATIENCE_S = 20.0
"""A batch that gains nothing for this long is let go. Nextflow may have died in the middle."""


class Batch:
    def __init__(self, now_s: float) -> None:
        self.pods: set[str] = set()
        self.changed_s = now_s
        self.size: int | None = None
        """As the client states it when it ends the batch."""


class Batches:
    def __init__(self) -> None:
        self._open: Batch | None = None
        self._held: list[Batch] = []

    def start(self, now_s: float) -> None:
        self.end(0, now_s)
        self._open = Batch(now_s)
        self._held.append(self._open)

    def add(self, pod: str, now_s: float) -> None:
        if self._open:
            self._open.pods.add(pod)
            self._open.changed_s = now_s

    def discard(self, pod: str) -> None:
        for batch in self._held:
            if pod in batch.pods:
                batch.pods.remove(pod)
                batch.size = batch.size and batch.size - 1

    def end(self, size: int, now_s: float) -> None:
        """Tasks that are still missing may follow."""
        if self._open:
            self._open.size, self._open.changed_s = size, now_s
            if len(self._open.pods) >= size:
                self._open = None

    def held(self, without_pod: Container[str], now_s: float) -> set[str]:
        """The pods to hold back now. `without_pod` names those that have not appeared."""
        self._held = [
            batch
            for batch in self._held
            if now_s - batch.changed_s < PATIENCE_S
            and (
                batch.size is None
                or len(batch.pods) < batch.size
                or any(pod in without_pod for pod in batch.pods)
            )
        ]
        return {pod for batch in self._held for pod in batch.pods}
