"""Connect the scheduler to the cluster and the disk.

    watches of pods and nodes --+                +--> bindings, events
                                +--> Scheduler --+
    calls of the interface    --+                +--> ended pods --> usage --> the run's journal

One lock guards the scheduler, and no call to the cluster or read of a work directory holds it.
"""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from wfxform.engines.kubernetes.client import CONNECTIONS, ApiFailure, ClusterClient, Watched
from wfxform.engines.kubernetes.metrics import Metrics
from wfxform.engines.kubernetes.objects import Claim, ClusterNode, Pod
from wfxform.engines.kubernetes.run import RegisteredRun
from wfxform.engines.kubernetes.scheduler import REFUSED_S, Binding, PodEnd, PodScheduler
from wfxform.engines.kubernetes.state_directory import StateDirectory
from wfxform.engines.kubernetes.task_usage import ending_of
from wfxform.model.errors import BadInput

TICK_S = 0.5
RETRY_S = 1.0
SAVE_S = 10.0
VOLUME_S = 30.0
ABANDONED_S = 7 * 86400.0
"""A run with no pod and no news for this long is ended, since a killed Nextflow does not say so."""
EVENTS_PER_TICK = 10
_BINDERS = CONNECTIONS - 8

T = TypeVar("T")
log = logging.getLogger(__name__)


