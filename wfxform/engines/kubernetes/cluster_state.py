"""The nodes, and what the pods of every scheduler have taken of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from wfxform.engines.kubernetes import node_rules, pod_rules
from wfxform.engines.kubernetes.objects import (
    HOST_PORT,
    Amounts,
    Claim,
    ClusterNode,
    NodeSelector,
    Pod,
)


class ClusterState:
    def __init__(self) -> None:
        self.nodes: dict[str, ClusterNode] = {}
        self.placed: dict[str, tuple[Pod, str]] = {}
        """By uid: each pod that has not ended, with the node that it is on or is being bound to."""
        self.volumes: dict[Claim, NodeSelector | None] = {}
        """Where each claim's volume can be mounted. None is anywhere."""
        self._repelling: dict[str, tuple[Pod, str]] = {}
        self._used: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._selected_keys: dict[str, None] = {}

    def note_rules(self, pod: Pod) -> None:
        self._selected_keys.update(dict.fromkeys(pod_rules.selected_keys(pod)))

    def place(self, pod: Pod, node: str) -> None:
        self.remove(pod.metadata.uid)
        self.placed[pod.metadata.uid] = pod, node
        self._used[node].update(pod.requests)
        if pod.spec.affinity.pod_anti_affinity.required:
            self._repelling[pod.metadata.uid] = pod, node
            self.note_rules(pod)

    def remove(self, uid: str) -> None:
        if uid in self.placed:
            pod, node = self.placed.pop(uid)
            self._repelling.pop(uid, None)
            self._used[node].subtract(pod.requests)
            if not any(self._used[node].values()):
                del self._used[node]

    def free(self, node: str, resource: str) -> int:
        """Below 0 if the node is overbooked."""
        whole = self.nodes[node].allocatable.get(resource, int(resource.startswith(HOST_PORT)))
        return whole - self._used[node][resource]

    def lack(self, node: str, requests: Amounts) -> str | None:
        """A resource of which the node has too little."""
        return next((r for r, n in requests.items() if n and n > self.free(node, r)), None)

    def kind_of(self, pod: Pod) -> Hashable:
        """Pods of one kind may go to the same nodes, if those have the CPU and memory."""
        return pod.constraints, *map(pod.metadata.labels.get, self._selected_keys)

    def refusal(self, pod: Pod, node: str) -> str | None:
        return node_rules.refusal(pod, self.nodes[node], map(self.volumes.get, pod.claims))

    def barred_nodes(self, pod: Pod) -> dict[str, str]:
        return pod_rules.barred_nodes(
            pod, self.nodes, self.placed.values(), self._repelling.values()
        )

    def can_keep(self, pod: Pod, node: str) -> bool:
        """Whether a node that was chosen a moment ago will still do."""
        return (
            node in self.nodes
            and not self.refusal(pod, node)
            and all(self.free(node, r) >= 0 for r, amount in pod.requests.items() if amount)
        )

    def why_no_node(self, pod: Pod) -> str | None:
        """None if the pod fits somewhere now."""
        barred, reasons = self.barred_nodes(pod), Counter[str]()
        for name, node in self.nodes.items():
            reason = self.refusal(pod, name) or barred.get(name)
            if not reason:
                if not (resource := self.lack(name, pod.requests)):
                    return None
                has_enough = node.allocatable.get(resource, 0) >= pod.requests[resource]
                is_taken = has_enough or resource.startswith(HOST_PORT)
                reason = f"with insufficient {'free' if is_taken else 'total'} {resource}"
            reasons[reason] += 1
        counts = ", ".join(f"{count} {reason}" for reason, count in sorted(reasons.items()))
        return f"0/{len(self.nodes)} nodes are available: {counts or 'the cluster has none'}."
