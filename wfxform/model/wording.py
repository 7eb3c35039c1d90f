"""Durations, counts and names as a reader of a report sees them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from wfxform.model.text import printable

LONGEST_NAME = 300


def duration(seconds: float) -> str:
    if seconds >= 3599.5:
        hours, minutes = divmod(round(seconds / 60), 60)
        return f"{hours:,} h {minutes:02} min"
    if 0 < seconds < 0.0995:
        return f"{seconds * 1000:.{1 if seconds < 0.00995 else 0}f} ms"
    return seconds_beside(seconds, seconds) if seconds > 0 else "0 s"


def seconds_beside(seconds: float, longest_s: float) -> str:
    """In a column, every figure has the unit and the decimals of the longest."""
    digits = 3 if longest_s < 0.0995 else 2 if longest_s < 99.995 else int(longest_s < 999.95)
    return f"{seconds:z,.{digits}f} s"


def figure(value: float) -> str:
    """With three digits or so; delays of a few messages need a third decimal."""
    return f"{value:z,.{3 if abs(value) < 1 else 2 if abs(value) < 100 else 0}f}".replace("-", "−")


def percent(share: float) -> str:
    return f"{share:z.1%}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def endings_of(name: str) -> list[str]:
    """Nextflow's names begin with their workflows. This is the name without more and more."""
    return [name[dot.end() :] for dot in re.finditer(r"^|[:.](?=[A-Z])", name)][-4:]


def distinct_endings(names: Sequence[str]) -> list[str]:
    """Of each name, only what tells it from the others."""
    endings = list(map(endings_of, names))
    counts = Counter(ending for own in endings for ending in own)
    return [
        next((ending for ending in reversed(own) if counts[ending] == 1), name)
        for own, name in zip(endings, names, strict=True)
    ]


def short_names(names: Iterable[str]) -> dict[str, str]:
    """For labels that may be cut off: a Nextflow process comes before its workflows."""
    nested = [name for name in names if re.fullmatch(r"\w+(:\w+){1,20}", name)]
    parts = (ending.rpartition(":") for ending in distinct_endings(nested))
    return {
        name: f"{process} ({workflows})" if workflows else process
        for name, (workflows, _, process) in zip(nested, parts, strict=True)
    }


def visible(name: str) -> str:
    """Control characters are spelt out, since some would reorder the text around them."""
    if len(name) > LONGEST_NAME:
        name = f"{name[: LONGEST_NAME // 2]}…{name[-LONGEST_NAME // 2 :]}"
    return printable(name)
