"""`wfxform serve` on a real etcd and kube-apiserver, both of which must be on the PATH.

    python benchmarks/kubernetes_scheduler.py makespans    each strategy beside the simulator
    python benchmarks/kubernetes_scheduler.py placement    10,000 pods on 100 nodes

A client makes the nf-cws plugin's calls, and a stand-in for the kubelet sleeps through each task
at its node's speed.
"""

import argparse
import http.client
import json
import random
import ssl
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from paired import Spread, alternate, ratio, show

sys.path.append(str(Path(__file__).resolve().parent.parent))

from tests.engines.kubernetes.control_plane import PODS, control_plane, until
from tests.engines.kubernetes.kubelet import kubelet
from tests.engines.kubernetes.plugin import Plugin, serving
from wfxform.formats.history import write_learned
from wfxform.formats.labels import render_benchmarks
from wfxform.formats.trace import read_trace
from wfxform.model.cluster import Cluster, Machine
from wfxform.model.labels import NodeBenchmark, observation
from wfxform.model.resources import Consumption
from wfxform.model.workflow import Task, Workflow
from wfxform.sim.dag.simulation import Simulation

STRATEGIES = "fifo-rr fifo-fair rank_min-rr rank_max-fair tarema online-tarema predictive".split()
MACHINES = (
    Machine("fast", 4, speed=1.5),
    Machine("middle-a", 3, speed=1.0),
    Machine("middle-b", 3, speed=1.0),
    Machine("slow", 2, speed=0.75),
)
# Each process, with its seconds for an average sample and its children.
PROCESSES = {
    "CHECK": (3.0, ["MERGE"]),
    "TRIM": (3.0, ["ALIGN"]),
    "ALIGN": (9.0, ["CALL"]),
    "CALL": (4.0, ["MERGE"]),
    "MERGE": (3.0, []),
}
SAMPLES = 24
THREADS = 16


@contextmanager
def cluster():
    with tempfile.TemporaryDirectory() as folder, control_plane(Path(folder)) as plane:
        yield plane


def workflow(scale):
    chance, tasks, parents = random.Random(0), {}, {}
    sizes = [chance.uniform(0.6, 1.4) for _ in range(SAMPLES)]
    for name, (seconds, _) in PROCESSES.items():
        feeding = [other for other, (_, children) in PROCESSES.items() if name in children]
        for sample, size in enumerate([1.0] if name == "MERGE" else sizes):
            own = f"{name.lower()}-{sample}"
            used = Consumption(input_bytes=int(size * 1e9))
            tasks[own] = Task(own, name, runtime_s=seconds * size * scale, consumption=used)
            samples = range(SAMPLES) if name == "MERGE" else [sample]
            parents[own] = tuple(f"{other.lower()}-{n}" for other in feeding for n in samples)
    return Workflow("samples", tasks, parents)


def play(plane, server, flow, strategy, name):
    """As Nextflow does: submit what is ready in one batch, and wait for a pod to end."""
    graph = {process: children for process, (_, children) in PROCESSES.items()}
    run, left, done = Plugin(server, plane, name, strategy, graph), dict(flow.tasks), set()
    run.scheduler = f"{name}-{name}"
    with plane.watching(f"labelSelector=run={name}&fieldSelector=status.phase=Succeeded") as ends:
        while len(done) < len(flow.tasks):
            if ready := [task for task in left.values() if done.issuperset(flow.parents[task.id])]:
                with run.batch():
                    for task in ready:
                        del left[task.id]
                        run.submit(
                            f"{name}-{task.id}",
                            task.name,
                            task.consumption.input_bytes,
                            command=["work", str(task.runtime_s)],
                            nodeSelector={"run": name},
                            labels={"run": name},
                        )
            done.add(next(ends)["metadata"]["name"].partition("-")[2])
    return read_trace(run.close()).makespan_s


def makespan_round(plane, flow, turn):
    """The tasks only sleep, so all strategies run at once, each with its own server and nodes."""
    with ExitStack() as stack:
        runs, speeds = [], {}
        for number, strategy in enumerate(STRATEGIES):
            name = f"r{turn}s{number}"
            (folder := plane.folder / name).mkdir()
            measured, options = [], ["--scheduler-name", name]
            for machine in MACHINES:
                node, speed = f"{name}-{machine.name}", machine.speed
                speeds[node] = speed
                plane.add_node(node, machine.cores, labels={"run": name})
                measured.append(
                    NodeBenchmark(node, machine.cores, {"builtin": {"cpu_events_per_s": speed}})
                )
            if strategy in ("tarema", "predictive"):  # What the simulator gives them too.
                (folder / "nodes.yml").write_bytes(render_benchmarks(measured))
                seen = [observation(task, task.runtime_s, None) for task in flow.tasks.values()]
                write_learned(seen, folder / "wfxform-serve/learned.json")
                options += ["--nodes", "nodes.yml"]
            account = plane.kubeconfig(name, plane.account)
            runs.append((stack.enter_context(serving(account, folder, *options)), strategy, name))
        stack.enter_context(kubelet(plane, speeds))
        with ThreadPoolExecutor(len(runs)) as pool:
            playing = []
            for server, strategy, name in runs:
                playing.append(pool.submit(play, plane, server, flow, strategy, name))
                time.sleep(1)
            found = [each.result() for each in playing]
    plane.clear()
    return found


