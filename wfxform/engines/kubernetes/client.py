"""Every call that we make to the API server, through the official client."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import urllib3
import yaml
from kubernetes import client, config

from wfxform.engines.kubernetes.objects import (
    Claim,
    ClusterNode,
    Fields,
    Metadata,
    NodeSelector,
    Pod,
)
from wfxform.model.errors import BadInput

CONNECTIONS = 24
WATCH_S = 30
"""The server ends each watch after this long, so a silence much longer means a dead connection."""
_TIMEOUT_S = (5, 30)
_TIMEOUT = urllib3.Timeout(connect=_TIMEOUT_S[0], read=_TIMEOUT_S[1])
_PAGE = 2000

Watched = TypeVar("Watched", Pod, ClusterNode)
T = TypeVar("T")


class ApiFailure(Exception):
    """`status` is 0 if no answer came."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status in (0, 401, 408, 429) or self.status >= 500


class _Status(Fields, frozen=True):
    code: int = 0
    message: str = ""


class _ListMetadata(Fields, frozen=True):
    resource_version: str
    next_page: str = msgspec.field(default="", name="continue")


class _Page(Fields, Generic[T], frozen=True):
    metadata: _ListMetadata
    items: list[T]


class _Change(Fields, frozen=True):
    type: str
    object: msgspec.Raw


class _Bookmark(Fields, frozen=True):
    metadata: Metadata


class _VolumeAffinity(Fields, frozen=True):
    required: NodeSelector | None = None


class _StorageSpec(Fields, frozen=True):
    volume_name: str = ""
    node_affinity: _VolumeAffinity = _VolumeAffinity()


class _Storage(Fields, frozen=True):
    """A claim, or its volume."""

    spec: _StorageSpec


class ClusterClient:
    def __init__(self, kubeconfig: Path | None) -> None:
        settings = _settings(kubeconfig)
        settings.connection_pool_maxsize, settings.retries = CONNECTIONS, False
        self.address: str = settings.host
        self._api: Any = client.CoreV1Api(client.ApiClient(settings))
        self._lists: dict[type, Any] = {
            Pod: self._api.list_pod_for_all_namespaces,
            ClusterNode: self._api.list_node,
        }

    def list_all(self, kind: type[Watched]) -> tuple[list[Watched], str]:
        """Returns them with the version from which to watch."""
        found: list[Watched] = []
        shape: Any = _Page[kind]  # type: ignore[valid-type]
        next_page = None
        while True:
            page = _call(shape, self._lists[kind], limit=_PAGE, _continue=next_page)
            found += page.items
            if not (next_page := page.metadata.next_page):
                return found, page.metadata.resource_version

    def watch(self, kind: type[Watched], version: str) -> Iterator[list[tuple[str, Watched]]]:
        """Yields the changes as they arrive, and an empty list once the watch has begun."""
        with _failures():
            response = self._lists[kind](
                watch=True,
                resource_version=version,
                allow_watch_bookmarks=True,
                timeout_seconds=WATCH_S,
                _preload_content=False,
                _request_timeout=(_TIMEOUT_S[0], WATCH_S + 10),
            )
            try:
                yield []
                rest = b""
                for chunk in response.stream(None):
                    *lines, rest = (rest + chunk).split(b"\n")
                    yield [_change(line, kind) for line in lines]
            finally:
                response.close()
                response.release_conn()

    def bind(self, pod: Pod, node: str) -> None:
        """The uid keeps this from binding a later pod of the same name.

        The client's generated method would take as much CPU time as the API server does, so this
        uses only the client's connections and credentials.
        """
        own, api = pod.metadata, self._api.api_client
        url = f"{self.address}/api/v1/namespaces/{own.namespace}/pods/{own.name}/binding"
        body = {"metadata": {"name": own.name, "uid": own.uid}, "target": {"name": node}}
        with _failures():
            headers = {"Content-Type": "application/json", **api.default_headers}
            headers |= {a["key"]: a["value"] for a in api.configuration.auth_settings().values()}
            reply = api.rest_client.pool_manager.urlopen(
                "POST",
                url,
                False,
                body=msgspec.json.encode(body),
                headers=headers,
                timeout=_TIMEOUT,
            )
        if reply.status >= 300:
            raise _failure(reply.status, reply.data, reply.reason)

    def warn(self, pod: Pod, message: str, scheduler: str) -> None:
        own, now = pod.metadata, datetime.now(UTC).replace(microsecond=0)
        about = {"name": own.name, "namespace": own.namespace, "uid": own.uid}
        body = {
            "metadata": {"generateName": f"{own.name[:200].rstrip('.-')}-"},
            "involvedObject": {"apiVersion": "v1", "kind": "Pod", **about},
            "type": "Warning",
            "reason": "FailedScheduling",
            "message": message[:1000],
            "source": {"component": scheduler},
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        _call(Fields, self._api.create_namespaced_event, own.namespace, body)

    def volume_reach(self, claim: Claim) -> NodeSelector | None:
        """The nodes that can mount the claim's volume. None if all can, or if it has none yet."""
        namespace, name = claim
        read_claim = self._api.read_namespaced_persistent_volume_claim
        if not (volume := _call(_Storage, read_claim, name, namespace).spec.volume_name):
            return None
        return _call(_Storage, self._api.read_persistent_volume, volume).spec.node_affinity.required


def _settings(kubeconfig: Path | None) -> Any:
    """As kubectl finds them, and else as a pod does."""
    settings = client.Configuration()
    files = str(kubeconfig or os.environ.get("KUBECONFIG") or Path.home() / ".kube/config")
    try:
        if any(map(os.path.exists, files.split(os.pathsep))):
            config.load_kube_config(files, client_configuration=settings, persist_config=False)
        elif "KUBERNETES_SERVICE_HOST" in os.environ and not kubeconfig:
            config.load_incluster_config(settings)
        else:
            raise BadInput("does not exist. Name the cluster's file with --kubeconfig.", files)
    except config.ConfigException as error:
        raise BadInput(f"is no usable kubeconfig: {error}", files) from None
    except (yaml.YAMLError, ValueError, TypeError, AttributeError, LookupError):
        # Their messages may quote a token.
        raise BadInput("is no kubeconfig. Check it with `kubectl config view`.", files) from None
    return settings


def _change(line: bytes, kind: type[Watched]) -> tuple[str, Watched]:
    change = msgspec.json.decode(line, type=_Change)
    if change.type == "ERROR":
        status = msgspec.json.decode(change.object, type=_Status)
        raise ApiFailure(status.code, status.message)
    if change.type == "BOOKMARK":  # It holds only a version, and nulls.
        return change.type, kind(msgspec.json.decode(change.object, type=_Bookmark).metadata)
    return change.type, msgspec.json.decode(change.object, type=kind)


def _call(shape: type[T], method: Callable[..., Any], *arguments: object, **options: object) -> T:
    with _failures():
        response = method(
            *arguments, **options, _preload_content=False, _request_timeout=_TIMEOUT_S
        )
        return msgspec.json.decode(response.data, type=shape)


def _failure(status: int, body: str | bytes, phrase: str | None) -> ApiFailure:
    try:
        return ApiFailure(status, msgspec.json.decode(body, type=_Status).message)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ApiFailure(status, f"{status} {phrase}")


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except client.ApiException as error:
        raise _failure(error.status or 0, error.body or "", error.reason) from None
    except config.ConfigException:
        raise ApiFailure(401, "the credentials could not be renewed") from None
    except (urllib3.exceptions.HTTPError, OSError, msgspec.DecodeError) as error:
        raise ApiFailure(0, str(error)) from None
