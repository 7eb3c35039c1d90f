"""Where tasks land on a real cluster whose workers differ in speed.

    cluster/local up slurm --slots "1 1 1" --cpus "0.3 0.15 0.6"        # prints a shared FOLDER
    cluster/local run slurm python /run/checkout/benchmarks/labels_cluster.py slurm FOLDER STEP...

Use `condor` and `dagman` for HTCondor. The steps, in this order:

    benchmark   measure every node through the engine
    plain       run with the engine's own placement; its run is the history for `labels`
    labels      `label`, `transform --labels`, and run that
    online      run with --strategy online-tarema, which is given nothing
    predictive  run narrow and wide workflows with --strategy predictive, ROUNDS times each, and
                simulate them from the benchmarks and one earlier run of another workflow

A workflow is a chain of waves, each of heavy tasks and as many light ones. Both only compute.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from wfxform.engines.pegasus.document import read_pegasus
from wfxform.formats.trace import read_trace
from wfxform.labels.measurements import read_knowledge
from wfxform.model.cluster import Cluster, Machine
from wfxform.model.trace import Trace
from wfxform.sim.dag import simulate

WAVES, ONLINE_WAVES = 6, 14
SHAPES = {"narrow": (5, 1), "wide": (2, 3)}
"""Waves, and heavy tasks in each."""
SCALE, ROUNDS = 8, int(os.environ.get("ROUNDS", 2))
CYCLE_S = 1.0
"""The mini-cluster's Slurm starts jobs this often, so a ready one waits half as long on average."""
CPU_S = {"light": 0.025, "heavy": 0.25}
SPIN = "import time\nwhile time.process_time() < {}: sum(range(9999))"
"""By CPU time, since on a shared host the time of a fixed loop varies by a factor of two."""


def wfxform(*words: str) -> dict:
    command = [sys.executable, "-m", "wfxform", *words, "--json"]
    done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, timeout=900)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def write_workflow(name: str, waves: int, scale: int = 1, width: int = 1) -> None:
    members = [(f"{kind}{number}", kind) for kind in CPU_S for number in range(width)]
    jobs = [
        {
            "type": "job",
            "id": f"{member}_{wave}",
            "name": kind,
            "arguments": ["-Sc", SPIN.format(scale * CPU_S[kind])],
        }
        for wave in range(waves)
        for member, kind in members
    ]
    edges = [
        {"id": f"{member}_{wave}", "children": [f"{child}_{wave + 1}" for child, _ in members]}
        for wave in range(waves - 1)
        for member, _ in members
    ]
    site = {"name": "local", "pfn": sys.executable, "type": "installed"}
    tools = {"transformations": [{"name": kind, "sites": [site]} for kind in CPU_S]}
    fields = {"transformationCatalog": tools, "jobs": jobs, "jobDependencies": edges}
    (FOLDER / name).write_text(json.dumps({"pegasus": "5.0", "name": "waves", **fields}, indent=1))


def run(step: str, workflow: str, *options: str) -> Trace:
    said = wfxform("run", workflow, "--dir", step, "--on", ENGINE, *options)
    spans = sorted(read_trace(FOLDER / step).spans, key=lambda span: span.start_s)
    print(f"{step}: {said['makespan_s']:.0f} s")
    for kind in CPU_S:
        nodes = [span.machine for span in spans if span.name == kind]
        print(
            f"  {kind}: {' '.join(node[-1] for node in nodes)}   {dict(Counter(nodes))}", flush=True
        )
    return read_trace(FOLDER / step)


def simulated_s(workflow: str, earlier: Trace) -> float:
    known = read_knowledge(FOLDER / "nodes.yml", (), [])
    speed = {node: speeds.cpu for node, speeds in known.speeds.items()}
    graph = read_pegasus(FOLDER / workflow).workflow
    work_s = {
        k: median(s.busy_s * speed[s.machine] for s in earlier.spans if s.name == k) for k in CPU_S
    }
    tasks = {key: replace(task, runtime_s=work_s[task.name]) for key, task in graph.tasks.items()}
    machines = tuple(Machine(node, known.cores[node], speed=own) for node, own in speed.items())
    cluster = Cluster(machines, latency_s=CYCLE_S / 2)
    spans = simulate(replace(graph, tasks=tasks), cluster, "predictive-eager").spans
    return max(s.end_s for s in spans) - min(s.start_s for s in spans)  # As a real trace counts.


def compare() -> None:
    write_workflow("earlier.yml", 2, SCALE)
    earlier = run("earlier", "earlier.yml")
    options = "--strategy", "predictive", "--nodes", "nodes.yml", "--history", "earlier"
    for shape, (waves, width) in SHAPES.items():
        write_workflow(workflow := f"{shape}.yml", waves, SCALE, width)
        real_s = [run(f"{shape}{n}", workflow, *options).makespan_s for n in range(ROUNDS)]
        ours_s = simulated_s(workflow, earlier)
        errors = ", ".join(f"{ours_s / own_s - 1:+.1%} beside {own_s:.1f} s" for own_s in real_s)
        print(f"{shape}, simulated: {ours_s:.1f} s, {errors}", flush=True)


def groups(*options: str) -> None:
    said = wfxform("label", *options)
    print("  groups:", [(group["nodes"], group["speeds"]) for group in said["groups"]])
    print("  prefers:", said["prefers"], "learned:", said["learned"], flush=True)


def main(steps: list[str]) -> None:
    write_workflow("waves.yml", WAVES)
    for step in steps:
        if step == "benchmark":
            wfxform("benchmark", "--on", ENGINE, "--seconds=1", "-o", "nodes.yml")
            groups("-o", "labels-of-nodes", "--nodes", "nodes.yml")
        elif step == "plain":
            run(step, "waves.yml")
        elif step == "labels":
            groups("-o", "labelled", "--nodes", "nodes.yml", "--history", "plain")
            wfxform("transform", "waves.yml", "-o", "labelled.yml", "--labels", "labelled")
            run(step, "labelled.yml")
        elif step == "online":
            write_workflow("more-waves.yml", ONLINE_WAVES)
            run(step, "more-waves.yml", "--strategy", "online-tarema", "--no-benchmark")
            groups("-o", "learned", "--history", step)
        elif step == "predictive":
            compare()
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    ENGINE, FOLDER = sys.argv[1], Path(sys.argv[2])
    main(sys.argv[3:])
