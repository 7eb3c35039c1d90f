"""Network weights as JSON: named arrays of little-endian float32, in base64. Nothing in it runs."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from wfxform.formats.atomic import write_atomically
from wfxform.formats.json_values import decode_json
from wfxform.formats.source import load_source
from wfxform.formats.versions import Versioned, check_version
from wfxform.model.errors import BadInput
from wfxform.model.weights import Arrays, Setting, Weights

WEIGHTS_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "weights"

_Count = Annotated[int, msgspec.Meta(ge=0)]
_Length = Annotated[int, msgspec.Meta(ge=1)]


class _Array(msgspec.Struct):
    shape: Annotated[tuple[_Length, ...], msgspec.Meta(max_length=8)]
    float32: bytes


class _WeightsFile(msgspec.Struct):
    version: int
    model: str
    seed: int
    rounds: _Count
    settings: dict[str, Setting]
    arrays: dict[str, _Array]
    optimiser: dict[str, _Array] = {}


def read_weights(path: Path | None, model: str | None, like: Arrays | None = None) -> Weights:
    """Without a path, those that come with wfxform. Without a model, those of any.

    `like` has the names and shapes required.
    """
    source = load_source(path or SHIPPED / f"{model}.json")
    path = source.path
    try:
        version = decode_json(source, Versioned).version
        stored = decode_json(source, _WeightsFile) if version <= WEIGHTS_VERSION else None
    except BadInput as error:
        problem = f"is not a file that `wfxform train` wrote: {error.problem}"
        raise BadInput(problem, path, error.line) from None
    check_version(version, WEIGHTS_VERSION, "file of weights", path)
    assert stored
    if model not in (None, stored.model):
        raise BadInput(f"holds weights for {stored.model!r}, not for {model!r}.", path)
    arrays = _unpack(stored.arrays, path)
    if like is not None and shapes(arrays) != shapes(like):
        raise BadInput("was trained for a network of another shape. Train it again.", path)
    return Weights(
        model=stored.model,
        arrays=arrays,
        seed=stored.seed,
        rounds=stored.rounds,
        settings=stored.settings,
        optimiser=_unpack(stored.optimiser, path),
    )


def write_weights(weights: Weights, path: Path) -> None:
    stored = _WeightsFile(
        WEIGHTS_VERSION,
        weights.model,
        weights.seed,
        weights.rounds,
        dict(weights.settings),
        _pack(weights.arrays),
        _pack(weights.optimiser),
    )
    write_atomically(path, msgspec.json.encode(stored) + b"\n")


def shapes(arrays: Arrays) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in arrays.items()}


def _pack(arrays: Arrays) -> dict[str, _Array]:
    return {
        name: _Array(array.shape, np.asarray(array, "<f4").tobytes())
        for name, array in sorted(arrays.items())
    }


def _unpack(stored: Mapping[str, _Array], path: Path) -> Arrays:
    arrays = {}
    for name, array in stored.items():
        if len(array.float32) != 4 * math.prod(array.shape):
            raise BadInput(f"is damaged: the array {name!r} does not fill its shape.", path)
        arrays[name] = np.frombuffer(array.float32, "<f4").reshape(array.shape)
        if not np.isfinite(arrays[name]).all():
            raise BadInput(f"is damaged: the array {name!r} is not finite.", path)
    return arrays
