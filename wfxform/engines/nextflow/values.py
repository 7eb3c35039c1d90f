"""Durations, sizes and dates as Nextflow prints them: for people, or raw (`trace.raw`).

Each function raises ValueError for text that it cannot be sure of.
"""

import math
import re

from wfxform.formats.assembly import timestamp_s

# 9.500 is left out: it is 9,500 to one spreadsheet and 9.5 to another.
_RAW = re.compile(r"-?\d{1,19}(\.(?!\d{3}$)\d+)?([eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"-?\d{1,3}(([,'\s]\d{3}){1,6}|(\.\d{3}){2,6})")
_NUMBER = r"(\d{1,19}(?:[.,]\d{1,2})?|\d{1,19}\.\d{1,19}) ?"
_DURATION_PART = re.compile(_NUMBER + r"(ms|[dhms]) ?")
_SIZE = re.compile(_NUMBER + r"([kmgtpe]?)i?b")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def _raw(text: str) -> float | None:
    if _RAW.fullmatch(text):
        return float(text)
    return float(re.sub(r"[^-\d]", "", text)) if _GROUPED.fullmatch(text) else None


def duration_s(text: str) -> float:
    """`4m 19s`, or raw milliseconds."""
    if (raw := _raw(text)) is not None:
        return raw / 1000
    rest, total = text.lower().removeprefix("-"), 0.0
    at = 0
    while part := _DURATION_PART.match(rest, at):
        total += float(part[1].replace(",", ".")) * _SECONDS[part[2]]
        at = part.end()
    if not at or at < len(rest):
        raise ValueError("Write it like 4m 19s, or in milliseconds.")
    return round(-total if text.startswith("-") else total, 6)


def rounding_s(text: str) -> float:
    """How much too long a printed duration may be: 4m 19s is whole seconds, 7.1s is tenths."""
    if _raw(text) is not None or text.lower().endswith("ms"):
        return 0.0
    return 0.05 if duration_s(text) < 60 else 0.5


def size_bytes(text: str) -> float:
    """`2 GB`, where a KB is 1,024 bytes; or raw bytes."""
    if (raw := _raw(text)) is not None:
        return raw
    if size := _SIZE.fullmatch(text.lower()):
        return round(float(size[1].replace(",", ".")) * 1024.0 ** " kmgtpe".index(size[2] or " "))
    raise ValueError("Write it like 3.1 MB, or in bytes.")


def moment_s(text: str) -> float:
    """`2021-03-29 19:50:21.822`, or raw milliseconds. Only differences matter, so zones do not."""
    # Milliseconds take 13 digits; 1.71456E+12 has lost the last hours.
    raw, digits = _raw(text), sum(map(str.isdigit, text.lower().partition("e")[0]))
    if raw is not None and 0 <= raw < 1e14 and ("e" not in text.lower() or digits > 9):
        return raw / 1000
    if math.isnan(moment := timestamp_s(text.replace("/", "-").upper())):
        raise ValueError(
            "Write it like 2021-03-29 19:50:21.822; a spreadsheet may have changed it."
        )
    return moment


def percentage(text: str) -> float:
    """`95.3%`, or raw `95.3`, as a share."""
    number = text.removesuffix("%").strip()
    if re.fullmatch(r"-?\d{1,9}([.,]\d{1,2}|\.\d+)?", number):
        return float(number.replace(",", ".")) / 100
    if grouped := re.fullmatch(r"(\d{1,3})[,.'\s](\d{3})(?:[.,](\d+))?", number):
        return float(f"{grouped[1]}{grouped[2]}.{grouped[3] or 0}") / 100
    raise ValueError("Write it like 95.3%.")


def count(text: str) -> float:
    if (raw := _raw(text)) is not None:
        return raw
    raise ValueError("Write a whole number.")
