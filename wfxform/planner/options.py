"""How the user wants a workflow or a pipeline transformed."""

from collections.abc import Iterable

from msgspec import Struct

from wfxform.formats.profile import profiles_of
from wfxform.model.arguments import PathLike
from wfxform.model.cluster import EarlySlot
from wfxform.model.errors import BadInput
from wfxform.model.gates import check_gate
from wfxform.model.labels import Labels
from wfxform.model.profile import Profile


class TransformOptions(Struct, frozen=True, kw_only=True):
    """`transform_workflow` and `transform_pipeline` describe the fields."""

    profiles: PathLike | Iterable[Profile] | None = None
    split: tuple[str, ...] = ()
    stream: tuple[str, ...] = ()
    input_dir: PathLike | None = None
    slots: int | None = None
    cluster: PathLike | None = None
    latency_s: float | None = None
    early_slot: EarlySlot | None = None
    runtimes: PathLike | None = None
    earlier_run: PathLike | None = None
    wrapper: PathLike | None = None
    gate: str | None = None
    timeout_s: int | None = None
    diff: bool = False
    labels: PathLike | Labels | None = None
    require: bool = False
    hosts: bool = False

    def __post_init__(self) -> None:
        check_gate(self.gate)
        if self.timeout_s is not None and self.timeout_s < 1:
            raise BadInput(f"the timeout must be at least 1 s, not {self.timeout_s}.")

    def own_profiles(self) -> list[Profile]:
        return profiles_of(self.profiles)
