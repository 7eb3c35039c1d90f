"""A task's preference as a pod's node affinity."""

from wfxform.engines.placement import Placement
from wfxform.model.labels import NodeGroup, Steering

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


def _term(group: NodeGroup, by_host: bool) -> dict[str, object]:
    key, values = (
        ("kubernetes.io/hostname", group.nodes) if by_host else (GROUP_LABEL, [group.name])
    )
    return {"matchExpressions": [{"key": key, "operator": "In", "values": list(values)}]}


class KubernetesPlacement(Placement):
    system = "kubernetes"

    def node_lines(self) -> str:
        command = "kubectl label --overwrite nodes"
        return "".join(
            f"{command} {' '.join(group.nodes)} {GROUP_LABEL}={group.name}\n"
            for group in self.steering.labels.groups
        )

    def pod_settings(self, name: str) -> dict[str, object]:
        return {"affinity": affinity(self.steering, name)}
