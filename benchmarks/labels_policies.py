"""Compare the policies for unequal nodes on simulated nf-core workflows.

    python benchmarks/labels_policies.py NEXTFLOW_RECORDS [--tuning] [--only PART] [--seeds N]

The folder holds `cws/` (CommonWorkflowScheduler/ExperimentsAndResults) and `online_tarema/`
(ftschirpke/OnlineTaremaExperiments). Constants were chosen on the --tuning workflows alone. A
policy with a history gets another recorded run of the workflow than the one that is played.

A seed fixes each task's luck, the noisy neighbours and the policy's chance, so policies compare
in pairs. A figure is the geometric mean over workflows; its interval resamples the seeds.
"""

import argparse
import random
from functools import cache
from pathlib import Path

import numpy as np
from intervals import table, with_interval
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from wfxform.formats.history import read_history
from wfxform.formats.records import read_record
from wfxform.model.cluster import WRAPPER_OVERHEADS, Cluster, Machine
from wfxform.model.labels import Knowledge
from wfxform.model.resources import Neighbour, Speeds
from wfxform.planner.scenario import plan_for
from wfxform.scheduling.informed import Informed
from wfxform.scheduling.strategies import INFORMED
from wfxform.sim.dag import Simulation

TUNING = ("cws/ampliseq", "cws/chipseq", "cws/mag")
REPORTED = ("cws/atacseq", "cws/rnaseq", "cws/sarek", "cws/viralrecon", "online_tarema/rnaseq")
NOISE = 0.1
INTERFERENCE = {"memory": {"memory": 0.72, "io": 0.04}, "io": {"memory": 0.13, "io": 0.77}}
"""As interference.py measured it."""
STANDARD = ("roundrobin", "fair", "fill")
UNMEASURED, FASTEST = " --no-benchmark", "fair, with every node the fastest"
POLICIES = (*STANDARD, "rankminrr", *INFORMED, "online-tarema" + UNMEASURED, FASTEST)

# Cores as in CRC-FONDA/tarema-experiments. Speeds are the sysbench scores in CRC-FONDA/Lotaru for
# the same Google machine types, whose disks measure alike; it has none for E2, taken here as N1.
N1, N2, C2 = (
    Speeds(cpu / 369, memory / 13400, 1.0)
    for cpu, memory in ((369, 13400), (467, 17000), (523, 18900))
)
SHAPES = {
    "5;5;5": [("n1", 5, 8, N1), ("n2", 5, 8, N2), ("c2", 5, 8, C2)],
    "5;4;4;2": [("e2", 5, 6, N1), ("n1", 4, 6, N1), ("n2", 4, 8, N2), ("c2", 2, 16, C2)],
}
SETTINGS = (*SHAPES, "5;5;5, noisy")


def cluster_of(setting: str, seed: int) -> Cluster:
    """Noisy: four nodes run at half speed throughout, which no benchmark has seen."""
    machines = [
        Machine(f"{kind}-{number}", cores, speeds=C2 if "fastest" in setting else speeds)
        for kind, count, cores, speeds in SHAPES[setting.partition(",")[0]]
        for number in range(count)
    ]
    for at in random.Random(seed).sample(range(15), 4) if "noisy" in setting else ():
        machines[at] = replace(machines[at], neighbour=Neighbour(2.0))
    return Cluster(tuple(machines), early_slot="deferred", overheads=WRAPPER_OVERHEADS)


