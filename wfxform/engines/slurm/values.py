"""Slurm's ways to write a time, a size and a list of hosts. A bad one raises ValueError."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from wfxform.model.batch import MAX_NODES

_TIME = re.compile(r"(?:(\d{1,6})-)?(\d{1,9})(?::(\d{1,6}))?(?::(\d{1,6}))?(?:\.\d+)?", re.ASCII)
_SIZE = re.compile(r"(\d{1,20}(?:\.\d+)?)([KMGTP]?)B?", re.ASCII | re.IGNORECASE)
_GPUS = re.compile(r"(?:^|,)(?:gres[:/])?gpu\b((?::[^:,(]+)*)")


def time_s(text: str) -> float:
    """Minutes, minutes:seconds, hours:minutes:seconds; after `days-`, hours come first."""
    if not (match := _TIME.fullmatch(text)):
        raise ValueError(f"{text[:40]!r} is no time. Write it like 90, 1:30:00 or 2-12.")
    days, *parts = match.groups()
    units = (3600, 60, 1) if days or parts[2] else (60, 1, 0)
    return float(
        int(days or 0) * 86_400 + sum(int(n or 0) * u for n, u in zip(parts, units, strict=True))
    )


def size_bytes(text: str, unit: str = "M") -> int:
    if not (match := _SIZE.fullmatch(text)):
        raise ValueError(f"{text[:40]!r} is no size. Write it like 4000M or 1.5G.")
    return int(float(match[1]) * 1024 ** "BKMGTP".index(match[2].upper() or unit))


def count(text: str) -> int:
    """Slurm shortens 2048 to 2K."""
    if not _SIZE.fullmatch(text):
        raise ValueError(f"{text[:40]!r} is no count.")
    return size_bytes(text, "B")


def gpus_in(gres: str) -> int:
    """Of a list such as `gpu:a100:2(S:0),mps:400`."""
    lasts = (rest.rpartition(":")[2] for rest in _GPUS.findall(gres))
    return sum(int(last[:9]) if last.isdecimal() else 1 for last in lasts)


def hosts(text: str) -> Iterator[str]:
    """`a[01-03,7],b` is a01, a02, a03, a7 and b."""
    for name in re.findall(r"(?:\[[^\[\]]*\]|[^,\s])+", text):
        pieces = re.split(r"\[([^\[\]]*)\]", name)
        choices = [_numbers(piece) if at % 2 else [piece] for at, piece in enumerate(pieces)]
        if prod(map(len, choices)) > MAX_NODES:
            raise _too_many()
        yield from map("".join, product(*choices))


def _numbers(ranges: str) -> list[str]:
    numbers: list[str] = []
    for part in ranges.split(","):
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part.strip(), re.ASCII)
        if not match or not (span := range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise ValueError(f"[{ranges[:40]}] is no range of hosts. Write it like [01-16,20].")
        if len(numbers) + len(span) > MAX_NODES:
            raise _too_many()
        numbers += [str(number).zfill(len(match[1])) for number in span]
    return numbers


def _too_many() -> ValueError:
    return ValueError(f"names more than {MAX_NODES:,} hosts, the limit.")
