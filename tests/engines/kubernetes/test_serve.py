"""`wfxform serve` against a real API server, with only the rights that the manifest gives it."""

import os
import shutil
import socket
import stat
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import yaml

import wfxform
from tests.engines.kubernetes.control_plane import (
    MANIFEST,
    NAMESPACE,
    PODS,
    control_plane,
    free_ports,
    until,
)
from tests.engines.kubernetes.kubelet import kubelet
from tests.engines.kubernetes.plugin import Plugin, Server, serving
from tests.manual.pages import DOCS, blocks
from tests.support import require
from wfxform.cli.serve import serve
from wfxform.formats.history import read_history
from wfxform.formats.trace import read_trace

SECRET = "0123456789abcdef-in-the-path"
NODES = """version: 1
nodes:
- {name: slow, cores: 2, scores: {builtin: {cpu_events_per_s: 100}}}
- {name: fast, cores: 2, scores: {builtin: {cpu_events_per_s: 300}}}
"""
USAGE = "nextflow.trace/v2\nrealtime={}\n%cpu=1500\nrchar=70\nwchar=30\npeak_rss=2048\n"


@pytest.fixture(scope="module")
def shared_plane(tmp_path_factory):
    require("etcd", "kube-apiserver", "kubectl", "openssl")
    with control_plane(tmp_path_factory.mktemp("control-plane")) as plane:
        plane.limited = plane.kubeconfig("scheduler", plane.account)
        yield plane


