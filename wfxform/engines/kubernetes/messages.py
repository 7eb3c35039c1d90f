"""The bodies of the Common Workflow Scheduler's calls, version 1, as far as we use them.

What is left out is never stored: a registration's `dns` holds the secret, and a task's value
inputs may hold the user's.
"""

from typing import Annotated

from msgspec import Meta, Struct

Text = Annotated[str, Meta(max_length=4096)]
Amount = Annotated[int, Meta(ge=0, le=2**63 - 1)]
_ObjectName = Annotated[str, Meta(pattern=r"\A[a-z0-9][a-z0-9.-]{0,252}\Z")]


class Message(Struct, frozen=True, rename="camel", omit_defaults=True):
    pass


class Registration(Message, frozen=True):
    strategy: Text | None = None
    namespace: _ObjectName | None = None
    memory_predictor: Text | None = None


class Vertex(Message, frozen=True):
    uid: Amount
    type: Text
    label: Text | None = None


class Edge(Struct, frozen=True, rename={"source": "from", "target": "to"}):
    uid: Amount | None = None
    source: Amount | None = None
    target: Amount | None = None


class StoredFile(Message, frozen=True):
    store_path: str = ""


class FileInput(Message, frozen=True):
    value: StoredFile = StoredFile()


class Inputs(Message, frozen=True):
    file_inputs: list[FileInput] | None = None


class TaskRequest(Message, frozen=True):
    """The pod's own requests count for its size, since the node's kubelet goes by those."""

    run_name: _ObjectName
    """The name of the task's pod."""
    task: Text
    """The name of its process."""
    name: Text | None = None
    cpus: Annotated[float, Meta(ge=0)] | None = None
    memory_in_bytes: Amount | None = None
    work_dir: Text | None = None
    repetition: Amount | None = None
    input_size: Amount | None = None
    inputs: Inputs | None = None


class RefusedCall(Exception):
    """A call that changes nothing, with its HTTP status."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status
