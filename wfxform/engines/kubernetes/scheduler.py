"""Decide which pod goes to which node. Pods, nodes and the time come in; bindings go out.

A chosen node's room is taken at once, and given back only when the binding has certainly failed
or the pod has ended. The API server binds a pod once, so no retry or restart can bind it twice.
"""

import logging
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from wfxform.engines.kubernetes.cluster_state import ClusterState
from wfxform.engines.kubernetes.journal import PodBound, Registered
from wfxform.engines.kubernetes.objects import Claim, Pod
from wfxform.engines.kubernetes.pod_queue import PodQueue, Ready
from wfxform.engines.kubernetes.run import PodAttempt, RegisteredRun
from wfxform.model.labels import Knowledge
from wfxform.model.workflow import Task

FALLBACK_STRATEGY = "fifo-fair"
UNANNOUNCED_S = 3.0
"""A pod waits this long for its task to be registered, and is then placed without one."""
REFUSED_S = 10.0
DOUBT_S = 60.0
"""Long enough for a watch to deliver any change, or to be found dead."""
EXPLAIN_AFTER_S = 1.0
RECHECK_S = 15.0
EXPLAIN_AGAIN_S = 1800.0
"""The API server drops an event after an hour."""
_RUN_LABEL = "nextflow.io/runName"
_UNKNOWN_TASK = Task("", "")

log = logging.getLogger(__name__)


class Waiting(Struct):
    pod: Pod
    since_s: float
    not_before_s: float = 0.0
    check_at_s: float = 0.0
    """When to look again why it fits nowhere."""
    explained: tuple[str, float] = "", 0.0
    """Its last event without the counts, and when."""


class Binding(NamedTuple):
    waiting: Waiting
    node: str
    run: RegisteredRun


class PodEnd(NamedTuple):
    run: RegisteredRun
    attempt: PodAttempt
    pod: Pod | None
    """None if it vanished unseen."""
    seen_s: float


