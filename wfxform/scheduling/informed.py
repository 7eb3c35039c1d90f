"""Make the policies that learn, and decide what each may know before the run."""

import random

from wfxform.labels.learner import LabelLearner
from wfxform.model.labels import Knowledge, Observation, observation
from wfxform.model.resources import Speeds
from wfxform.scheduling.jobs import Jobs
from wfxform.scheduling.labelled import ShortestOnFastest, Tarema
from wfxform.scheduling.policy import Policy
from wfxform.scheduling.predictive import Predictive


class Informed:
    """A strategy with what the user has given it.

    What is not given, the offline strategies take from the cluster's description and from the
    workflow's own record. If `benchmarked`, the online ones but the strict take the speeds too.
    """

    def __init__(
        self, name: str, given: Knowledge | None = None, benchmarked: bool = False
    ) -> None:
        self.__name__, self._given = name, given or Knowledge()
        self._benchmarked = benchmarked and not name.endswith("-strict")

    def __call__(self, jobs: Jobs, chance: random.Random) -> Policy:
        name, known = self.__name__, self._given
        if not name.startswith("online-"):
            known = Knowledge({**_speeds(jobs), **known.speeds}, known.history or _history(jobs))
        elif self._benchmarked:
            known = Knowledge(known.speeds or _speeds(jobs), known.history)
        cores = {machine.name: machine.cores for machine in jobs.machines}
        learner = LabelLearner(cores, known, strict=name.endswith("-strict"))
        return informed_policy(name, jobs, chance, learner)


def informed_policy(name: str, jobs: Jobs, chance: random.Random, learner: LabelLearner) -> Policy:
    if name == "sjfn":
        return ShortestOnFastest(jobs, chance, learner)
    if "predictive" in name:
        return Predictive(jobs, chance, learner, waits=name != "predictive-eager")
    orders = learner.orders if name.startswith("online-") else not learner.knows_speeds
    return Tarema(jobs, chance, learner, least_finished_first=orders)


def _speeds(jobs: Jobs) -> dict[str, Speeds]:
    return {machine.name: machine.resource_speeds for machine in jobs.machines}


def _history(jobs: Jobs) -> list[Observation]:
    return [observation(jobs.tasks[job], jobs.runtime_s[job], None) for job in jobs.order]
