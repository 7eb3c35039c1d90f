"""Profiles as YAML, one file a tool, for people to read and edit."""

import os
import re
from collections.abc import Iterable
from contextvars import Context
from itertools import count
from pathlib import Path

import msgspec
import yaml

from wfxform.formats.outputs import move_aside, superseding
from wfxform.formats.versions import check_version
from wfxform.formats.yaml_nodes import compose_yaml, convert_yaml
from wfxform.formats.yaml_tree import MappingNode
from wfxform.model.arguments import PathLike
from wfxform.model.errors import BadInput
from wfxform.model.flags import hidden
from wfxform.model.profile import PROFILE_VERSION, Profile

_MAX_BYTES = 4 * 2**20
_MOVE_IT = "Keep profiles in a directory of their own."


class _ProfileHeader(msgspec.Struct):
    version: int | None = None


def read_profile(path: Path) -> Profile:
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        raise BadInput(f"is over {_MAX_BYTES >> 20} MiB, so it is no profile. {_MOVE_IT}", path)
    root = compose_yaml(path)
    is_mapping = isinstance(root, MappingNode)
    version = convert_yaml(root, _ProfileHeader, path).version if is_mapping else None
    if version is None:
        raise BadInput(f"is no profile: it has no `version`. {_MOVE_IT}", path)
    check_version(version, PROFILE_VERSION, "profile", path)
    return convert_yaml(root, Profile, path)


def read_profiles(directory: Path) -> list[Profile]:
    """Every profile in a directory, or the one in a file."""
    if directory.is_file():
        return [read_profile(directory)]
    if not directory.is_dir():
        raise BadInput("no such directory of profiles. `wfxform profile` makes one.", directory)
    return [
        read_profile(path)
        for path in sorted(directory.iterdir())
        if path.suffix.lower() in (".yml", ".yaml") and not path.name.startswith(".")
    ]


def profiles_of(given: PathLike | Iterable[Profile] | None) -> list[Profile]:
    """A caller may name a directory, or give the records themselves."""
    return read_profiles(Path(given)) if isinstance(given, str | os.PathLike) else list(given or ())


def read_catalogue() -> list[Profile]:
    """The profiles that ship with wfxform."""
    root = Path(__file__).parents[2]
    installed = root / "wfxform_profiles"
    return read_profiles(installed if installed.is_dir() else root / "profiles")


def write_profile(profile: Profile, directory: Path) -> Path:
    """Replaces an earlier profile of the same task type and flags. An edited one is moved aside."""
    path = _file_for(profile, directory)
    fields = msgspec.to_builtins(profile)
    text = yaml.safe_dump(
        {key: value for key, value in fields.items() if value is not None},
        sort_keys=False,
        default_flow_style=None,
        # PyYAML would write U+0085 bare, and read it back as a space.
        allow_unicode="\\x85" not in repr(fields),
        width=160,
    )
    with superseding(path) as draft:
        draft.write(text.encode())
    for other in sorted(directory.glob(f"{_stem(profile.name.split())}*.yml")):
        if other != path and _holds_the_same(other, profile):
            move_aside(other)
    return path


def _file_for(profile: Profile, directory: Path) -> Path:
    """Names lose their punctuation, so another profile, or another file, may have this one."""
    stem = _stem([*profile.name.split(), *profile.flags]) or "task"
    paths = (directory / (f"{stem}.{n}.yml" if n > 1 else f"{stem}.yml") for n in count(1))
    return next(path for path in paths if not path.exists() or _holds_the_same(path, profile))


def _stem(words: Iterable[str]) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", " ".join(dict.fromkeys(words)))[:100].strip("-.")


def _holds_the_same(path: Path, profile: Profile) -> bool:
    """Whether or not its flags are spelt out."""
    try:
        # Outside the command's scope: the new profile is not derived from it.
        earlier = Context().run(read_profile, path)
    except BadInput:
        return False
    return (
        earlier.name == profile.name
        and len(earlier.flags) == len(profile.flags)
        and all(
            a in (b, hidden(b)) or b == hidden(a)
            for a, b in zip(earlier.flags, profile.flags, strict=True)
        )
    )