def makespans(options):
    flow = workflow(options.scale)
    simulation = Simulation(flow, Cluster(MACHINES))
    with cluster() as plane:
        rounds = [makespan_round(plane, flow, turn) for turn in range(options.rounds)]
    for strategy, real in zip(STRATEGIES, zip(*rounds, strict=True), strict=True):
        predicted = [simulation.makespan_s(strategy=strategy, seed=seed) for seed in range(50)]
        show(f"{strategy}, measured s", Spread.of(real), ".1f")
        show(f"{strategy}, simulated s", Spread.of(predicted), ".1f")
        quotients = Spread.of(each / statistics.median(predicted) for each in real)
        show(f"{strategy}, measured / simulated", quotients, at_least=0.9, at_most=1.1)


def bind_directly(plane, placements):
    """With the lightest client that Python has, and as many connections as the server uses."""
    context = ssl.create_default_context(cafile=plane.authority)
    headers = {**plane.headers, "Content-Type": "application/json"}

    def share(first):
        connection = http.client.HTTPSConnection("127.0.0.1", plane.port, context=context)
        for pod, node in placements[first::THREADS]:
            body = json.dumps({"metadata": {"name": pod}, "target": {"name": node}}).encode()
            connection.request("POST", f"{PODS}/{pod}/binding", body, headers)
            reply = connection.getresponse()
            assert (reply.read(), reply.status)[1] == 201

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(share, range(THREADS)))


def placement_s(options, through_server):
    """From when all pods exist until all are bound, on a fresh control plane."""
    pods = [f"pod-{number}" for number in range(options.pods)]
    nodes = [f"node-{number}" for number in range(options.nodes)]
    each = -(-len(pods) // len(nodes))
    with cluster() as plane, ExitStack() as stack:
        for node in nodes:
            plane.add_node(node, each, more={"pods": str(each)})
        create = partial(plane.add_pod, scheduler="workflow-scheduler-many")
        if through_server:
            account = plane.kubeconfig("scheduler", plane.account)
            server = stack.enter_context(serving(account, plane.folder))
            run = Plugin(server, plane, "many", options.strategy, {"STEP": []})
            server.call("PUT", f"{run.path}/startBatch")
        with ThreadPoolExecutor(4) as pool:
            for first in range(0, len(pods), 500):
                some = pods[first : first + 500]
                for size, pod in enumerate(some if through_server else (), first):
                    run.announce(pod, input_bytes=size)
                list(pool.map(create, some))
        time.sleep(1)
        if through_server:  # Which also shows that none has been bound yet.
            until(lambda: server.metric("pending_pods") == len(pods), 10)
        began = time.perf_counter()
        if through_server:
            server.call("PUT", f"{run.path}/endBatch", len(pods))
            until(lambda: not server.metric("pending_pods"), 600, 0.1)
        else:
            # The same account, so that both sides pay for the same authentication.
            plane.headers, admin = {"Authorization": f"Bearer {plane.account}"}, plane.headers
            bind_directly(plane, [(pod, nodes[n % len(nodes)]) for n, pod in enumerate(pods)])
            plane.headers = admin
        taken_s = time.perf_counter() - began
        counts = Counter(plane.nodes_of_pods().values())
        assert counts.total() == len(pods) and max(counts.values()) <= each
        return taken_s


def placement(options):
    sides = {side: partial(placement_s, options, side) for side in (False, True)}
    samples = alternate(sides, options.rounds)
    show("The API server alone, s", Spread.of(samples[False]), ".1f")
    show(f"Through serve with {options.strategy}, s", Spread.of(samples[True]), ".1f")
    show("Ratio", ratio(samples[True], samples[False]), at_most=1.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=["makespans", "placement"])
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--scale", type=float, default=1.0, help="A factor on the tasks' times.")
    parser.add_argument("--pods", type=int, default=10_000)
    parser.add_argument("--nodes", type=int, default=100)
    parser.add_argument("--strategy", default="rank_min-rr", help="For placement.")
    given = parser.parse_args()
    {"makespans": makespans, "placement": placement}[given.figure](given)
