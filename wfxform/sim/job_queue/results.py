"""How the jobs of a log fared under each strategy."""

from collections.abc import Mapping

from msgspec import Struct

from wfxform.model.batch import (
    JobLog,
    QueueRules,
    Site,
)
from wfxform.model.trace import Trace
from wfxform.sim.job_queue.learned.records import Rejection


class BatchResult(Struct, frozen=True, kw_only=True):
    """Over several windows, `jobs` and `backfilled` are sums, and the others means."""

    strategy: str
    makespan_s: float
    mean_bsld: float
    p99_bsld: float
    mean_wait_s: float
    p99_wait_s: float
    max_wait_s: float
    mean_response_s: float
    utilisation: float
    fairness: float
    jobs: int
    backfilled: int


class BatchOutcome(Struct, frozen=True, kw_only=True):
    log: JobLog
    site: Site
    rules: QueueRules
    windows: int
    results: tuple[BatchResult, ...]
    traces: Mapping[str, Trace] = {}
    rejections: tuple[Rejection, ...] = ()
