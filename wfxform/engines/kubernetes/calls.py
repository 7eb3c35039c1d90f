"""The calls of the Common Workflow Scheduler's interface. Each is checked before it acts."""

import logging
import re
import time

from wfxform.engines.kubernetes.journal import GraphChanged, Registered, Submitted, Withdrawn
from wfxform.engines.kubernetes.messages import Edge, RefusedCall, Registration, TaskRequest, Vertex
from wfxform.engines.kubernetes.pod_queue import is_strategy
from wfxform.engines.kubernetes.run import PodAttempt, RegisteredRun
from wfxform.engines.kubernetes.service import Service
from wfxform.scheduling.order_and_placement import ORDERS, PLACEMENTS
from wfxform.scheduling.strategies import INFORMED

LAST_PODS_S = 3.0
"""Nextflow may hear of its last pod's end before we do, so the end of a run waits this long."""
MAX_VERTICES = 20_000
_RUN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")

log = logging.getLogger(__name__)


class Calls:
    """The caller holds the service's lock."""

    def __init__(self, service: Service) -> None:
        self._service, self._scheduler = service, service.scheduler

    def register(self, name: str, body: Registration) -> None:
        strategy, own = (body.strategy or "fifo").lower(), self._scheduler.namespace
        if not _RUN_NAME.fullmatch(name):
            raise RefusedCall(400, "A run's name has up to 200 letters, digits, '_', '.' and '-'.")
        if name in self._scheduler.runs:
            raise RefusedCall(
                400, f"The run {name} is already registered. Give yours another name."
            )
        if not is_strategy(strategy):
            raise RefusedCall(
                404,
                f"There is no strategy {strategy[:80]!r}. Use one of {', '.join(INFORMED)}, or "
                f"ORDER-PLACEMENT with the order {', '.join(ORDERS)} and the placement "
                f"{', '.join(PLACEMENTS)}.",
            )
        if own and body.namespace not in (None, own):
            raise RefusedCall(400, f"This server binds pods in {own}, not in {body.namespace}.")
        try:
            run = self._service.state.new_run(Registered(name, strategy, body.namespace))
        except OSError as error:
            raise RefusedCall(
                507, f"The server's --dir cannot be written: {error.strerror}."
            ) from None
        self._scheduler.runs[name] = run
        log.info("Run %s has registered, with the strategy %s.", name, strategy)
        if body.memory_predictor:
            log.warning("Run %s asks for a memory predictor, but no pod is resized here.", name)

    def end(self, name: str) -> None:
        run = self.run(name)
        self._service.lock.wait_for(lambda: not run.unrecorded, LAST_PODS_S)
        self._service.end_run(run)

    def add_vertices(self, name: str, body: list[Vertex]) -> None:
        run = self.run(name)
        if len(run.vertices) + len(body) > MAX_VERTICES:
            raise RefusedCall(413, f"A graph may have up to {MAX_VERTICES:,} vertices.")
        run.record(GraphChanged(vertices=body))

    def add_edges(self, name: str, body: list[Edge]) -> None:
        run = self.run(name)
        for end in (end for edge in body for end in (edge.source, edge.target)):
            if end is not None and end not in run.vertices:
                raise RefusedCall(400, f"An edge names the vertex {end}, which has not been sent.")
        run.record(GraphChanged(edges=body))

    def remove_vertices(self, name: str, body: list[int]) -> None:
        self.run(name).record(GraphChanged(removed_vertices=body))

    def remove_edges(self, name: str, body: list[int]) -> None:
        self.run(name).record(GraphChanged(removed_edges=body))

    def start_batch(self, name: str) -> None:
        self.run(name).batches.start(time.time())

    def end_batch(self, name: str, body: int) -> None:
        self.run(name).batches.end(body, time.time())

    def add_task(self, name: str, number: int, body: TaskRequest) -> dict[str, object]:
        run, pod = self.run(name), body.run_name
        files = body.inputs.file_inputs if body.inputs else None
        submitted = Submitted(
            number,
            pod,
            body.task,
            body.name or f"{body.task} ({number})",
            body.work_dir,
            body.input_size,
            bool(body.repetition),
            run.producers_of(file.value.store_path for file in files or ()),
        )
        run.record(submitted)
        run.without_pod.add(pod)
        run.batches.add(pod, time.time())
        return {"id": number, "runName": pod}

    def withdraw_task(self, name: str, number: int) -> None:
        attempt = self._attempt(name, number)
        if attempt.bound:
            raise RefusedCall(400, f"Task {number} already has a node.")
        self.run(name).record(Withdrawn(attempt.submitted.pod))

    def task_state(self, name: str, number: int) -> dict[str, object]:
        attempt = self._attempt(name, number)
        state = "SCHEDULED" if attempt.bound else "UNSCHEDULED"
        if attempt.ended:
            states = {0: "FINISHED", None: "DELETED"}
            state = states.get(attempt.ended.status, "FINISHED_WITH_ERROR")
        return {"state": state, "node": attempt.bound.node if attempt.bound else None}

    def take_metrics(self, name: str, number: int, body: object) -> None:
        """They are for a memory predictor. The task's own files tell us more."""
        self.run(name)

    def publish(self, name: str) -> None:
        """We hold no files. But this is the last call of a plugin whose pods went elsewhere."""
        run = self.run(name)
        if run.unbound and not run.bound:
            log.warning(
                "No pod of run %s was bound here. Its config needs k8s.scheduler.name = '%s' and "
                "k8s.computeResourceType = 'Pod'.",
                name,
                self._scheduler.name,
            )

    def run(self, name: str) -> RegisteredRun:
        if name not in self._scheduler.runs:
            raise RefusedCall(404, f"No run {name[:200]!r} is registered.")
        return self._scheduler.runs[name]

    def _attempt(self, name: str, number: int) -> PodAttempt:
        if not (attempt := self.run(name).by_number.get(number)):
            raise RefusedCall(404, f"The run {name} has no task {number}.")
        return attempt
