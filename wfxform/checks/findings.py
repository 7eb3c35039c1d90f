"""What `wfxform doctor` found."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    topic: Literal["gate", "filesystem", "nodes", "example"]
    name: str
    ok: bool
    detail: str
    fix: str = ""


class Diagnosis(Struct, frozen=True):
    findings: tuple[Finding, ...]
    gate: str | None
    """The gate behind which `auto` had its early run adopted."""

    @property
    def ok(self) -> bool:
        """Whether tasks can gain time here."""
        across = all(found.ok for found in self.findings if found.topic == "nodes")
        return self.gate is not None and across
