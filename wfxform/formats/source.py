"""A user's file in memory: unzipped, and within limits that are checked while it is read."""

import gzip
import json
import zlib
from collections.abc import Callable
from io import BufferedReader, BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

from msgspec import Struct

from wfxform.formats.file_scope import note_inputs
from wfxform.model.errors import BadInput

T = TypeVar("T")

MAX_BYTES = 2 << 30
MAX_GZIP_RATIO = 200
"""Real records shrink 5 to 50 times; deflate's own limit, which bombs reach, is 1,032."""
RATIO_FREE_BYTES = 32 << 20
HEAD_BYTES = 64 << 10
_CHUNK_BYTES = 1 << 20


class Source(Struct, frozen=True):
    path: Path
    data: bytes

    @property
    def encoding(self) -> str:
        return json.detect_encoding(self.data[:4])

    @property
    def head(self) -> str:
        """The beginning, which is enough to tell formats apart."""
        return TextIOWrapper(BytesIO(self.data[:HEAD_BYTES]), self.encoding, "replace").read()

    @property
    def stem(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem

    def text(self, errors: str = "strict") -> str:
        """With every kind of line end as a newline."""
        try:
            return TextIOWrapper(BytesIO(self.data), self.encoding, errors).read()
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise BadInput("is not UTF-8 text. Save it as UTF-8.", self.path, line) from None

    def read_with(self, reader: Callable[[Path], T]) -> T:
        """For a reader that only opens plain files."""
        with NamedTemporaryFile() as unzipped:
            unzipped.write(self.text().encode())
            unzipped.flush()
            try:
                return reader(Path(unzipped.name))
            except BadInput as error:
                raise BadInput(error.problem, self.path, error.line) from None


def load_source(path: Path) -> Source:
    note_inputs(path)
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_BYTES:
                raise _too_large(path)
            if path.is_char_device() and not file.isatty() and file.peek(1):
                raise BadInput("is a device, not a file.", path)
            zipped = file.peek(2)[:2] == b"\x1f\x8b"
            data = _read_within_limit(file, path)
        return Source(path, _unzip(data, path) if zipped else data)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"is a damaged gzip file ({error}). Copy it again.", path) from None
    except OSError as error:
        raise BadInput(f"cannot be read: {error.strerror}.", path) from None


def _read_within_limit(file: BufferedReader, path: Path) -> bytes:
    content = BytesIO()
    while chunk := file.read(_CHUNK_BYTES):
        content.write(chunk)
        if content.tell() > MAX_BYTES:
            raise _too_large(path)
    return content.getvalue()


def _unzip(zipped: bytes, path: Path) -> bytes:
    consumed, content = BytesIO(zipped), BytesIO()
    with gzip.open(consumed) as file:
        while chunk := file.read(_CHUNK_BYTES):
            content.write(chunk)
            if content.tell() > MAX_BYTES:
                raise _too_large(path)
            if content.tell() > max(RATIO_FREE_BYTES, MAX_GZIP_RATIO * consumed.tell()):
                raise BadInput(
                    f"unzips to more than the limit of {MAX_GZIP_RATIO} times its size. "
                    "If you trust it, unzip it first.",
                    path,
                )
    return content.getvalue()


def _too_large(path: Path) -> BadInput:
    return BadInput(f"is larger than the limit of {MAX_BYTES >> 30} GiB.", path)