class Experiment:
    def __init__(self, folder: Path, names: tuple[str, ...], seeds: int, interference) -> None:
        self.names, self.seeds, self.interference = names, range(seeds), interference
        self.workflows, self.histories = {}, {}
        for name in names:
            played, *_, earlier = sorted((folder / name).glob("*.trace.csv*"))
            self.workflows[name] = read_record(played).graph()
            self.histories[name] = [replace(seen, node=None) for seen in read_history(earlier)]
        self.log_makespans = cache(self._log_makespans)
        self.split, self.simulation = cache(self._split), cache(self._simulation)

    def _split(self, name: str):
        """Reducers of four or more but MultiQC, as if their tools read their inputs in turn. As in
        `transform`, a type is split only where a simulation says that it pays.
        """
        workflow, cluster = self.workflows[name], cluster_of(SETTINGS[0], 0)
        reducers: dict[str, list[str]] = {}
        for task in workflow.tasks.values():
            if len(workflow.parents[task.id]) >= 4 and "MULTIQC" not in task.name:
                reducers.setdefault(task.name, []).append(task.id)

        def predicted_s(tasks: list[str]) -> float:
            edited, plan = plan_for(workflow, cluster, tasks, None, [])
            return Simulation(edited, cluster).makespan_s(plan, "fifo")

        chosen: list[str] = []
        best_s = predicted_s(chosen)
        for tasks in reducers.values():
            if (makespan_s := predicted_s(chosen + tasks)) < 0.995 * best_s:
                chosen, best_s = chosen + tasks, makespan_s
        return plan_for(workflow, cluster, chosen, None, [])

    def _simulation(self, name: str, setting: str, early: bool, seed: int) -> Simulation:
        workflow = self.split(name)[0] if early else self.workflows[name]
        return Simulation(
            workflow, replace(cluster_of(setting, seed), interference=self.interference)
        )

    def _log_makespans(self, setting: str, policy, early: bool) -> np.ndarray:
        """Workflows by seeds."""
        return np.log(
            [[self._play(n, setting, policy, early, s) for s in self.seeds] for n in self.names]
        )

    def _play(self, name: str, setting: str, policy, early: bool, seed: int) -> float:
        plan, history = self.split(name)[1] if early else None, self.histories[name]
        if policy == FASTEST:
            policy, setting = "fair", f"{setting}, fastest"
        elif (own := policy.removesuffix(UNMEASURED)) in INFORMED:
            policy = Informed(
                own, Knowledge(history=() if "online" in own else history), own == policy
            )
        simulation = self.simulation(name, setting, early, seed if "noisy" in setting else 0)
        return simulation.makespan_s(plan, policy, seed, NOISE)

    def ratios(self, settings, ours, baselines, early: bool = False) -> np.ndarray:
        """Logarithms, workflows by seeds."""
        return np.mean(
            [
                self.log_makespans(setting, ours, early)
                - self.log_makespans(setting, baseline, False)
                for setting in settings
                for baseline in baselines
            ],
            axis=0,
        )

    def gains(self, ours, baselines, early: bool = False) -> list[str]:
        """In each setting, and then on the two quiet clusters together."""
        columns = [*([setting] for setting in SETTINGS), SHAPES]
        return [gain(self.ratios(c, ours, baselines, early).mean(axis=0)) for c in columns]


def gain(log_ratios: np.ndarray) -> str:
    return with_interval(log_ratios, lambda values, axis=None: 1 - np.exp(np.mean(values, axis)))


def compare(experiment: Experiment, columns: list[str]) -> None:
    rows = [[f"`{p}`", *experiment.gains(p, STANDARD)] for p in POLICIES]
    table("Makespan saved against the mean of round-robin, fair and fill, %", columns, rows)
    claims = [
        ("tarema", "sjfn"),
        ("online-tarema", "tarema"),
        ("online-tarema" + UNMEASURED, "tarema"),
        ("predictive", "tarema"),
        ("predictive-eager", "tarema"),
        ("online-tarema-strict", "rankminrr"),
    ]
    rows = [[f"`{a}` against `{b}`", *experiment.gains(a, [b])] for a, b in claims]
    table("Makespan saved, %", columns, rows)
    rows = [
        [name, *(gain(experiment.ratios(SHAPES, a, [b])[at]) for a, b in claims[1:4])]
        for at, name in enumerate(experiment.names)
    ]
    header = ["Both quiet clusters", *(f"`{a}` against `{b}`" for a, b in claims[1:4])]
    table("The same by workflow, %", header, rows)


def early(experiment: Experiment, columns: list[str]) -> None:
    rows = [
        [f"`{policy}`{', early start' * split}", *experiment.gains(policy, ["fair"], split)]
        for policy in ("fair", "tarema", "predictive")
        for split in (False, True)
    ]
    table("Makespan saved against fair without early start, %", columns, rows[1:])
    splits = {name: len(experiment.split(name)[1].splits) for name in experiment.names}
    print(f"\nSplit tasks: {splits}")


def main() -> None:
    parts = {"compare": compare, "early": early}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--no-interference", action="store_true")
    options = parser.parse_args()
    interference = {} if options.no_interference else INTERFERENCE
    experiment = Experiment(
        options.records, TUNING if options.tuning else REPORTED, options.seeds, interference
    )
    with threadpool_limits(1):
        for name, part in parts.items():
            if name in (options.only or parts):
                part(experiment, ["", *SETTINGS, "Both quiet"])


if __name__ == "__main__":
    main()
