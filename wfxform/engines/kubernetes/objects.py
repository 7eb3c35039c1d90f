"""The fields of Kubernetes objects that a scheduler reads.

The client's own models hold every field and are slow to build, so its replies are decoded into
these instead.
"""

import math
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache

import msgspec
from kubernetes.utils.quantity import parse_quantity

CPU, MEMORY, PODS = "cpu", "memory", "pods"
HOST_PORT = "host port "
"""Starts the name of a port, taken as a resource of which each node has one."""

Amounts = Mapping[str, int]
"""By resource. CPU is in thousandths of a core."""
Claim = tuple[str, str]
"""The namespace and name of a persistent volume claim."""


class Fields(msgspec.Struct, frozen=True, rename="camel"):
    pass


class Metadata(Fields, frozen=True):
    name: str = ""
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""
    labels: dict[str, str] = {}
    creation_timestamp: str | None = None
    deletion_timestamp: str | None = None


class Requirement(Fields, frozen=True):
    key: str
    operator: str
    values: tuple[str, ...] = ()


class Selector(Fields, frozen=True):
    """A label selector, or a term of a node selector."""

    match_labels: dict[str, str] = {}
    match_expressions: tuple[Requirement, ...] = ()
    match_fields: tuple[Requirement, ...] = ()


class NodeSelector(Fields, frozen=True):
    node_selector_terms: tuple[Selector, ...] | None = None


class Preference(Fields, frozen=True):
    weight: int
    preference: Selector


_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


class NodeAffinity(Fields, frozen=True):
    required: NodeSelector | None = msgspec.field(default=None, name=_REQUIRED)
    preferred: tuple[Preference, ...] = msgspec.field(default=(), name=_PREFERRED)


class PodTerm(Fields, frozen=True):
    topology_key: str
    label_selector: Selector | None = None
    namespaces: tuple[str, ...] = ()
    namespace_selector: Selector | None = None


class PodAffinity(Fields, frozen=True):
    required: tuple[PodTerm, ...] = msgspec.field(default=(), name=_REQUIRED)


class Affinity(Fields, frozen=True):
    node_affinity: NodeAffinity = NodeAffinity()
    pod_affinity: PodAffinity = PodAffinity()
    pod_anti_affinity: PodAffinity = PodAffinity()


class Spread(PodTerm, frozen=True):
    max_skew: int = 1
    min_domains: int = 1
    when_unsatisfiable: str = ""
    node_affinity_policy: str = "Honor"
    node_taints_policy: str = "Ignore"


class Taint(Fields, frozen=True):
    key: str = ""
    value: str = ""
    effect: str = ""


class Toleration(Taint, frozen=True):
    operator: str = "Equal"


class Resources(Fields, frozen=True):
    requests: dict[str, str] = {}


class Port(Fields, frozen=True):
    host_port: int = 0
    protocol: str = "TCP"


class PodContainer(Fields, frozen=True):
    resources: Resources = Resources()
    ports: tuple[Port, ...] = ()
    restart_policy: str = ""

    def requests(self) -> Counter[str]:
        ports = {f"{HOST_PORT}{p.host_port}/{p.protocol}": 1 for p in self.ports if p.host_port}
        return Counter(amounts(self.resources.requests) | ports)


class ClaimSource(Fields, frozen=True):
    claim_name: str


class Volume(Fields, frozen=True):
    persistent_volume_claim: ClaimSource | None = None


class PodSpec(Fields, frozen=True):
    scheduler_name: str = ""
    node_name: str = ""
    node_selector: dict[str, str] = {}
    affinity: Affinity = Affinity()
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[Spread, ...] = ()
    containers: tuple[PodContainer, ...] = ()
    init_containers: tuple[PodContainer, ...] = ()
    resources: Resources = Resources()
    overhead: dict[str, str] = {}
    volumes: tuple[Volume, ...] = ()
    scheduling_gates: tuple[Fields, ...] = ()
    resource_claims: tuple[Fields, ...] = ()


class Terminated(Fields, frozen=True):
    exit_code: int
    started_at: datetime | None = None
    finished_at: datetime | None = None


class ContainerState(Fields, frozen=True):
    terminated: Terminated | None = None


class ContainerStatus(Fields, frozen=True):
    state: ContainerState = ContainerState()


class PodStatus(Fields, frozen=True):
    phase: str = "Pending"
    start_time: datetime | None = None
    container_statuses: tuple[ContainerStatus, ...] = ()


class Pod(Fields, frozen=True, dict=True):
    metadata: Metadata
    spec: PodSpec = PodSpec()
    status: PodStatus = PodStatus()

    @property
    def has_ended(self) -> bool:
        return self.status.phase in ("Succeeded", "Failed")

    @cached_property
    def requests(self) -> Amounts:
        """The most that the pod needs at one time. A sidecar runs beside all that follows it."""
        running, peak = Counter[str](), Counter[str]()
        for container in self.spec.init_containers:
            peak |= running + container.requests()
            if container.restart_policy == "Always":
                running += container.requests()
        for container in self.spec.containers:
            running += container.requests()
        total = Counter({CPU: 0, MEMORY: 0, PODS: 1, **(peak | running)})
        for resource, amount in amounts(self.spec.resources.requests).items():
            total[resource] = amount
        total.update(amounts(self.spec.overhead))
        return total

    @cached_property
    def size(self) -> tuple[int, int]:
        return self.requests[CPU], self.requests[MEMORY]

    @cached_property
    def other_requests(self) -> Amounts:
        return {name: amount for name, amount in self.requests.items() if name not in (CPU, MEMORY)}

    @cached_property
    def claims(self) -> tuple[Claim, ...]:
        sources = filter(None, (volume.persistent_volume_claim for volume in self.spec.volumes))
        return tuple((self.metadata.namespace, source.claim_name) for source in sources)

    @cached_property
    def constraints(self) -> bytes:
        """Equal for pods that ask the same of a node, apart from CPU and memory."""
        spec = self.spec
        rules = (
            spec.node_selector,
            spec.affinity,
            spec.tolerations,
            spec.topology_spread_constraints,
        )
        needs = self.other_requests, self.claims, spec.resource_claims
        return msgspec.json.encode((self.metadata.namespace, rules, needs))


class NodeSpec(Fields, frozen=True):
    unschedulable: bool = False
    taints: tuple[Taint, ...] = ()


class Condition(Fields, frozen=True):
    type: str = ""
    status: str = ""


class NodeStatus(Fields, frozen=True):
    allocatable: dict[str, str] = {}
    conditions: tuple[Condition, ...] = ()


class ClusterNode(Fields, frozen=True, dict=True):
    metadata: Metadata
    spec: NodeSpec = NodeSpec()
    status: NodeStatus = NodeStatus()

    @cached_property
    def allocatable(self) -> Amounts:
        return {CPU: 0, MEMORY: 0, PODS: 2**31, **amounts(self.status.allocatable)}

    @property
    def cores(self) -> int:
        return whole_cores(self.allocatable[CPU])


def whole_cores(millicores: int) -> int:
    return max(1, math.ceil(millicores / 1000))


def amounts(quantities: Mapping[str, str]) -> dict[str, int]:
    return {name: _amount(text, 1000 if name == CPU else 1) for name, text in quantities.items()}


@lru_cache(maxsize=4096)
def _amount(quantity: str, scale: int) -> int:
    exact: Decimal = parse_quantity(quantity)
    return math.ceil(exact * scale)
