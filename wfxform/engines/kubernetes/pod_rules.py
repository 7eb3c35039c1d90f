"""Which nodes a pod must stay off because of other pods: affinity, anti-affinity and spread.

A rule concerns a domain, which is all nodes that have one value of the label `topology_key`.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from wfxform.engines.kubernetes.node_rules import barring_taint, is_selected, selects
from wfxform.engines.kubernetes.objects import ClusterNode, Pod, PodTerm, Spread

Placed = Collection[tuple[Pod, str]]
"""Pods, each with the name of its node."""


def selected_keys(pod: Pod) -> Iterator[str]:
    """The labels by which this pod's rules tell pods apart."""
    affinity = pod.spec.affinity
    terms = (*affinity.pod_affinity.required, *affinity.pod_anti_affinity.required, *_spreads(pod))
    for selector in filter(None, (term.label_selector for term in terms)):
        yield from selector.match_labels
        yield from (requirement.key for requirement in selector.match_expressions)


def barred_nodes(
    pod: Pod, nodes: Mapping[str, ClusterNode], placed: Placed, repelling: Placed
) -> dict[str, str]:
    """With the reason for each. `repelling` are those of `placed` that have anti-affinity."""
    barred: dict[str, str] = {}

    def domain(term: PodTerm, name: str) -> str | None:
        return nodes[name].metadata.labels.get(term.topology_key) if name in nodes else None

    def bar(term: PodTerm, domains: Collection[str | None], reason: str) -> None:
        barred.update((name, reason) for name in nodes if domain(term, name) in domains)

    taken: dict[str, tuple[PodTerm, set[str | None]]] = {}
    repulsions = [
        *(
            (term, at)
            for term in pod.spec.affinity.pod_anti_affinity.required
            for other, at in placed
            if _names(term, pod, other, in_doubt=True)
        ),
        *(
            (term, at)
            for other, at in repelling
            for term in other.spec.affinity.pod_anti_affinity.required
            if _names(term, other, pod, in_doubt=True)
        ),
    ]
    for term, at in repulsions:
        taken.setdefault(term.topology_key, (term, set()))[1].add(domain(term, at))
    for term, domains in taken.values():
        bar(term, domains - {None}, "barred by pod anti-affinity")

    if terms := pod.spec.affinity.pod_affinity.required:
        homes = [at for other, at in placed if all(_names(term, pod, other) for term in terms)]
        # The first of some pods that want to be together may go anywhere.
        if not homes and all(_names(term, pod, pod) for term in terms):
            homes = list(nodes)
        for term in terms:
            elsewhere = {domain(term, at) for at in nodes} - {domain(term, at) for at in homes}
            bar(term, elsewhere | {None}, "outside the pod's affinity to other pods")

    for spread in _spreads(pod):
        counted = {name for name, node in nodes.items() if _counts(spread, pod, node)}
        counts = Counter({domain(spread, name): 0 for name in counted})
        counts.update(
            domain(spread, at)
            for other, at in placed
            if at in counted and _names(spread, pod, other)
        )
        least = min(counts.values()) if len(counts) >= spread.min_domains else 0
        most = least + spread.max_skew - _names(spread, pod, pod)
        full = {value for value, count in counts.items() if count > most}
        bar(spread, full | {None}, "barred by the pod's topology spread")
    return barred


def _spreads(pod: Pod) -> list[Spread]:
    spreads = pod.spec.topology_spread_constraints
    return [spread for spread in spreads if spread.when_unsatisfiable == "DoNotSchedule"]


def _counts(spread: Spread, pod: Pod, node: ClusterNode) -> bool:
    return (
        spread.topology_key in node.metadata.labels
        and (spread.node_affinity_policy == "Ignore" or is_selected(pod, node))
        and (spread.node_taints_policy == "Ignore" or not barring_taint(pod, node))
    )


def _names(term: PodTerm, owner: Pod, other: Pod, in_doubt: bool = False) -> bool:
    """We may not read namespaces, so a selector on any label but their name is `in_doubt`."""
    if not (term.label_selector and selects(term.label_selector, other.metadata.labels)):
        return False
    namespace, selector = other.metadata.namespace, term.namespace_selector
    if not selector or namespace in term.namespaces:
        return namespace in (term.namespaces or [owner.metadata.namespace])
    known = {"kubernetes.io/metadata.name": namespace}
    keys = {*selector.match_labels, *(each.key for each in selector.match_expressions)}
    return selects(selector, known) if keys <= known.keys() else in_doubt
