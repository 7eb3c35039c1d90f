"""Hash a block with a random key, so that no content is more likely to collide than another.

Every byte of a stream is hashed twice. OpenSSL's Poly1305 does that in half the time of Python's
own SipHash, which serves where Python was built with no OpenSSL 3.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache


@cache
def keyed_hash() -> Callable[[bytes], int]:
    """Its values can be compared only within this process."""
    with suppress(ImportError, AttributeError, OSError):
        import _hashlib

        mac, key, size = ctypes.CDLL(_hashlib.__file__).EVP_Q_mac, os.urandom(32), ctypes.c_size_t
        mac.restype = ctypes.c_void_p

        def poly1305(block: bytes) -> int:
            tag = ctypes.create_string_buffer(16)
            algorithm = (None, b"POLY1305", None, None, None)
            if not mac(*algorithm, key, size(32), block, size(len(block)), tag, size(16), None):
                raise OSError("OpenSSL could not hash a growing input")
            return int.from_bytes(tag.raw, "little")

        poly1305(b"")
        return poly1305
    return hash
