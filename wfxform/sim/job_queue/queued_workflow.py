"""Submit a workflow, as it is and split, into a log's load at many moments."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median

from msgspec.structs import replace

from wfxform.model.advice import QueueAdvice, QueuedForecast
from wfxform.model.arguments import PathLike
from wfxform.model.batch import QueueRules
from wfxform.model.cluster import Cluster, EarlySlot, Machine
from wfxform.model.plan import SplitPlan
from wfxform.model.prediction import gain
from wfxform.model.workflow import Workflow
from wfxform.planner.search import LEAST_GAIN
from wfxform.sim.dag.numbering import number_jobs
from wfxform.sim.dag.splitting import add_splits
from wfxform.sim.job_queue.conditions import load_log, load_slurm_conf
from wfxform.sim.job_queue.model import play_on
from wfxform.sim.job_queue.multifactor import Multifactor
from wfxform.sim.job_queue.observation import Policy
from wfxform.sim.job_queue.workflow_jobs import WorkflowJobs
from wfxform.sim.kernel import drive

MOMENTS = 30
_LEAST_MOMENTS = 5
_EFFORT = 200_000
"""In the workflow's jobs, for each arrangement."""
_WARM_UP = 1000
"""The jobs that are played before the workflow arrives, to fill the cluster and its queue."""
_ARRANGEMENTS: dict[EarlySlot, str] = {
    "deferred": "where only the starts queue (`run --on`)",
    "held": "where starts and releases queue (Pegasus at worst)",
}


class BusyCluster:
    """Under Slurm's priority if there is a slurm.conf, else first come, first served; and EASY."""

    def __init__(self, log: PathLike, procs: int | None, slurm_conf: PathLike | None) -> None:
        conf = load_slurm_conf(slurm_conf, qos_note="No job's QOS counts here.")
        self._log, self._site = load_log(log, conf.site if procs is None else procs)
        self._priorities = conf.priorities if slurm_conf else None
        self.notes = (*self._log.notes, *conf.notes)
        used = Counter(job.request.queue for job in self._log.jobs)
        default = conf.default_partition
        self._partition = default if default and used[default] else used.most_common(1)[0][0]
        if self._partition in conf.priorities.partitions:
            self.notes += (f"The workflow is submitted to the partition {self._partition}.",)

    def advice(self, workflow: Workflow, cluster: Cluster, plan: SplitPlan) -> QueueAdvice:
        count = max(_LEAST_MOMENTS, min(MOMENTS, _EFFORT // (len(workflow.tasks) + 1)))
        # Spread over the jobs, not over time: people submit when others do.
        jobs = len(self._log.jobs)
        moments = sorted({int(jobs * (0.1 + 0.8 * n / (count - 1))) for n in range(count)})
        cluster = replace(
            cluster, machines=(Machine("cluster", self._site.procs_of(self._partition)),)
        )
        original_s = [self._play(workflow, cluster, SplitPlan(), at)[0] for at in moments]
        forecasts = []
        for slot in _ARRANGEMENTS if plan.splits else ():
            arranged = replace(cluster, early_slot=slot)
            played = [self._play(workflow, arranged, plan, at) for at in moments]
            gains = [gain(was_s, is_s) for was_s, (is_s, _) in zip(original_s, played, strict=True)]
            forecasts.append(
                QueuedForecast(
                    early_slot=slot,
                    median_s=median(time_s for time_s, _ in played),
                    median_gain=median(gains),
                    mean_gain=fmean(gains),
                    faster=sum(one >= LEAST_GAIN for one in gains),
                    slower=sum(one <= -LEAST_GAIN for one in gains),
                    adopted=fmean(adopted for _, adopted in played) / len(plan.splits),
                )
            )
        return QueueAdvice(
            log=self._log.name,
            procs=self._site.procs,
            strategy="slurm" if self._priorities else "fcfs",
            submissions=len(moments),
            original_s=median(original_s),
            forecasts=tuple(forecasts),
            verdict=_verdict(forecasts),
            skipped=self._log.skipped,
        )

    def _play(
        self, workflow: Workflow, cluster: Cluster, plan: SplitPlan, moment: int
    ) -> tuple[float, int]:
        """The time from submission to the end, and the early runs that were adopted."""
        site = self._site
        index = {task_id: number for number, task_id in enumerate(workflow.tasks)}
        jobs, cuts = add_splits(number_jobs(workflow, cluster, index), plan, cluster, index)
        policy = Multifactor(self._priorities, site) if self._priorities else Policy()
        submit_s = self._log.jobs[moment].request.submit_s
        background = self._log.jobs[max(0, moment - _WARM_UP) :]
        workflow_jobs = WorkflowJobs(
            background, site, policy.order, jobs, cuts, cluster, submit_s, self._partition
        )
        drive(play_on(workflow_jobs, QueueRules("easy"), policy.backfills), policy)
        return max(0.0, workflow_jobs.view.now_s - submit_s), workflow_jobs.adopted


def _verdict(forecasts: Sequence[QueuedForecast]) -> str:
    if not forecasts:
        return "Nothing is split, so the queue changes nothing in this advice."
    paying = [one for one in forecasts if one.pays]
    if not paying:
        return "In this queue, early start does not pay."
    gains = (f"{one.mean_gain:.1%} {_ARRANGEMENTS[one.early_slot]}" for one in paying)
    only = "" if len(paying) == len(forecasts) else " It does not in the other arrangement."
    return f"In this queue, early start still pays: on average {', and '.join(gains)}.{only}"
