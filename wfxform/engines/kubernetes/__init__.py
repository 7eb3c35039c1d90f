"""Kubernetes: place pods by label, or bind them ourselves as a Common Workflow Scheduler."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wfxform.engines.interface import Engine

if TYPE_CHECKING:
    from wfxform.engines.placement import Placement
    from wfxform.model.labels import Steering


class KubernetesEngine(Engine):
    name = "kubernetes"
    places_jobs = True

    def placement(self, steering: Steering, notes: list[str]) -> Placement:
        from wfxform.engines.kubernetes.labels import KubernetesPlacement

        return KubernetesPlacement(steering, notes)


ENGINE = KubernetesEngine()
