"""Bind the pods of Nextflow runs to nodes, as a Common Workflow Scheduler."""

import ipaddress
import logging
import re
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path

from wfxform.formats.source import load_source
from wfxform.labels.measurements import read_knowledge
from wfxform.model.arguments import Files, PathLike, paths_of
from wfxform.model.errors import BadInput

_EXTRA = ("flask", "kubernetes", "prometheus_client", "waitress")
_MAKE_SECRET = "Make one with `openssl rand -hex 16`."

log = logging.getLogger(__name__)


def serve(
    port: int,
    *,
    host: str = "127.0.0.1",
    kubeconfig: PathLike | None = None,
    namespace: str | None = None,
    nodes: Files = (),
    work_dir: Files = (),
    directory: PathLike = "wfxform-serve",
    secret_file: PathLike | None = None,
    scheduler_name: str = "workflow-scheduler",
    max_request_mib: int = 16,
    on_ready: Callable[[str], object] = lambda url: None,
    stop: threading.Event | None = None,
) -> None:
    """Serve until `stop` is set. `on_ready` gets the server's URL, without the secret.

    Port 0 takes a free one. Files are read only under each `work_dir`. `directory` keeps the
    registered runs, their traces and what has been learned.
    """
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        raise BadInput(
            f"serving needs {', '.join(missing)}. Install wfxform with its `kubernetes` extra: "
            "pip install '.[kubernetes]' in its checkout."
        )
    for option, name in (("--namespace", namespace), ("--scheduler-name", scheduler_name)):
        if name is not None and not re.fullmatch(r"[a-z0-9][a-z0-9.-]{0,62}", name):
            raise BadInput(f"{option} takes lower-case letters, digits and '-', not {name!r}.")
    for path in paths_of(work_dir):
        if not path.is_dir():
            raise BadInput("is no directory. Name Nextflow's work directory, as pods see it.", path)
    secret = _read_secret(Path(secret_file)) if secret_file else ""
    with ExitStack() as stack:
        # The plugin does not repeat a call that is refused, but it waits for a slow one. So the
        # port is taken before the seconds that a start needs.
        listener = stack.enter_context(_listen(host, port, secret))
        from wfxform.engines.kubernetes.client import ClusterClient
        from wfxform.engines.kubernetes.service import Service
        from wfxform.engines.kubernetes.state_directory import StateDirectory
        from wfxform.engines.kubernetes.web import answering

        notes: list[str] = []
        speeds = read_knowledge(nodes, (), notes).speeds
        client = ClusterClient(Path(kubeconfig) if kubeconfig else None)
        state = stack.enter_context(closing(StateDirectory(Path(directory), speeds)))
        roots = [path.resolve() for path in paths_of(work_dir)]
        service = Service(client, state, scheduler_name, namespace, roots)
        service.connect()
        if speeds and (unmeasured := sorted(service.scheduler.cluster.nodes.keys() - speeds)):
            notes.append(
                f"--nodes lacks {len(unmeasured)} of the cluster's nodes, such as {unmeasured[0]}. "
                "A run that may use one of those learns the nodes' speeds."
            )
        if not roots:
            notes.append("Without --work-dir, only the runtimes of tasks are learned.")
        for note in notes:
            log.warning("%s", note)
        stack.enter_context(answering(service, listener, secret, max_request_mib * 2**20))
        address, port = listener.getsockname()[:2]
        on_ready(f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}")
        service.run(stop or threading.Event())


def _read_secret(path: Path) -> str:
    secret = load_source(path).text().strip()
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,200}", secret):
        raise BadInput(f"must hold 16 to 200 letters, digits, '_' or '-'. {_MAKE_SECRET}", path)
    return secret


def _listen(host: str, port: int, secret: str) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (secret or ipaddress.ip_address(address[0]).is_loopback):
            raise BadInput(
                f"other machines can reach {host}, and the interface has no authentication. "
                f"Give --secret-file with a secret for the path. {_MAKE_SECRET}"
            )
        return socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise BadInput(f"cannot listen on {host!r}, port {port}: {reason}.") from None
