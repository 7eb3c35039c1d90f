"""Pods, nodes and runs as values."""

import msgspec

from wfxform.engines.kubernetes.journal import Registered, Submitted
from wfxform.engines.kubernetes.objects import ClusterNode, Pod
from wfxform.engines.kubernetes.run import RegisteredRun
from wfxform.engines.kubernetes.scheduler import PodScheduler
from wfxform.model.labels import Knowledge

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def asking(**requests):
    return {"resources": {"requests": {name: str(amount) for name, amount in requests.items()}}}


def pod(name, cpu=1, memory=0, labels=None, namespace="ns", phase="Pending", **spec):
    metadata = {"name": name, "uid": name, "namespace": namespace, "labels": labels or {}}
    spec = {"schedulerName": "ours-run", "containers": [asking(cpu=cpu, memory=memory)], **spec}
    return msgspec.convert({"metadata": metadata, "spec": spec, "status": {"phase": phase}}, Pod)


def node(name, cpu=8, labels=None, ready="True", room=None, **spec):
    status = {
        "allocatable": {"cpu": str(cpu), "memory": "100", **(room or {})},
        "conditions": [{"type": "Ready", "status": ready}],
    }
    metadata = {"name": name, "labels": {"host": name, **(labels or {})}}
    return msgspec.convert({"metadata": metadata, "spec": spec, "status": status}, ClusterNode)


def scheduler_of(nodes, strategy="fifo", known=None, on_end=lambda end: None):
    scheduler = PodScheduler("ours", None, on_end)
    scheduler.cluster.nodes = {each.metadata.name: each for each in nodes}
    registered = Registered("run", strategy, None)
    scheduler.runs["run"] = RegisteredRun(registered, known or Knowledge(), lambda entry: None)
    return scheduler


def submit(scheduler, pod, process="STEP", now_s=0.0, **fields):
    run, name = scheduler.runs["run"], pod.metadata.name
    run.record(Submitted(run.changes, name, process, fields.pop("name", name), **fields))
    scheduler.see_pod(pod, now_s)


def placements(scheduler, now_s=0.0):
    return {each.waiting.pod.metadata.name: each.node for each in scheduler.schedule(now_s)}


def on_node(pod, node, phase="Running"):
    replace = msgspec.structs.replace
    spec, status = replace(pod.spec, node_name=node), replace(pod.status, phase=phase)
    return replace(pod, spec=spec, status=status)
