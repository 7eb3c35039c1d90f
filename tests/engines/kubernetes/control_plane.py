"""A real etcd and kube-apiserver on loopback. There is no other component."""

import json
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import urllib3
import yaml

from tests.support import ROOT

MANIFEST = ROOT / "cluster/kubernetes/manifest.yml"
NAMESPACE = "nextflow"
PODS = f"/api/v1/namespaces/{NAMESPACE}/pods"


def until(condition, limit_s=60, every_s=0.05):
    deadline = time.monotonic() + limit_s
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still not so after {limit_s} s"
        time.sleep(every_s)
    return found


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def daemon(command, log, **options):
    with open(log, "ab") as stream:
        options = {"stdin": subprocess.DEVNULL, "stdout": stream, "stderr": stream, **options}
        with subprocess.Popen(list(map(str, command)), **options) as process:
            try:
                yield process
            finally:
                process.kill()


class ControlPlane:
    def __init__(self, folder, port, token):
        self.folder, self.port, self.token = folder, port, token
        self.authority = folder / "certificates/apiserver.crt"
        self.pool = urllib3.HTTPSConnectionPool(
            "127.0.0.1", port, maxsize=32, ca_certs=str(self.authority), retries=False, timeout=60
        )
        self.headers = {"Authorization": f"Bearer {token}"}

    def call(self, method, path, body=None, allow=()):
        kind = "merge-patch+json" if method == "PATCH" else "json"
        headers = {**self.headers, "Content-Type": f"application/{kind}"}
        reply = self.pool.request(method, path, body=body and json.dumps(body), headers=headers)
        assert reply.status < 300 or reply.status in allow, reply.data
        return reply.json()

    def is_ready(self):
        with suppress(urllib3.exceptions.HTTPError):
            return self.pool.request("GET", "/readyz", headers=self.headers).status == 200

    def kubeconfig(self, name, token=None, port=None):
        """Without a token, the administrator's."""
        server = f"https://127.0.0.1:{port or self.port}"
        cluster = {"server": server, "certificate-authority": str(self.authority)}
        context = {"cluster": "test", "user": "test", "namespace": NAMESPACE}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token or self.token}}],
            "contexts": [{"name": "test", "context": context}],
        }
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(yaml.safe_dump(config))
        return path

    def kubectl(self, *arguments):
        own = ["--kubeconfig", self.kubeconfig("admin"), "--cache-dir", self.folder / "cache"]
        done = subprocess.run(
            ["kubectl", *own, *arguments], capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def add_node(self, name, cpu, memory="64Gi", labels=None, more=None, **spec):
        room = {"cpu": str(cpu), "memory": memory, "pods": "110", **(more or {})}
        metadata = {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}}
        status = {"capacity": room, "allocatable": room}
        self.call("POST", "/api/v1/nodes", {"metadata": metadata, "spec": spec, "status": status})

    def add_pod(self, name, scheduler, cpu=1, memory="1Mi", namespace=NAMESPACE, **spec):
        container = {
            "name": name,
            "image": "none",
            "command": spec.pop("command", ["true"]),
            "resources": {"requests": {"cpu": str(cpu), "memory": memory}},
        }
        metadata = {"name": name, "labels": spec.pop("labels", {})}
        spec |= {"schedulerName": scheduler, "restartPolicy": "Never", "containers": [container]}
        path = f"/api/v1/namespaces/{namespace}/pods"
        return self.call("POST", path, {"metadata": metadata, "spec": spec})

    def end_pod(self, name, status=0, namespace=NAMESPACE):
        state = {"terminated": {"exitCode": status}}
        self.set_state(name, "Failed" if status else "Succeeded", state, namespace)

    def set_state(self, name, phase, state, namespace=NAMESPACE):
        container = {"name": name, "image": "none", "imageID": "", "state": state}
        body = {"status": {"phase": phase, "containerStatuses": [container]}}
        self.call("PATCH", f"/api/v1/namespaces/{namespace}/pods/{name}/status", body, allow=[404])

    @contextmanager
    def watching(self, query=""):
        """Yields an iterator of the pods that change from now on."""
        version = self.call("GET", f"{PODS}?limit=1")["metadata"]["resourceVersion"]
        is_over = False

        def changes(version):
            # Each watch is short, so that it ends with the block. A slow one is cut anyway.
            while not is_over:
                path = f"{PODS}?watch=1&timeoutSeconds=2&resourceVersion={version}&{query}"
                path += "&allowWatchBookmarks=1"
                reply = self.pool.request("GET", path, headers=self.headers, preload_content=False)
                rest = b""
                for chunk in reply.stream(None):
                    *lines, rest = (rest + chunk).split(b"\n")
                    for change in map(json.loads, lines):
                        version = change["object"]["metadata"]["resourceVersion"]
                        if change["type"] != "BOOKMARK":
                            yield change["object"]

        try:
            yield changes(version)
        finally:
            is_over = True

    def nodes_of_pods(self):
        pods = self.call("GET", "/api/v1/pods")["items"]
        return {p["metadata"]["name"]: node for p in pods if (node := p["spec"].get("nodeName"))}

    def events(self, pod):
        path = f"/api/v1/namespaces/{NAMESPACE}/events?fieldSelector=involvedObject.name={pod}"
        return [(event["reason"], event["message"]) for event in self.call("GET", path)["items"]]

    def clear(self):
        for namespace in (NAMESPACE, "default"):
            self.call("DELETE", f"/api/v1/namespaces/{namespace}/pods?gracePeriodSeconds=0")
        self.call("DELETE", f"/api/v1/namespaces/{NAMESPACE}/events")
        self.call("DELETE", "/api/v1/nodes")


@contextmanager
def control_plane(folder):
    """With the shipped manifest applied. `account` is the token of the manifest's account."""
    client, peer, secure = free_ports(3)
    token, key = secrets.token_hex(16), folder / "accounts.key"
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    store, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
    etcd = (
        f"--listen-client-urls={store} --advertise-client-urls={store} --listen-peer-urls={peers} "
        f"--initial-advertise-peer-urls={peers} --initial-cluster=default={peers} "
        "--data-dir=etcd --unsafe-no-fsync --log-level=warn"
    )
    server = (
        f"--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 "
        f"--secure-port={secure} --cert-dir=certificates --token-auth-file=tokens.csv "
        "--authorization-mode=RBAC --service-cluster-ip-range=10.0.0.0/24 "
        f"--service-account-key-file={key.name} --service-account-signing-key-file={key.name} "
        "--service-account-issuer=test --endpoint-reconciler-type=none "
        "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"
    )
    with (
        daemon(["etcd", *etcd.split()], folder / "etcd.log", cwd=folder),
        daemon(["kube-apiserver", *server.split()], folder / "apiserver.log", cwd=folder),
    ):
        plane = ControlPlane(folder, secure, token)
        until(plane.is_ready, 150, 0.2)
        plane.call("POST", "/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
        plane.kubectl("apply", "-f", MANIFEST)
        plane.account = plane.kubectl("create", "token", "workflow-scheduler")
        yield plane
