"""A filesystem and a network that the running jobs share.

Each is shared equally, except that no job takes more than it demands, so light users do not
notice a crowd. A job that gets half its demand of either runs at half speed.
"""

from collections.abc import Mapping, Sequence
from math import inf

from msgspec import Struct

from wfxform.model.batch import LoggedJob, Site
from wfxform.sim.job_queue.queue import Order
from wfxform.sim.job_queue.state import END, QueueState


class _Flow(Struct):
    job: LoggedJob
    end_s: float
    speed: float = 1.0


def fair_level(demands: Mapping[int, float], capacity: float) -> float:
    """The most that any one job gets."""
    users = len(demands)
    for demand in sorted(demands.values()):
        if demand * users > capacity:
            return capacity / users
        capacity, users = capacity - demand, users - 1
    return inf


class Contended(QueueState):
    def __init__(self, jobs: Sequence[LoggedJob], site: Site, order: Order | None) -> None:
        super().__init__(jobs, site, order)
        self._capacities = site.filesystem_mb_per_s or inf, site.network_mb_per_s or inf
        self._demands: tuple[dict[int, float], dict[int, float]] = {}, {}
        self._flows: dict[int, _Flow] = {}

    def begin(self, job: LoggedJob) -> None:
        super().begin(job)
        key = job.request.id
        self._flows[key] = _Flow(job, self.view.now_s + job.runtime_s)
        asked = job.io_mb_per_s, job.network_mb_per_s * self.view.spans_nodes(job.request)
        for demands, demand, capacity in zip(self._demands, asked, self._capacities, strict=True):
            if demand and capacity < inf:
                # Its runtime is that on an idle system, which gave it no more than this.
                demands[key] = min(demand, capacity)
        if any(asked):
            self._share()

    def end(self, job: LoggedJob) -> bool:
        key, now_s = job.request.id, self.view.now_s
        if key not in self._flows or self._flows[key].end_s != now_s:
            return False
        del self._flows[key]
        super().end(job)
        run = self.view.ended[-1]
        io, network = (demands.pop(key, 0.0) for demands in self._demands)
        if now_s > run.start_s:
            run.io_mb_per_s = io * job.runtime_s / (now_s - run.start_s)
        if io or network:
            self._share()
        return True

    def _share(self) -> None:
        speeds: dict[int, float] = {}
        for demands, capacity in zip(self._demands, self._capacities, strict=True):
            level = fair_level(demands, capacity)
            for key, demand in demands.items():
                speeds[key] = min(speeds.get(key, 1.0), level / demand)
        now_s = self.view.now_s
        for key, speed in speeds.items():
            if (flow := self._flows[key]).speed != speed:
                flow.end_s = now_s + (flow.end_s - now_s) * flow.speed / speed
                flow.speed = speed
                self.kernel.at(flow.end_s, END, flow.job)
