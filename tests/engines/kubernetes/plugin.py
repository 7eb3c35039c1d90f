"""The real `wfxform serve`, and a client that makes the calls of the nf-cws plugin, version 2.0."""

import json
import subprocess
import sys
from contextlib import contextmanager

import urllib3

from tests.engines.kubernetes.control_plane import NAMESPACE, daemon


class Server:
    def __init__(self, process, url, folder):
        self.process, self.url, self.folder = process, url, folder
        self.state = folder / "wfxform-serve"
        self._pool = urllib3.PoolManager(retries=False, timeout=60)

    def ask(self, method, path, body=None, **options):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        return self._pool.request(method, self.url + path, body=data, **options)

    def call(self, method, path, body=None):
        reply = self.ask(method, f"/v1{path}", body, headers={"Content-Type": "application/json"})
        assert reply.status == 200, reply.data
        return reply.json()

    def metric(self, name):
        lines = self.ask("GET", "/metrics").data.decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"wfxform_{name} "))

    def log(self):
        return (self.folder / "serve.log").read_text()


@contextmanager
def serving(kubeconfig, folder, *options, port=0):
    command = [sys.executable, "-m", "wfxform", "serve", "--json", "--port", port]
    command += ["--kubeconfig", kubeconfig, *options]
    with daemon(command, folder / "serve.log", cwd=folder, stdout=subprocess.PIPE) as process:
        first = json.loads(process.stdout.readline() or "{}")
        assert "url" in first, (folder / "serve.log").read_text()
        yield Server(process, first["url"], folder)


class Plugin:
    """One run. `graph` gives each process's children."""

    def __init__(self, server, plane, name, strategy="FIFO", graph=None):
        self.server, self.plane, self.name, self.count = server, plane, name, 0
        self.scheduler, self.path = f"workflow-scheduler-{name}", f"/scheduler/{name}"
        self._in_batch = 0
        unset = "traceEnabled costFunction memoryPredictor maxMemory minMemory localWorkDir"
        registration = dict.fromkeys([*unset.split(), "copyStrategy", "maxCopyTasksPerNode"]) | {
            "strategy": strategy,
            "dns": f"{server.url}/v1",
            "namespace": NAMESPACE,
            "workDir": str(server.folder / "work"),
            "volumeClaims": [],
            "localClaims": [],
            "additional": {},
            "locationAware": False,
        }
        server.call("POST", self.path, registration)
        self._send_graph(graph or {})

    def _send_graph(self, graph):
        """Each process feeds its children through an operator, as with `collect`."""
        uid = {name: 2 * at + 1 for at, name in enumerate(graph)}
        vertices, ends = [{"uid": 0, "label": None, "type": "ORIGIN"}], [(None, 0)]
        for name, children in graph.items():
            vertices.append({"uid": uid[name], "label": name, "type": "PROCESS"})
            vertices.append({"uid": uid[name] + 1, "label": "collect", "type": "OPERATOR"})
            ends += [(uid[name], uid[name] + 1), *((uid[name] + 1, uid[c]) for c in children)]
        edges = [{"uid": n, "label": None, "from": a, "to": b} for n, (a, b) in enumerate(ends)]
        self.server.call("POST", f"{self.path}/DAG/vertices", vertices)
        self.server.call("POST", f"{self.path}/DAG/edges", edges)

    def work_dir(self, pod):
        return self.server.folder / "work" / self.name / pod

    def announce(self, pod, process="STEP", input_bytes=0, reads=(), cpu=1, **fields):
        self.count += 1
        self._in_batch += 1
        paths = [str(self.work_dir(producer) / "out") for producer in reads]
        files = [
            {"name": "in", "value": {"storePath": path, "sourceObj": path, "stageName": "out"}}
            for path in paths
        ]
        inputs = {"booleanInputs": [], "numberInputs": [], "stringInputs": [], "fileInputs": files}
        task = {
            "runName": pod,
            "task": process,
            "name": f"{process} ({pod})",
            "inputs": inputs,
            "schedulerParams": {},
            "stageInMode": None,
            "cpus": cpu,
            "memoryInBytes": None,
            "workDir": str(self.work_dir(pod)),
            "repetition": 0,
            "inputSize": input_bytes,
        }
        reply = self.server.call("POST", f"{self.path}/task/{self.count}", task | fields)
        assert isinstance(reply, dict)

    def submit(self, pod, process="STEP", input_bytes=0, reads=(), cpu=1, **spec):
        self.announce(pod, process, input_bytes, reads, cpu)
        self.plane.add_pod(pod, self.scheduler, cpu, **spec)

    @contextmanager
    def batch(self):
        self._in_batch = 0
        self.server.call("PUT", f"{self.path}/startBatch")
        yield
        self.server.call("PUT", f"{self.path}/endBatch", self._in_batch)

    def close(self):
        self.server.call("POST", f"/file/{self.name}/publish")
        self.server.call("DELETE", self.path)
        return self.server.state / "runs" / self.name
