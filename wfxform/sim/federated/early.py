"""Start a reducer before its last parent has ended, as `transform` does under a batch engine.

The early run keeps its worker, so it is queued only once that parent runs, which rules out a
deadlock, and only so late that by the estimates it will not have to wait.
"""

from collections.abc import Iterator

from wfxform.sim.federated.outcomes import NOT_STARTED, Outcomes


class EarlyStarts:
    def __init__(self, outcomes: Outcomes, parents_left: list[int], share: float) -> None:
        self._outcomes, self._tasks = outcomes, outcomes.tasks
        self._parents_left, self._share = parents_left, share
        self._message_s = outcomes.federation.message_s
        self._awaited = [0] * len(parents_left)
        """The sum of a reducer's parents that have not ended: with one left, that parent."""
        self.concerns = [count > 1 for count in parents_left]
        """The reducers and their parents. The model need not ask about any other task."""
        for parent, children in enumerate(self._tasks.children):
            for child in children:
                if parents_left[child] > 1:
                    self._awaited[child] += parent
                    self.concerns[parent] = True
        self._unreleased: set[int] = set()
        self._held: dict[int, object] = {}

    def after_launch(self, task: int, now_s: float) -> Iterator[tuple[float, int]]:
        """When to queue each reducer that now waits for this task alone."""
        for child in self._tasks.children[task]:
            if self._parents_left[child] == 1 and self._tasks.parent_count[child] > 1:
                yield self._due_s(child, now_s), child

    def after_parent(self, parent: int, child: int, now_s: float) -> float | None:
        """When to queue the child early, or, after its last parent, when its release arrives."""
        if self._tasks.parent_count[child] == 1:
            return None
        self._awaited[child] -= parent
        left = self._parents_left[child]
        if left == 1 and self._outcomes.start_s[self._awaited[child]] != NOT_STARTED:
            return self._due_s(child, now_s)
        return now_s + self._message_s if not left and child in self._unreleased else None

    def begins(self, reducer: int) -> bool:
        """False if the parent ended sooner than estimated, and the reducer was queued as usual."""
        if self._parents_left[reducer]:
            self._unreleased.add(reducer)
        return reducer in self._unreleased

    def holds(self, task: int, ending: object) -> bool:
        """Whether a task that was just launched must wait for a release; `ending` is kept."""
        if task in self._unreleased:
            self._held[task] = ending
        return task in self._unreleased

    def release(self, reducer: int, arrives_s: float) -> tuple[float, object] | None:
        """When the reducer ends, with its `ending`; None if it has not got a worker yet."""
        self._unreleased.remove(reducer)
        if reducer not in self._held:
            return None
        duration_s = self._tasks.duration_s[reducer]
        reached_s = self._outcomes.start_s[reducer] + self._share * duration_s
        resumed_s = max(reached_s, arrives_s)
        self._outcomes.waits_s[reducer] = reached_s, resumed_s
        return resumed_s + (1 - self._share) * duration_s, self._held.pop(reducer)

    def _due_s(self, reducer: int, now_s: float) -> float:
        parent, estimate_s = self._awaited[reducer], self._tasks.estimate_s
        ends_s = self._outcomes.start_s[parent] + estimate_s[parent]
        return max(now_s, ends_s - self._share * estimate_s[reducer])