class Service:
    def __init__(
        self,
        client: ClusterClient,
        state: StateDirectory,
        name: str,
        namespace: str | None,
        work_dirs: list[Path],
    ) -> None:
        self._client, self.state, self.work_dirs = client, state, work_dirs
        self._bindings = SimpleQueue[Binding | None]()
        self._ends = SimpleQueue[PodEnd | None]()
        self._warnings = SimpleQueue[tuple[Pod, str] | None]()
        self._claims = SimpleQueue[Claim | None]()
        self.scheduler = PodScheduler(name, namespace, self._ends.put)
        self.scheduler.runs = {run.name: run for run in state.resumed_runs()}
        self.lock = threading.Condition()
        """Notified when a task's end has been recorded."""
        self.has_news = threading.Event()
        self.problems: dict[type, str] = {}
        """Why a watch does not work. No pod is placed meanwhile, since the picture is old."""
        self._stopped = threading.Event()
        self._wakers: list[Callable[[], None]] = []
        self._crashes: list[Exception] = []
        self._asked_s: dict[Claim, float] = {}
        self._changed: dict[RegisteredRun, tuple[int, float]] = {}
        self._said: dict[str, float] = {}
        self.metrics = metrics = Metrics()
        metrics.runs.set_function(lambda: len(self.scheduler.runs))
        metrics.pending.set_function(
            lambda: len(self.scheduler.waiting) + len(self.scheduler.bindings)
        )
        metrics.connected.set_function(lambda: not self.problems)

    def connect(self) -> None:
        try:
            nodes, pods = self._list(ClusterNode), self._list(Pod)
        except ApiFailure as error:
            problem = f"cannot list the nodes and pods of {self._client.address}: {error}"
            raise BadInput(f"{problem.rstrip('.')}. Check the kubeconfig and its rights.") from None
        for name in self.scheduler.runs:
            log.info("Run %s goes on.", name)
        self.spawn(partial(self._follow, ClusterNode, nodes))
        self.spawn(partial(self._follow, Pod, pods))
        for _ in range(_BINDERS):
            self._consume(self._bindings, self._bind)
        self._consume(self._ends, self._record_end)
        self._consume(self._warnings, self._warn)
        self._consume(self._claims, self._find_volume)

    def run(self, stop: threading.Event) -> None:
        """Schedule until `stop` is set."""
        ticked_s = saved_s = 0.0
        try:
            while not stop.is_set():
                if self._crashes:
                    raise self._crashes[0]
                self.has_news.clear()
                began_s = time.monotonic()
                with self.lock:
                    if not self.problems:
                        self._round()
                    if not self.problems and began_s >= ticked_s + TICK_S:
                        ticked_s = began_s
                        self._explain()
                    if began_s >= saved_s + SAVE_S:
                        saved_s = began_s
                        self._save()
                # A round's cost grows with the queue, so a long queue gets fewer, larger rounds.
                stop.wait(min(3 * (time.monotonic() - began_s), TICK_S))
                self.has_news.wait(TICK_S)
        finally:
            self._stopped.set()
            for wake in self._wakers:
                wake()
            with self.lock:
                self._save()

    def end_run(self, run: RegisteredRun) -> None:
        """The caller holds the lock."""
        if self.scheduler.runs.get(run.name) is run:
            del self.scheduler.runs[run.name]
            self._changed.pop(run, None)
            log.info("Run %s has ended. Its record is in %s.", run.name, self.state.end_run(run))

    def spawn(self, work: Callable[[], object]) -> None:
        """If a thread fails, the server ends rather than leave pods pending in silence."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:  # noqa: BLE001
                self._crashes.append(error)

        threading.Thread(target=guarded, daemon=True).start()

    def say(self, problem: str) -> None:
        """Log a warning, but the same one only once in ten minutes."""
        now_s = time.monotonic()
        self._said = {text: at_s for text, at_s in self._said.copy().items() if now_s < at_s + 600}
        if problem not in self._said:
            self._said[problem] = now_s
            log.warning("%s", problem)

    def _consume(self, queue: SimpleQueue[T | None], handle: Callable[[T], None]) -> None:
        def work() -> None:
            while (item := queue.get()) and not self._stopped.is_set():
                handle(item)

        self._wakers.append(partial(queue.put, None))
        self.spawn(work)

    def _round(self) -> None:
        now_s = time.time()
        for claim in self.scheduler.claims():
            if now_s >= self._asked_s.get(claim, 0) + VOLUME_S:
                self._asked_s[claim] = now_s
                self._claims.put(claim)
        for binding in self.scheduler.schedule(now_s):
            self._bindings.put(binding)

    def _explain(self) -> None:
        if self._warnings.empty():
            for explanation in self.scheduler.explanations(time.time(), EVENTS_PER_TICK):
                self.metrics.unschedulable.inc()
                self._warnings.put(explanation)

    def _save(self) -> None:
        now_s = time.monotonic()
        for run in list(self.scheduler.runs.values()):
            self.state.save_trace(run)
            changes, at_s = self._changed.get(run, (-1, 0))
            if changes != run.changes or run.running:
                self._changed[run] = run.changes, now_s
            elif now_s > at_s + ABANDONED_S and not self.scheduler.waiting:
                self.end_run(run)

    def _list(self, kind: type[Watched]) -> str:
        if kind is ClusterNode:
            nodes, version = self._client.list_all(ClusterNode)
            with self.lock:
                self.scheduler.cluster.nodes = {node.metadata.name: node for node in nodes}
        else:
            pods, version = self._client.list_all(Pod)
            with self.lock:
                self.scheduler.see_all_pods(pods, time.time())
        return version

    def _follow(self, kind: type[Watched], version: str) -> None:
        """After any failure everything is listed again, so that no change is missed."""
        while not self._stopped.is_set():
            try:
                version = version or self._list(kind)
                for changes in self._client.watch(kind, version):
                    if self._stopped.is_set():
                        return
                    if self.problems.pop(kind, None):
                        log.info("The watch of %ss works again.", kind.__name__.lower())
                        self.has_news.set()
                    with self.lock:
                        for change, seen in changes:
                            version = seen.metadata.resource_version
                            if change != "BOOKMARK" and self._see(seen, change == "DELETED"):
                                self.has_news.set()
            except ApiFailure as error:
                if kind not in self.problems:
                    log.warning("The watch of %ss broke: %s", kind.__name__.lower(), error)
                self.problems[kind], version = str(error), ""
                self.metrics.watch_failures.inc()
                self._stopped.wait(REFUSED_S if error.status == 403 else RETRY_S)

    def _see(self, seen: Pod | ClusterNode, is_deleted: bool) -> bool:
        scheduler = self.scheduler
        if isinstance(seen, Pod):
            return (scheduler.lose_pod if is_deleted else scheduler.see_pod)(seen, time.time())
        scheduler.cluster.nodes[seen.metadata.name] = seen
        if is_deleted:
            del scheduler.cluster.nodes[seen.metadata.name]
        return True

    def _bind(self, binding: Binding) -> None:
        """A binding that got no answer may have worked, so it keeps its room and is sent again."""
        pod = binding.waiting.pod
        while not self._stopped.is_set():
            with self.lock:
                if not self.scheduler.still_stands(binding):
                    return
            try:
                self._client.bind(pod, binding.node)
            except ApiFailure as error:
                self.metrics.bindings.labels("failed").inc()
                if error.may_pass:
                    self.say(f"A binding failed, and will be tried again: {error}")
                    self._stopped.wait(RETRY_S)
                    continue
                if error.status in (404, 409):
                    with self.lock:
                        self.scheduler.doubt(binding, time.time())
                else:
                    self._take_back(binding, error)
            else:
                self.metrics.bindings.labels("bound").inc()
                self.metrics.wait.observe(time.time() - binding.waiting.since_s)
            return

    def _take_back(self, binding: Binding, error: ApiFailure) -> None:
        is_first = not binding.waiting.not_before_s
        with self.lock:
            self.scheduler.undo(binding, time.time() + REFUSED_S)
        if is_first:
            problem = f"The binding to {binding.node} was refused: {error}"
            log.warning("%s", problem)
            self._warnings.put((binding.waiting.pod, problem))

    def _warn(self, warning: tuple[Pod, str]) -> None:
        while not self._stopped.is_set():
            try:
                return self._client.warn(*warning, self.scheduler.name)
            except ApiFailure as error:
                self.say(f"An event could not be created: {error}")
                if not error.may_pass:
                    return
                self._stopped.wait(RETRY_S)

    def _find_volume(self, claim: Claim) -> None:
        try:
            reach = self._client.volume_reach(claim)
        except ApiFailure as error:
            if error.may_pass:
                self.say(f"Pods wait, since their claim {claim[1]} cannot be read: {error}")
                self._asked_s[claim] = time.time() - VOLUME_S + RETRY_S
                return
            self.say(f"Any node is taken to reach the volume of claim {claim[1]}: {error}")
            reach = None
        with self.lock:
            self.scheduler.cluster.volumes[claim] = reach
        self.has_news.set()

    def _record_end(self, end: PodEnd) -> None:
        ended = ending_of(end, self.work_dirs)
        with self.lock:
            if self.scheduler.runs.get(end.run.name) is end.run:
                end.run.record(ended)
            self.lock.notify_all()
        if self.work_dirs and ended.observation and ended.observation.used.io_bytes is None:
            self.say(
                f"Run {end.run.name} has tasks with no .command.trace under --work-dir, so only "
                "their runtimes are learned. Set trace.enabled = true in Nextflow's config."
            )
