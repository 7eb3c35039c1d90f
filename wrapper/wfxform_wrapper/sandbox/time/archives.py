"""Tell whether a result may hand the dates of the tool's clock on to the files of a later task."""

from __future__ import annotations

import os
from collections.abc import Iterable

ARCHIVERS = ("tar", "gtar", "bsdtar", "pax", "cpio", "zip", "7z", "7za", "7zz", "jar")
# zip, 7z and cpio; then gzip, bzip2, xz and zstd, which may hold a tar.
_SIGNATURES = (b"PK", b"7z", b"0707", b"\xc7q", b"\x1f\x8b", b"BZh", b"\xfd7z", b"(\xb5/\xfd")


def has_archive(paths: Iterable[str]) -> bool:
    for path in paths:
        if os.path.isfile(path) and not os.path.islink(path):
            with open(path, "rb") as file:
                head = file.read(262)
            if head.startswith(_SIGNATURES) or head[257:] == b"ustar":
                return True
    return False
