"""Where tasks land on a real cluster whose workers differ in speed.

    cluster/local up slurm --slots "1 1 1" --cpus "0.3 0.15 0.6"        # prints a shared FOLDER
    cluster/local run slurm python /run/checkout/benchmarks/labels_cluster.py slurm FOLDER STEP...

Use `condor` and `dagman` for HTCondor. The steps, in this order:

    benchmark   measure every node through the engine
    plain       run with the engine's own placement; its run is the history for `labels`
    labels      `label`, `transform --labels`, and run that
    online      run with --strategy online-tarema, which is given nothing
    predictive  run a longer workflow plainly and with --strategy predictive, and simulate that
                from the benchmarks and the plain run alone

The workflow is a chain of waves, each of a heavy task and a light one. Both only compute.
"""

import json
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
LOOPS = {"light": 30_000, "heavy": 300_000}


def wfxform(*words: str) -> dict:
    command = [sys.executable, "-m", "wfxform", *words, "--json"]
    done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, timeout=900)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def write_workflow(name: str, waves: int, scale: int = 1) -> None:
    jobs = [
        {
            "type": "job",
            "id": f"{kind}{wave}",
            "name": kind,
            "arguments": ["-c", f"i=0; while [ $((i+=1)) -lt {scale * loops} ]; do :; done"],
        }
        for wave in range(waves)
        for kind, loops in LOOPS.items()
    ]
    edges = [
        {"id": f"{kind}{wave}", "children": [f"{child}{wave + 1}" for child in LOOPS]}
        for wave in range(waves - 1)
        for kind in LOOPS
    ]
    site = {"name": "local", "pfn": "/bin/sh", "type": "installed"}
    tools = {"transformations": [{"name": kind, "sites": [site]} for kind in LOOPS]}
    fields = {"transformationCatalog": tools, "jobs": jobs, "jobDependencies": edges}
    (FOLDER / name).write_text(json.dumps({"pegasus": "5.0", "name": "waves", **fields}, indent=1))


def run(step: str, workflow: str, *options: str) -> Trace:
    said = wfxform("run", workflow, "--dir", step, "--on", ENGINE, *options)
    spans = sorted(read_trace(FOLDER / step).spans, key=lambda span: span.start_s)
    print(f"{step}: {said['makespan_s']:.0f} s")
    for kind in LOOPS:
        nodes = [span.machine for span in spans if span.name == kind]
        print(
            f"  {kind}: {' '.join(node[-1] for node in nodes)}   {dict(Counter(nodes))}", flush=True
        )
    return read_trace(FOLDER / step)


def simulated_s(workflow: str, earlier: Trace) -> float:
    known = read_knowledge(FOLDER / "nodes.yml", (), [])
    speed = {node: speeds.cpu for node, speeds in known.speeds.items()}
    spans, graph = {s.task: s for s in earlier.spans}, read_pegasus(FOLDER / workflow).workflow
    work_s = {
        k: median(s.busy_s * speed[s.machine] for s in earlier.spans if s.name == k) for k in LOOPS
    }
    latency_s = median(
        spans[task].start_s - max(spans[parent].end_s for parent in parents)
        for task, parents in graph.parents.items()
        if parents
    )
    tasks = {key: replace(task, runtime_s=work_s[task.name]) for key, task in graph.tasks.items()}
    machines = tuple(Machine(node, known.cores[node], speed=own) for node, own in speed.items())
    cluster = Cluster(machines, latency_s=latency_s)
    return simulate(replace(graph, tasks=tasks), cluster, "predictive").makespan_s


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
            write_workflow("long.yml", 5, scale=6)
            ours_s = simulated_s("long.yml", run("unplanned", "long.yml"))
            known = "--nodes", "nodes.yml", "--history", "unplanned"
            real_s = run(step, "long.yml", "--strategy", step, *known).makespan_s
            print(f"  simulated: {ours_s:.1f} s, {ours_s / real_s - 1:+.1%} beside {real_s:.1f} s")
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    ENGINE, FOLDER = sys.argv[1], Path(sys.argv[2])
    main(sys.argv[3:])
