"""Slurm's multifactor priority: a weighted sum of factors between 0 and 1, less the job's nice.

As in Slurm, the sum is cut to a whole number of at least 1, and is renewed only once a period.
Jobs go by their partition's tier, then by priority, then by arrival. Slurm keeps shares in its
database, not in slurm.conf; here all accounts have equal shares, as have an account's users.
"""

from collections import Counter
from itertools import groupby
from math import exp, log

from wfxform.model.batch import Partition, Priorities, Request, Site, StartedJob
from wfxform.sim.job_queue.heuristics import Scored
from wfxform.sim.job_queue.observation import QueueView

_Member = tuple[str, str]
"""An account and a user: Slurm's association."""
_TIER = 2**33
_NO_PARTITION = Partition(factor=0)


def fair_tree(usage: dict[_Member, float]) -> dict[_Member, float]:
    """Members rank by their account's usage, then by their own part of it. Equals share a rank."""
    totals: dict[str, float] = {}
    for (account, _), used in usage.items():
        totals[account] = totals.get(account, 0.0) + used
    sizes = Counter(account for account, _ in usage)
    keys = {
        member: (totals[member[0]], used and used * sizes[member[0]] / totals[member[0]])
        for member, used in usage.items()
    }
    factors: dict[_Member, float] = {}
    for _, equals in groupby(sorted(usage, key=keys.__getitem__), keys.__getitem__):
        factors |= dict.fromkeys(equals, 1 - len(factors) / len(usage))
    return factors


def classic(usage: dict[_Member, float], dampening: int) -> dict[_Member, float]:
    """A member who has used exactly their share gets a half."""
    share = (sum(usage.values()) / len(usage)) or 1.0
    return {member: 2 ** (-used / share / dampening) for member, used in usage.items()}


class Multifactor(Scored):
    def __init__(self, priorities: Priorities, site: Site) -> None:
        self._settings, self._procs, self._nodes = priorities, site.procs, site.nodes
        self._decay = log(2) / priorities.half_life_s if priorities.half_life_s else 0.0
        factors = [partition.factor for partition in priorities.partitions.values()]
        self._top_partition = self._scale("PART", factors)
        self._top_qos = self._scale("QOS", list(priorities.qos_priorities.values()))
        self._usage: dict[_Member, float] = {}
        self._factors: dict[_Member, float] = {}
        self._fixed: dict[int, tuple[float, float, _Member]] = {}
        self._scores: dict[int, float] = {}
        self._renewed_s = float("-inf")
        self._ended = 0

    def scores(self, view: QueueView) -> list[float]:
        period_s = self._settings.period_s
        if view.now_s >= self._renewed_s + period_s:
            self._renew(view, view.now_s - view.now_s % period_s)
        known = self._scores
        return [known.get(job.id) or self._score(job) for job in view.choices]

    def _score(self, job: Request) -> float:
        settings = self._settings
        tier, total, member = self._fixed.get(job.id) or self._fix(job)
        if (age_s := self._renewed_s - job.submit_s) > 0:
            total += settings.age * min(1.0, age_s / settings.max_age_s)
        total += settings.fair_share * self._factors.get(member, 1.0)
        whole = min(max(1, int(total)), 2**32 - 1) if settings.multifactor else 1
        score = self._scores[job.id] = -(tier + whole)
        return score

    def _fix(self, job: Request) -> tuple[float, float, _Member]:
        settings, member = self._settings, (job.account, job.user)
        partition = settings.partitions.get(job.queue, _NO_PARTITION)
        total = (
            settings.size * self._size(job)
            + settings.partition * (partition.factor / self._top_partition)
            + settings.qos * (settings.qos_priorities.get(job.qos, 0) / self._top_qos)
            - job.nice
        )
        self._usage.setdefault(member, 0.0)
        fixed = self._fixed[job.id] = partition.tier * _TIER, total, member
        return fixed

    def _size(self, job: Request) -> float:
        share = job.procs / self._procs
        of_nodes = max(job.nodes, 1) / self._nodes if self._nodes else share
        if "SMALL_RELATIVE_TO_TIME" in self._settings.flags:
            size = max(share, of_nodes) / max(1, job.estimate_s / 60)
        else:
            size = (share + of_nodes) / 2
        return min(1.0, max(0.0, 1 - size if self._settings.favour_small else size))

    def _scale(self, name: str, values: list[int]) -> int:
        raw = self._settings.flags & {"NO_NORMAL_ALL", f"NO_NORMAL_{name}"}
        return 1 if raw else max([1, *values])

    def _renew(self, view: QueueView, time_s: float) -> None:
        ended = view.ended[self._ended :]
        for run in ended:
            self._fixed.pop(run.request.id, None)
        self._ended += sum(run.end_s <= time_s for run in ended)
        if self._settings.fair_share:
            self._charge([*ended, *view.running.values()], time_s)
        self._renewed_s = time_s
        self._scores = {}

    def _charge(self, runs: list[StartedJob], time_s: float) -> None:
        """Add the processor seconds since the last renewal, each decayed from its own moment."""
        decay, since_s = self._decay, self._renewed_s
        left = exp(-decay * (time_s - since_s)) if decay else 1.0
        usage = self._usage = {member: used * left for member, used in self._usage.items()}
        for run in runs:
            from_s = max(run.start_s, since_s)
            to_s = time_s if run.end_s < 0 else min(run.end_s, time_s)
            if (used_s := to_s - from_s) > 0:
                if decay:
                    used_s = (exp(decay * (to_s - time_s)) - exp(decay * (from_s - time_s))) / decay
                member = run.request.account, run.request.user
                usage[member] = usage.get(member, 0.0) + used_s * run.request.procs
        if usage:
            plain = self._settings.flags & {"NO_FAIR_TREE", "DEPTH_OBLIVIOUS"}
            self._factors = classic(usage, self._settings.dampening) if plain else fair_tree(usage)