class PodScheduler:
    """With a `namespace`, it binds pods only there."""

    def __init__(self, name: str, namespace: str | None, on_end: Callable[[PodEnd], None]) -> None:
        self.name, self.namespace, self._on_end = name, namespace, on_end
        self.cluster = ClusterState()
        self.runs: dict[str, RegisteredRun] = {}
        self.waiting: dict[str, Waiting] = {}
        self.bindings: dict[str, Binding] = {}
        """By uid, those that the watch has not confirmed yet."""
        self._doubted: deque[tuple[float, Binding]] = deque()
        self._strays = RegisteredRun(
            Registered("", FALLBACK_STRATEGY, None), Knowledge(), lambda _: None
        )

    def see_pod(self, pod: Pod, now_s: float) -> bool:
        """Returns whether another round could now place more."""
        uid, node = pod.metadata.uid, pod.spec.node_name
        if pod.has_ended or (pod.metadata.deletion_timestamp and not node):
            return self.lose_pod(pod, now_s)
        if node:
            was_foreseen = self.cluster.placed.get(uid, (pod, None))[1] == node
            self._note_bound(pod, now_s)
            self.cluster.place(pod, node)
            return not was_foreseen
        if uid in self.bindings or pod.spec.scheduling_gates or not self._is_ours(pod):
            return False
        self.waiting.setdefault(uid, Waiting(pod, now_s)).pod = pod
        self.cluster.note_rules(pod)
        return True

    def lose_pod(self, pod: Pod, now_s: float) -> bool:
        """It has ended, or has been deleted."""
        uid = pod.metadata.uid
        run = self._note_bound(pod, now_s)
        self.cluster.remove(uid)
        if run and run.running.pop(uid, None):
            self._on_end(PodEnd(run, run.bound[uid], pod, now_s))
        return True

    def see_all_pods(self, pods: Sequence[Pod], now_s: float) -> None:
        """After a start or a gap in the watch. Any other pod is gone."""
        present = {pod.metadata.uid for pod in pods}
        for uid in (self.waiting.keys() | self.cluster.placed.keys()) - present:
            self._stop_waiting(uid)
            self.cluster.remove(uid)
        for run in self.runs.values():
            for uid in run.running.keys() - present:
                del run.running[uid]
                self._on_end(PodEnd(run, run.bound[uid], None, now_s))
        for pod in sorted(pods, key=lambda pod: pod.metadata.creation_timestamp or ""):
            self.see_pod(pod, now_s)

    def still_stands(self, binding: Binding) -> bool:
        """Asked just before a binding is sent. If the node will no longer do, it is undone."""
        pod = binding.waiting.pod
        if not self.cluster.can_keep(pod, binding.node):
            self.undo(binding, 0.0)
        return self.bindings.get(pod.metadata.uid) is binding

    def undo(self, binding: Binding, not_before_s: float) -> None:
        uid = binding.waiting.pod.metadata.uid
        if self.bindings.get(uid) is binding:
            self._stop_waiting(uid)
            self.cluster.remove(uid)
            binding.waiting.not_before_s = not_before_s
            self.waiting[uid] = binding.waiting

    def doubt(self, binding: Binding, now_s: float) -> None:
        """The pod is said to be gone or bound already. Unless the watch agrees, it waits again."""
        self._doubted.append((now_s + DOUBT_S, binding))

    def claims(self) -> set[Claim]:
        """The waiting pods' claims. A pod is not placed until `cluster.volumes` has its own."""
        return {claim for waiting in self.waiting.values() for claim in waiting.pod.claims}

    def schedule(self, now_s: float) -> list[Binding]:
        """Runs take turns, and the one that holds the least CPU goes first."""
        while self._doubted and self._doubted[0][0] <= now_s:
            self.undo(self._doubted.popleft()[1], 0.0)
        queues = list(self._queues(now_s))
        held = {q.run: sum(bound.size[0] for _, bound in q.run.running.values()) for q in queues}
        made = []
        while queues:
            queue = min(queues, key=lambda queue: held[queue.run])
            if not (chosen := self._choose(queue, now_s)):
                queues.remove(queue)
                continue
            (pod, task), node = chosen
            uid = pod.metadata.uid
            self.bindings[uid] = Binding(self.waiting.pop(uid), node, queue.run)
            made.append(self.bindings[uid])
            self.cluster.place(pod, node)
            queue.run.running[uid] = task, self._bound(pod, node, now_s)
            held[queue.run] += pod.size[0]
            for each in queues:
                each.refresh(node)
        return made

    def explanations(self, now_s: float, most: int) -> list[tuple[Pod, str]]:
        """For pods that fit no node. Each kind and size gets its turn before any gets a second."""
        alike: defaultdict[Hashable, list[Waiting]] = defaultdict(list)
        for waiting in self.waiting.values():
            if now_s >= max(waiting.since_s + EXPLAIN_AFTER_S, waiting.check_at_s):
                alike[self.cluster.kind_of(waiting.pod), waiting.pod.size].append(waiting)
        due = []
        for group in alike.values():
            if not (why := self.cluster.why_no_node(group[0].pod)):
                continue
            gist, untold = re.sub(r"\d+", "", why), []
            for waiting in group:
                if gist == waiting.explained[0] and now_s < waiting.explained[1] + EXPLAIN_AGAIN_S:
                    waiting.check_at_s = now_s + RECHECK_S
                else:
                    untold.append(waiting)
            due += [(turn, waiting, why, gist) for turn, waiting in enumerate(untold[:most])]
        due = sorted(due, key=lambda each: each[0])[:most]
        for _, waiting, _, gist in due:
            waiting.explained, waiting.check_at_s = (gist, now_s), now_s + RECHECK_S
        return [(waiting.pod, why) for _, waiting, why, _ in due]

    def _is_ours(self, pod: Pod) -> bool:
        """The plugin's pods ask for NAME-RUN. A label that names another run shows that the
        pod is for a scheduler whose name only begins like ours."""
        asked = pod.spec.scheduler_name
        if self.namespace not in (None, pod.metadata.namespace):
            return False
        if asked == self.name or not asked.startswith(f"{self.name}-"):
            return asked == self.name
        run = asked.removeprefix(f"{self.name}-")
        return run in self.runs or run.startswith(pod.metadata.labels.get(_RUN_LABEL, ""))

    def _owner(self, pod: Pod) -> tuple[RegisteredRun, PodAttempt] | None:
        if pod.spec.scheduler_name == self.name:
            runs = list(self.runs.values())
        else:
            run = self.runs.get(pod.spec.scheduler_name[len(self.name) + 1 :])
            runs = [run] if run else []
        return next(((run, found) for run in runs if (found := run.attempt_of(pod))), None)

    def _stop_waiting(self, uid: str) -> None:
        self.waiting.pop(uid, None)
        if binding := self.bindings.pop(uid, None):
            binding.run.running.pop(uid, None)

    def _note_bound(self, pod: Pod, now_s: float) -> RegisteredRun | None:
        """For a pod that waits no longer. Returns its run, if it has one and a node."""
        self._stop_waiting(pod.metadata.uid)
        if not (owner := self._is_ours(pod) and self._owner(pod)):
            return None
        run, attempt = owner
        run.without_pod.discard(pod.metadata.name)
        if pod.spec.node_name and not attempt.bound:
            at_s = best_time_s(pod.status.start_time, now_s)
            run.record(self._bound(pod, pod.spec.node_name, at_s))
        return run if attempt.bound else None

    def _bound(self, pod: Pod, node: str, at_s: float) -> PodBound:
        cores = self.cluster.nodes[node].cores if node in self.cluster.nodes else 1
        return PodBound(pod.metadata.name, pod.metadata.uid, node, cores, pod.size, at_s)

    def _queues(self, now_s: float) -> Iterator[PodQueue]:
        cluster = self.cluster
        by_run: dict[RegisteredRun, list[Ready]] = {
            run: [] for run in (*self.runs.values(), self._strays)
        }
        for waiting in self.waiting.values():
            pod, owner = waiting.pod, self._owner(waiting.pod)
            if owner:
                owner[0].without_pod.discard(pod.metadata.name)
            if now_s < waiting.not_before_s or any(c not in cluster.volumes for c in pod.claims):
                continue
            if owner:
                by_run[owner[0]].append(Ready(pod, owner[1].task))
            elif now_s >= waiting.since_s + UNANNOUNCED_S:
                by_run[self._strays].append(Ready(pod, _UNKNOWN_TASK))
        for run, ready in by_run.items():
            held = run.batches.held(run.without_pod, now_s)
            kinds: defaultdict[Hashable, list[Ready]] = defaultdict(list)
            for each in ready:
                if each.pod.metadata.name not in held:
                    kinds[cluster.kind_of(each.pod)].append(each)
            groups = [
                (group, [name for name in cluster.nodes if not cluster.refusal(group[0].pod, name)])
                for group in kinds.values()
            ]
            if groups:
                names = set(run.nodes).union(*(nodes for _, nodes in groups)) & cluster.nodes.keys()
                run.use_nodes({name: cluster.nodes[name].cores for name in names})
            # Pods with few nodes to choose from go first, lest the others fill those.
            for group, nodes in sorted(groups, key=lambda pair: len(pair[1])):
                yield PodQueue(run, group, nodes, cluster)

    def _choose(self, queue: PodQueue, now_s: float) -> tuple[Ready, str] | None:
        try:
            return queue.choose(now_s)
        except Exception:
            # A strategy decides speed only, so its fault must not leave pods pending.
            run = queue.run
            log.exception(
                "%s failed. Run %s goes on with %s.", run.strategy, run.name, FALLBACK_STRATEGY
            )
            run.strategy = FALLBACK_STRATEGY
            return None


def best_time_s(stated: datetime | None, seen_s: float) -> float:
    """Kubernetes states whole seconds, so our own clock is better unless we saw the event late."""
    return stated.timestamp() if stated and stated.timestamp() < seen_s - 3 else seen_s
