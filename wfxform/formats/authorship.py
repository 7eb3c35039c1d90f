"""Tell a file that wfxform wrote, and nobody has changed since, from any other.

The mark is a digest of the content. It is kept in an extended attribute, or, on a filesystem
that has none, such as NFS 3, in a hidden file beside the marked one.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

_ATTRIBUTE = "user.wfxform.sha256"


def mark_as_own(path: Path) -> None:
    """A file that cannot be marked counts as the user's, which loses nothing."""
    if not path.is_file():
        return
    with suppress(OSError):
        digest = _digest(path)
        try:
            os.setxattr(path, _ATTRIBUTE, digest)
        except OSError:
            _sidecar(path).unlink(missing_ok=True)
            _sidecar(path).touch(path.stat().st_mode & 0o666, exist_ok=False)
            _sidecar(path).write_bytes(digest)


def is_own(path: Path) -> bool:
    with suppress(OSError):
        try:
            mark = os.getxattr(path, _ATTRIBUTE)
        except OSError:
            mark = _sidecar(path).read_bytes()
        return mark == _digest(path)
    return False


def _digest(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest().encode()


def _sidecar(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.wfxform")
