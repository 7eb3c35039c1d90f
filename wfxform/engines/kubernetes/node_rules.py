"""Whether a node admits a pod, and how well the pod likes it, whatever else runs there."""

from collections.abc import Iterable, Mapping

from wfxform.engines.kubernetes.objects import (
    ClusterNode,
    NodeSelector,
    Pod,
    Requirement,
    Selector,
    Taint,
)

_CORDON = Taint("node.kubernetes.io/unschedulable", effect="NoSchedule")


def refusal(pod: Pod, node: ClusterNode, volumes: Iterable[NodeSelector | None]) -> str | None:
    """`volumes` says where each of the pod's volumes can be mounted."""
    if node.spec.unschedulable and not _tolerates(pod, _CORDON):
        return "cordoned"
    if any(c.type == "Ready" and c.status != "True" for c in node.status.conditions):
        return "not ready"
    if taint := barring_taint(pod, node):
        return f"with the taint {taint.key}"
    if not is_selected(pod, node):
        return "outside the pod's node selector or affinity"
    if not all(_meets(node, volume) for volume in volumes):
        return "out of reach of the pod's volume"
    if pod.spec.resource_claims:
        return "unusable, since this scheduler does not allocate resourceClaims"
    return None


def liking(pod: Pod, node: ClusterNode) -> tuple[int, int]:
    """More is better: few taints that ask pods to stay away, then the preferred affinity."""
    soft = (taint for taint in node.spec.taints if taint.effect == "PreferNoSchedule")
    preferred = pod.spec.affinity.node_affinity.preferred
    return (
        -sum(not _tolerates(pod, taint) for taint in soft),
        sum(term.weight for term in preferred if _meets_term(node, term.preference)),
    )


def barring_taint(pod: Pod, node: ClusterNode) -> Taint | None:
    hard = (taint for taint in node.spec.taints if taint.effect != "PreferNoSchedule")
    return next((taint for taint in hard if not _tolerates(pod, taint)), None)


def is_selected(pod: Pod, node: ClusterNode) -> bool:
    return pod.spec.node_selector.items() <= node.metadata.labels.items() and _meets(
        node, pod.spec.affinity.node_affinity.required
    )


def selects(selector: Selector, labels: Mapping[str, str]) -> bool:
    return selector.match_labels.items() <= labels.items() and all(
        _holds(requirement, labels) for requirement in selector.match_expressions
    )


def _meets(node: ClusterNode, selector: NodeSelector | None) -> bool:
    return not selector or any(_meets_term(node, t) for t in selector.node_selector_terms or ())


def _meets_term(node: ClusterNode, term: Selector) -> bool:
    """Unlike an empty label selector, an empty term matches nothing."""
    return (
        bool(term.match_expressions or term.match_fields)
        and selects(term, node.metadata.labels)
        and all(_holds(field, {"metadata.name": node.metadata.name}) for field in term.match_fields)
    )


def _holds(requirement: Requirement, labels: Mapping[str, str]) -> bool:
    value = labels.get(requirement.key)
    match requirement.operator:
        case "In" | "NotIn":
            return (value in requirement.values) == (requirement.operator == "In")
        case "Exists" | "DoesNotExist":
            return (value is not None) == (requirement.operator == "Exists")
    try:
        excess = int(value or "") - int(requirement.values[0])
    except (ValueError, IndexError):
        return False
    return {"Gt": excess > 0, "Lt": excess < 0}.get(requirement.operator, False)


def _tolerates(pod: Pod, taint: Taint) -> bool:
    return any(
        toleration.effect in ("", taint.effect)
        and toleration.key in ("", taint.key)
        and (toleration.operator == "Exists" or toleration.value == taint.value)
        for toleration in pod.spec.tolerations
    )
