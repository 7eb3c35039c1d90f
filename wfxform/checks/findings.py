"""What `wfxform doctor` found."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    topic: Literal["gate", "filesystem", "example"]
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
        return self.gate is not None
