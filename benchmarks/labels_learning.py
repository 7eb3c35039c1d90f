"""What the posterior learns from public records: node rankings, and runtimes on other machines.

    python benchmarks/labels_learning.py NEXTFLOW_RECORDS

The folder holds `online_tarema/` (ftschirpke/OnlineTaremaExperiments) and `lotaru/`
(CRC-FONDA/Lotaru). Nothing here is timed, and all chance is seeded.
"""

import csv
import json
import random
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from intervals import table, with_interval
from msgspec.structs import replace

from wfxform.formats.history import read_history
from wfxform.formats.source import load_source
from wfxform.labels.posterior import Posterior
from wfxform.model.resources import Consumption

SEEDS = range(10)
NODES = [f"hu-worker-{name}" for name in ("c23", "c43", "c40", "c29")]
TRAINING_MACHINE = "local"
OTHER_MACHINES = ("asok01", "asok02", "n1", "n2", "c2")
MACHINES = (TRAINING_MACHINE, *OTHER_MACHINES)
LOTARU_WORKFLOWS = ("bacass", "atacseq", "chipseq")
CHOSEN_ON = ("bacass", "atacseq")
"""The kinship of task types, and its two constants, were chosen on these alone."""


def last_estimate(path: Path, target: str) -> np.ndarray:
    lines = map(json.loads, load_source(path).text().splitlines())
    last = [line for line in lines if line["target"] == target][-1]
    values = np.array([last[node] for node in NODES])
    return values / np.exp(np.log(values).mean())


def rankings(folder: Path) -> None:
    benchmark = last_estimate(folder / "rnaseq/benchmark_tarema.node_estimations.csv", "%cpu")
    # c23 and c43 have the same benchmark, so no order of the two is wrong.
    pairs = [(a, b) for a, b in combinations(range(4), 2) if benchmark[a] > 1.05 * benchmark[b]]

    def in_order(speeds) -> int:
        return sum(speeds[a] > speeds[b] for a, b in pairs)

    def plain(name: str, speeds) -> list[str]:
        return [name, *(f"{s:.2f}" for s in speeds), f"{in_order(speeds)} of {len(pairs)}", ""]

    rows = [plain("sysbench CPU", benchmark)]
    for workflow in sorted(path for path in folder.iterdir() if path.is_dir()):
        seen = read_history(next(workflow.glob("online_tarema.trace.*")))
        posterior = Posterior(NODES, seen)
        speeds = [posterior.speed(node) for node in NODES]
        resampled = [
            Posterior(NODES, random.Random(seed).choices(seen, k=len(seen))) for seed in SEEDS
        ]
        right = sum(in_order([-s for s in one.slowness]) == len(pairs) for one in resampled)
        rows.append(
            [
                workflow.name.removeprefix("Synthetic_"),
                *("{:.2f} ({:.2f}–{:.2f})".format(s.median, *s.interval()) for s in speeds),
                f"{in_order([s.median for s in speeds])} of {len(pairs)}",
                f"{right} of {len(SEEDS)}",
            ]
        )
        for authors in workflow.glob("online_tarema.node_estimations.*"):
            rows.append(plain("… the authors'", 1 / last_estimate(authors, "realtime")))
    names = [node.removeprefix("hu-worker-") for node in NODES]
    header = ["Speed from", *names, "Pairs in order", "Resamples all in order"]
    table("Node speeds, with 90% credible intervals", header, rows)


def lotaru_runs(folder: Path, workflow: str, machine: str, labels: str):
    path = next((folder / workflow).glob(f"{machine}.csv*"))
    rows = csv.DictReader(load_source(path).text().splitlines())
    runs = zip(read_history(path), rows, strict=True)
    return [seen for seen, row in runs if row["Label"].startswith(labels)]


def across_machines(folder: Path) -> None:
    """A workflow is seen only on the training machine, with inputs of at most half the size.
    The other machines are known from the other workflows, whose task types are kept apart.
    """
    rows, pooled, pooled_bare = [], [], []
    for workflow in LOTARU_WORKFLOWS:
        seen = lotaru_runs(folder, workflow, TRAINING_MACHINE, "train")
        seen += [
            replace(one, name=f"{other} {one.name}")
            for other in LOTARU_WORKFLOWS
            for machine in (MACHINES if other != workflow else ())
            for one in lotaru_runs(folder, other, machine, "")
        ]
        sized = [replace(one, used=Consumption(input_bytes=one.used.input_bytes)) for one in seen]
        results, bare = predictions(folder, workflow, seen), predictions(folder, workflow, sized)
        pooled += results
        pooled_bare += bare
        name = workflow if workflow in CHOSEN_ON else f"{workflow} (held out)"
        rows.append([name, *summary(results), summary(bare)[1]])
    rows.append(["All", *summary(pooled), summary(pooled_bare)[1]])
    header = ["Workflow", "Predictions", "Median error, %", "Within the 90% interval, %"]
    header.append("Error without usage columns, %")
    table("Runtimes on five other machines (targets: at most 16; 85 to 95)", header, rows)


def predictions(folder: Path, workflow: str, seen) -> list[tuple[str, float, bool]]:
    posterior, results = Posterior(MACHINES, seen), []
    for machine in OTHER_MACHINES:
        for test in lotaru_runs(folder, workflow, machine, "test"):
            guess = posterior.runtime_s(test.name, machine, test.used.input_bytes)
            low_s, high_s = guess.interval()
            error = abs(guess.median - test.runtime_s) / test.runtime_s
            results.append((f"{workflow} {test.name}", error, low_s <= test.runtime_s <= high_s))
    return results


def summary(results: list[tuple[str, float, bool]]) -> list[object]:
    """One task type's errors go together, so whole types are resampled."""
    names = sorted({name for name, _, _ in results})
    by_type = [np.array([r[1:] for r in results if r[0] == name]) for name in names]

    def over_types(statistic, column: int):
        def of(drawn, axis=None):
            if axis:
                return np.array([of(one) for one in drawn])
            return statistic(np.concatenate([by_type[at][:, column] for at in drawn]))

        return with_interval(range(len(names)), of)

    return [len(results), over_types(np.median, 0), over_types(np.mean, 1)]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rankings(Path(sys.argv[1], "online_tarema"))
    across_machines(Path(sys.argv[1], "lotaru"))
