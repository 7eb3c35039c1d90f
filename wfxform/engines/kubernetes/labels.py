"""A task's preference as a pod's node affinity."""

from wfxform.model.labels import Labels, NodeGroup, Steering

GROUP_LABEL = "wfxform/group"


def affinity(steering: Steering, name: str) -> dict[str, object]:
    if not (preference := steering.labels.preference(name)):
        return {}
    terms: dict[str, object] = {
        "preferredDuringSchedulingIgnoredDuringExecution": [
            {
                "weight": max(1, round(100 * (1 - at / len(preference)))),
                "preference": _term(group, steering.by_host),
            }
            for at, group in enumerate(preference)
        ]
    }
    if steering.require:
        best = {"nodeSelectorTerms": [_term(preference[0], steering.by_host)]}
        terms = {"requiredDuringSchedulingIgnoredDuringExecution": best}
    return {"nodeAffinity": terms}


def node_lines(labels: Labels) -> str:
    return "".join(
        f"kubectl label --overwrite nodes {' '.join(group.nodes)} {GROUP_LABEL}={group.name}\n"
        for group in labels.groups
    )


def _term(group: NodeGroup, by_host: bool) -> dict[str, object]:
    key, values = (
        ("kubernetes.io/hostname", group.nodes) if by_host else (GROUP_LABEL, [group.name])
    )
    return {"matchExpressions": [{"key": key, "operator": "In", "values": list(values)}]}