@pytest.fixture(scope="module")
def shared_server(shared_plane, tmp_path_factory):
    """It has a scheduler name of its own, so that it leaves other servers' pods alone."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "work").mkdir()
    (folder / "secret").write_bytes(f"\ufeff{SECRET}\r\n".encode())
    options = "--work-dir work --secret-file secret --max-request-mib 1"
    names = ["--namespace", NAMESPACE, "--scheduler-name", "shared"]
    with serving(shared_plane.limited, folder, *options.split(), *names) as server:
        server.url += f"/{SECRET}"
        yield server


@pytest.fixture
def plane(shared_plane):
    yield shared_plane
    shared_plane.clear()


@pytest.fixture
def server(shared_server):
    yield shared_server
    assert "Traceback" not in shared_server.log()


@pytest.fixture
def start(server, plane):
    def started(name, *arguments, **options):
        run = Plugin(server, plane, name, *arguments, **options)
        run.scheduler = f"shared-{name}"
        return run

    return started


def bound(plane, *pods):
    """Waits for them, and returns the node of every bound pod."""
    return until(lambda: set(pods) <= (found := plane.nodes_of_pods()).keys() and found)


def why(plane, pod):
    [(reason, message)] = until(lambda: plane.events(pod))
    assert reason == "FailedScheduling"
    assert pod not in plane.nodes_of_pods()
    return message


def order_of(plane, count):
    """Ends each pod when it is bound."""
    order = []
    while len(order) < count:
        [pod] = until(lambda: plane.nodes_of_pods().keys() - set(order))
        order.append(pod)
        plane.end_pod(pod)
    return order


def test_room_is_shared_with_the_pods_of_other_schedulers_and_namespaces(plane, start):
    plane.add_node("small", 1, "8Gi")
    plane.add_node("large", 4, "2Gi")
    plane.add_pod("foreign", "default-scheduler", "2500m", namespace="default", nodeName="large")
    plane.add_pod("not-ours", "default-scheduler", "1m")
    plane.add_pod("named-alike", "shared-b-room", "1m", labels={"nextflow.io/runName": "room"})
    plane.add_pod("elsewhere", "shared", "1m", namespace="default")
    run = start("room")
    run.submit("wide", cpu=1.5)
    run.submit("hungry", memory="3Gi")
    assert bound(plane, "wide", "hungry") == {
        "foreign": "large",
        "wide": "large",
        "hungry": "small",
    }
    run.submit("next", cpu=2)
    assert why(plane, "next") == (
        "0/2 nodes are available: 1 with insufficient free cpu, 1 with insufficient total cpu."
    )
    plane.end_pod("foreign", namespace="default")
    plane.add_pod("unannounced", "shared-unknown_run", "1m", "0")
    placed = bound(plane, "next", "unannounced")
    assert placed["next"] == "large"
    assert not {"not-ours", "named-alike", "elsewhere"} & placed.keys()


def test_selectors_affinity_taints_cordons_and_volumes_are_respected(plane, start):
    plane.add_node("cordoned", 64, unschedulable=True)
    plane.add_node("tainted", 64, taints=[{"key": "gpu", "effect": "NoSchedule"}])
    plane.add_node("east", 8, labels={"zone": "east"})
    plane.add_node("west", 8, labels={"zone": "west"})
    west = {"nodeSelectorTerms": [{"matchExpressions": [on_zone("west")]}]}
    storage = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
    volume = {"capacity": {"storage": "1Gi"}, "local": {"path": "/data"}, **storage}
    claim = {"resources": {"requests": {"storage": "1Gi"}}, "volumeName": "disk", **storage}
    named = {"metadata": {"name": "disk"}}
    volume["nodeAffinity"] = {"required": west}
    plane.call("POST", "/api/v1/persistentvolumes", {**named, "spec": volume})
    plane.call("POST", PODS.replace("pods", "persistentvolumeclaims"), {**named, "spec": claim})
    required = "requiredDuringSchedulingIgnoredDuringExecution"
    apart = [{"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "db"}}}]
    run = start("rules", "fifo-fair")
    run.submit("selects", nodeSelector={"zone": "east"}, labels={"app": "db"})
    run.submit("affine", affinity={"nodeAffinity": {required: west}})
    run.submit("mounts", volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "disk"}}])
    run.submit("tolerates", cpu=9, tolerations=[{"key": "gpu", "operator": "Exists"}])
    bound(plane, "selects")
    run.submit("avoids", affinity={"podAntiAffinity": {required: apart}})
    run.submit("nowhere", cpu=9, nodeSelector={"kubernetes.io/hostname": "cordoned"})
    expected = dict.fromkeys(["affine", "mounts", "avoids"], "west")
    expected |= {"selects": "east", "tolerates": "tainted"}
    assert bound(plane, *expected) == expected
    assert why(plane, "nowhere") == (
        "0/4 nodes are available: 1 cordoned, 2 outside the pod's node selector or affinity, "
        "1 with the taint gpu."
    )
    plane.call("PATCH", "/api/v1/nodes/cordoned", {"spec": {"unschedulable": False}})
    assert bound(plane, "nowhere")["nowhere"] == "cordoned"


def on_zone(zone):
    return {"key": "zone", "operator": "In", "values": [zone]}


def test_two_runs_at_once_each_keep_their_own_order_within_a_batch(plane, start):
    plane.add_node("only", 1)
    graph = {"LEAF": [], "DEEP": ["NEXT"], "NEXT": []}
    runs = start("least", "rank_min-rr", graph), start("most", "RANK_MAX-fair", graph)
    for run in runs:
        with run.batch():
            run.submit(f"{run.name}-leaf", "LEAF", 1)
            time.sleep(0.2)  # Without the batch, this pod would have the node by now.
            run.submit(f"{run.name}-large", "DEEP", 9000)
            run.announce(f"{run.name}-small", "DEEP", 10)
        time.sleep(0.2)
        plane.add_pod(f"{run.name}-small", run.scheduler)
    order = order_of(plane, 6)
    assert [pod[6:] for pod in order if pod.startswith("least")] == ["small", "large", "leaf"]
    assert [pod[5:] for pod in order if pod.startswith("most")] == ["large", "small", "leaf"]


def finish(run, pod, runtime_ms):
    run.work_dir(pod).mkdir(parents=True)
    (run.work_dir(pod) / ".command.trace").write_text(USAGE.format(runtime_ms))
    run.plane.end_pod(pod)


def test_a_run_leaves_a_trace_and_what_it_learned_steers_the_next(plane, tmp_path):
    plane.add_node("slow", 2)
    plane.add_node("fast", 2)
    (tmp_path / "nodes.yml").write_text(NODES)
    options = {"kubeconfig": plane.limited, "nodes": tmp_path / "nodes.yml", "work_dir": tmp_path}
    with in_thread(tmp_path, **options) as server:
        first = Plugin(server, plane, "run", "tarema", {"LIGHT": ["HEAVY"], "HEAVY": []})
        first.submit("a", "LIGHT", 500)
        assert bound(plane, "a")["a"] == "fast"  # As for any task without a label.
        finish(first, "a", 1000)
        first.submit("b", "HEAVY", reads=["a"])
        bound(plane, "b")
        finish(first, "b", 60_000)
        folder = first.close()
    light, _ = read_history(server.state)
    used = light.used
    assert (light.node, light.runtime_s, used.cpu_s, used.io_bytes) == ("fast", 1, 1.5, 100)
    assert (used.peak_memory_bytes, used.input_bytes) == (2 * 2**20, 500)
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in server.state.glob("[!.]*"))

    with in_thread(tmp_path, **options) as server:
        second = Plugin(server, plane, "run", "tarema")
        second.submit("c", "LIGHT")
        second.submit("d", "HEAVY")
        assert bound(plane, "c", "d").items() >= {"c": "slow", "d": "fast"}.items()
        plane.end_pod("c")
        plane.end_pod("d", 137)
        second.close()
    assert read_trace(folder).parents["HEAVY (b)"] == ("LIGHT (a)",)
    assert read_trace(folder.with_name("run.2")).failed == ("HEAVY (d)",)
    [reported] = wfxform.write_report(folder, tmp_path / "page.html").runs
    assert (reported.tasks, reported.strategy) == (2, "tarema")


TASK = {"runName": "pod", "task": "STEP"}


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "reason"),
    [
        ("POST", "taken", {}, 400, "already registered"),
        ("POST", "new", {"strategy": "wow"}, 404, "no strategy 'wow'"),
        ("POST", "new", {"strategy": "os:getcwd"}, 404, "no strategy"),
        ("POST", "new", {"strategy": 3}, 400, "$.strategy"),
        ("POST", "new", {"namespace": "default"}, 400, "binds pods in nextflow"),
        ("POST", "new", b"", 400, "truncated"),
        ("POST", "new", b'{"strategy": "\xff"}', 400, "body"),
        ("POST", "new", b'{"a":' + b"[" * 100_000, 400, "body"),
        ("POST", "%2e%2e", {}, 400, "name"),
        ("POST", "a%0Ab", {}, 400, "name"),
        ("POST", "absent/task/1", TASK, 404, "No run 'absent'"),
        ("DELETE", "absent", None, 404, "No run"),
        ("POST", "taken/task/x", TASK, 404, "not found"),
        ("POST", "taken/task/1", {"task": "STEP"}, 400, "runName"),
        ("POST", "taken/task/1", {**TASK, "cpus": -1}, 400, "$.cpus"),
        ("POST", "taken/task/1", {**TASK, "inputSize": 10**30}, 400, "$.inputSize"),
        ("GET", "taken/task/1", None, 404, "no task 1"),
        ("POST", "taken/DAG/vertices", [{"uid": 5, "type": "PROCESS"}, {}], 400, "$[1]"),
        ("POST", "taken/DAG/edges", [{"from": 0, "to": 0}, {"to": 5}], 400, "vertex 5"),
        ("PUT", "taken/endBatch", "many", 400, "int"),
        ("GET", "taken", None, 405, "not allowed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_call_gets_a_reason_and_changes_nothing(
    server, taken, method, path, body, status, reason
):
    def files():
        return {path: path.read_bytes() for path in server.state.glob("runs/*/journal")}

    before = [(p, text) for p, text in files().items() if "taken" in str(p)], files().keys()
    reply = server.ask(method, f"/v1/scheduler/{path}", body)
    assert (reply.status, reason in reply.json()["error"]) == (status, True), reply.data
    assert (
        [(p, text) for p, text in files().items() if "taken" in str(p)],
        files().keys(),
    ) == before


@pytest.fixture(scope="module")
def taken(shared_server, shared_plane):
    return Plugin(shared_server, shared_plane, "taken")


def test_a_run_whose_pods_went_elsewhere_is_told_what_its_config_lacks(server, start):
    run = start("astray")
    run.announce("pod")
    server.call("POST", f"{run.path}/metrics/task/1", {"peakRss": None, "realtime": 5})
    server.call("POST", "/file/astray/publish")
    assert "No pod of run astray was bound here" in server.log()
    server.call("DELETE", f"{run.path}/task/1")
    assert server.ask("GET", f"/v1{run.path}/task/1").status == 404


def test_a_request_above_the_limit_is_refused_unread(server):
    reply = server.ask("POST", "/v1/scheduler/big", headers={"Content-Length": str(2**20 + 1)})
    assert reply.status == 413


def test_the_secret_is_needed_and_is_written_nowhere(server, start):
    start("discreet")
    bare = Server(None, server.url.removesuffix(f"/{SECRET}"), server.folder)
    for prefix in ("", f"/{SECRET[:-1]}", f"/{SECRET}x", f"/{SECRET}/{SECRET}", "/%C3%A9"):
        assert bare.ask("GET", f"{prefix}/health").status == 404
        assert bare.ask("POST", f"{prefix}/v1/scheduler/intruder", {}).status == 404
    assert server.ask("POST", f"/v1/scheduler/{SECRET}", {}).status == 404
    assert server.ask("GET", "/health").json() == {"status": "ok"}
    assert server.ask("GET", "/health", headers={"Origin": "null"}).status == 403
    assert server.metric("connected") == 1
    written = [path.read_text() for path in server.state.rglob("*") if path.is_file()]
    assert SECRET not in "".join(
        [server.log(), server.ask("GET", "/metrics").data.decode(), *written]
    )


def test_after_a_kill_every_pod_is_bound_once_and_the_run_goes_on(plane, tmp_path):
    for name in "ab":
        plane.add_node(name, 10)
    (tmp_path / "work").mkdir()
    pods, [port] = [f"pod-{n}" for n in range(30)], free_ports(1)
    with serving(plane.limited, tmp_path, "--work-dir", "work", port=port) as server:
        run = Plugin(server, plane, "killed", "rank_max-rr")
        run.submit("vanishes")
        until(lambda: server.call("GET", f"{run.path}/task/1")["state"] == "SCHEDULED")
        with run.batch():
            for size, pod in enumerate(pods):
                run.submit(pod, input_bytes=size)
        server.call("PUT", f"{run.path}/startBatch")
        run.submit("in-open-batch", input_bytes=1000)
    earlier = plane.nodes_of_pods()
    finish(run, "vanishes", 7000)
    (run.work_dir("vanishes") / ".exitcode").write_text("0")
    plane.call("DELETE", f"{PODS}/vanishes")
    with (server.state / "runs/killed/journal").open("a") as journal:
        journal.write('\n{"type":"Subm')

    with serving(plane.limited, tmp_path, "--work-dir", "work", port=port) as run.server:
        placed = until(lambda: len(found := plane.nodes_of_pods()) >= 20 and found)
        assert Counter(placed.values()) == {"a": 10, "b": 10}
        assert placed.keys() == {*pods[-19:], "in-open-batch"}
        for pod in placed:
            plane.end_pod(pod)
        for pod in bound(plane, *pods).keys() - placed.keys():
            plane.end_pod(pod)
        assert (
            plane.nodes_of_pods().items() >= {p: earlier[p] for p in earlier.keys() & pods}.items()
        )
        trace = read_trace(run.close())
        run.server.process.terminate()
        assert run.server.process.wait(30) == 0
    assert (len(trace.spans), trace.failed, trace.strategy) == (32, (), "rank_max-rr")
    assert max(seen.runtime_s for seen in read_history(server.state) if seen.used.cpu_s) == 7


@contextmanager
def relay(port, target):
    """Passes loopback connections on to the API server, and cuts them all at the end."""
    ends = []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection(("127.0.0.1", target))
                ends.extend(pair)
                for way in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=way, daemon=True).start()

    listener = socket.create_server(("127.0.0.1", port))
    accepting = threading.Thread(target=accept, daemon=True)
    accepting.start()
    yield
    listener.shutdown(socket.SHUT_RDWR)
    accepting.join(30)
    for end in (listener, *ends):
        with suppress(OSError), end:
            end.shutdown(socket.SHUT_RDWR)


@contextmanager
def in_thread(folder, **options):
    """Through the Python API."""
    stop, urls = threading.Event(), []
    options |= {"directory": folder / "wfxform-serve", "on_ready": urls.append, "stop": stop}
    thread = threading.Thread(target=wfxform.serve_scheduler, args=[0], kwargs=options)
    thread.start()
    try:
        yield Server(None, until(lambda: urls)[0], folder)
    finally:
        stop.set()
        thread.join(30)
    assert not thread.is_alive()


def test_what_changed_while_the_watch_was_broken_is_caught_up_with(plane, tmp_path, monkeypatch):
    monkeypatch.setattr("wfxform.engines.kubernetes.client._PAGE", 1)
    plane.add_node("first-page", 1, unschedulable=True)
    plane.add_node("lost", 1)
    [port] = free_ports(1)
    first = relay(port, plane.port)
    first.__enter__()
    with in_thread(tmp_path, kubeconfig=plane.kubeconfig("relayed", plane.account, port)) as server:
        run = Plugin(server, plane, "cut")
        run.submit("deleted")
        bound(plane, "deleted")
        first.__exit__(None, None, None)
        until(lambda: server.ask("GET", "/health").status == 503)
        plane.call("DELETE", f"{PODS}/deleted?gracePeriodSeconds=0")
        plane.call("DELETE", "/api/v1/nodes/lost")
        plane.add_node("new", 1)
        run.submit("later")
        with relay(port, plane.port):
            assert bound(plane, "later") == {"later": "new"}
            assert server.ask("GET", "/health").status == 200
            assert server.metric("watch_failures_total") >= 2


def test_a_refused_binding_is_explained_and_its_room_is_given_to_another_pod(
    plane, tmp_path, caplog
):
    plane.add_node("only", 1)
    with in_thread(tmp_path, kubeconfig=plane.limited) as server:
        server.call("POST", "/scheduler/anywhere", {})
        for number, (pod, namespace) in enumerate([("barred", "default"), ("allowed", NAMESPACE)]):
            server.call("POST", f"/scheduler/anywhere/task/{number}", {**TASK, "runName": pod})
            plane.add_pod(pod, "workflow-scheduler", namespace=namespace)
        assert bound(plane, "allowed") == {"allowed": "only"}
        until(lambda: "The binding to only was refused" in caplog.text)
        with pytest.raises(wfxform.BadInput, match="in use by another server"):
            wfxform.serve_scheduler(0, kubeconfig=plane.limited, directory=server.state)


def test_a_start_that_cannot_work_says_why_and_loses_nothing(plane, tmp_path):
    notes = tmp_path / "learned.json"
    notes.write_text("a week of notes")
    (tmp_path / "short").write_text("hunter2")
    (tmp_path / "broken").write_text("users: [token: hunter2")
    usable = {"kubeconfig": plane.limited, "directory": tmp_path / "state"}
    for options, problem in [
        ({"directory": tmp_path}, "not written by wfxform"),
        ({"directory": notes}, "is a file"),
        ({"kubeconfig": tmp_path / "absent"}, "does not exist"),
        ({"kubeconfig": tmp_path / "broken"}, "is no kubeconfig"),
        ({"kubeconfig": notes}, "kubeconfig"),
        ({"kubeconfig": plane.kubeconfig("wrong", "hunter2")}, "Unauthorized"),
        ({"secret_file": tmp_path / "short"}, "16 to 200"),
        ({"work_dir": tmp_path / "absent"}, "is no directory"),
        ({"port": plane.port}, "already in use"),
    ]:
        with pytest.raises(wfxform.BadInput, match=problem) as caught:
            wfxform.serve_scheduler(**{"port": 0, **usable, **options})
        assert "hunter2" not in str(caught.value)
    assert notes.read_text() == "a week of notes"


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_any_address_but_loopback_needs_a_secret(host, tmp_path):
    """In a network of its own, so that a failure exposes nothing."""
    command = ["unshare", "-rn", sys.executable, "-m", "wfxform", "serve", "--port=0"]
    command += ["--host", host, "--kubeconfig", "absent"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=100)
    assert (done.returncode, "Give --secret-file" in done.stderr) == (2, True), done.stderr


def test_the_manifest_starts_the_server_with_options_that_exist():
    [deployment] = [
        d for d in yaml.safe_load_all(MANIFEST.read_text()) if d["kind"] == "Deployment"
    ]
    command, *arguments = deployment["spec"]["template"]["spec"]["containers"][0]["args"]
    assert serve.make_context(command, arguments).params["namespace"] == NAMESPACE


def test_real_nextflow_runs_its_pods_through_the_server(plane, server, tmp_path):
    """With the guide's config. The plugin is in no registry, so it takes part only where
    WFXFORM_TEST_NF_CWS names a plugins directory that has it."""
    require("nextflow-24")
    plugins = os.environ.get("WFXFORM_TEST_NF_CWS")
    plane.add_node("slow", 1)
    plane.add_node("fast", 2)
    claim = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
    body = {"metadata": {"name": "nextflow-work"}, "spec": claim}
    plane.call("POST", PODS.replace("pods", "persistentvolumeclaims"), body)
    launch = server.folder / "work" / "launch"
    shutil.copytree(Path(__file__).parent / "pipeline", launch)
    [config] = [b.text for b in blocks(DOCS / "guide/kubernetes.md") if b.file == "cws.config"]
    config = config.replace("/workspace", str(launch)).replace("'workflow-scheduler'", "'shared'")
    config = config.replace("2.0.1", "2.0.0")
    if not plugins:
        config = config.partition("\n")[2] + "k8s.pod = [schedulerName: 'shared']\n"
    config += "process.container = 'none'\nexecutor.pollInterval = '200 ms'\n"
    (launch / "cws.config").write_text(config)
    environment = {"KUBECONFIG": str(plane.kubeconfig("admin")), "CWS_URL": server.url}
    environment |= {"NXF_HOME": str(tmp_path), "NXF_PLUGINS_DIR": plugins or str(tmp_path)}
    with kubelet(plane, {"slow": 1, "fast": 2}) as started:
        done = subprocess.run(
            ["nextflow-24", "run", "main.nf", "-c", "cws.config", "-name", "real_run"],
            cwd=launch,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=170,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert (launch / "results/all.txt").read_text() == "1\n2\n3\n4\n"
    assert (len(started), list(started.values())[-1]) == (6, "fast")
    if plugins:
        trace = read_trace(server.state / "runs/real_run")
        assert trace.parents["JOIN"] == tuple(f"PART ({n})" for n in "1234")
        tries = [(span.attempt, span.status) for span in trace.spans if span.task == "PART (2)"]
        assert (tries, trace.failed) == ([(1, 1), (2, 0)], ())
        parts = [seen for seen in read_history(server.state) if seen.name == "PART"]
        assert len(parts) == 4
        assert all(seen.used.io_bytes and seen.runtime_s >= 0.25 for seen in parts)
