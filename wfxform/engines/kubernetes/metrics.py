"""What `/metrics` shows to Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.runs = Gauge("wfxform_runs", "Registered runs.", registry=own)
        self.pending = Gauge("wfxform_pending_pods", "Our pods without a node.", registry=own)
        self.connected = Gauge("wfxform_connected", "1 while both watches work.", registry=own)
        self.bindings = Counter(
            "wfxform_bindings", "Bindings sent, by outcome.", ["outcome"], registry=own
        )
        self.unschedulable = Counter(
            "wfxform_unschedulable", "Events about pods that fit no node.", registry=own
        )
        self.watch_failures = Counter(
            "wfxform_watch_failures", "Times that a watch broke or could not begin.", registry=own
        )
        self.requests = Counter(
            "wfxform_requests", "Calls of the interface, by HTTP status.", ["status"], registry=own
        )
        self.wait = Histogram(
            "wfxform_pod_wait_seconds",
            "From our first sight of a pod to its binding.",
            buckets=(0.01, 0.1, 1, 10, 60, 600, 3600),
            registry=own,
        )
