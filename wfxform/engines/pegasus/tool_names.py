"""The name of a transformation: `namespace::name:version`."""

from typing import NamedTuple


class ToolName(NamedTuple):
    namespace: str | None
    name: str
    version: str | None

    @classmethod
    def parse(cls, text: str) -> "ToolName":
        namespace, _, rest = text.rpartition("::")
        name, _, version = rest.partition(":")
        return cls(namespace or None, name, version or None)

    def __str__(self) -> str:
        prefix = f"{self.namespace}::" if self.namespace else ""
        return prefix + self.name + (f":{self.version}" if self.version else "")
