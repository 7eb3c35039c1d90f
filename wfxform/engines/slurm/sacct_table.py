"""The rows of `sacct --parsable`, which escapes nothing.

A job's name, directory or command may hold the delimiter, or a line break. A row with too many
cells is therefore cut in each way that gives every field a value of its own shape:

    JobID|JobName|Partition|WorkDir      17|a|b|main|/home/c|d
                                         17, a|b, main, /home/c|d      the only way
"""

import csv
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import islice

from wfxform.formats.skipped_jobs import Skips

Row = dict[str, str]

_HEADER_LINES = 50
_USUAL = ("|", "\t", ";", ",")
_MOST_LINES, _MOST_SURPLUS, _MOST_CUTS = 500, 200, 50
_TEXTS = "jobname comment admincomment systemcomment constraints wckey extra container"
_TEXTS += " stdin stdout stderr"
_TRES = r"(?:(?P<key>[\w/:.-]+=)[\d.:-]+[KMGTP]?(?!.*,(?P=key))(?:,(?=.)|$))*"
_NO_TIME = "UNLIMITED|Partition_Limit|INVALID|"
_SHAPES = {
    name: re.compile(shape, re.S | re.I)
    for names, shape in {
        _TEXTS: r".*",
        "submitline": r"(?:[\w/.~].*)?",
        "workdir": r"(?:/.*)?",
        "jobid jobidraw": r"\d+(?:[_+](?:\d+|\[[^\n]*))?(?:\.[\w+]+)?",
        "submit eligible start end": r"\d{4}-\d\d-\d\d.[\d:]{5,8}|\d{9,11}|Unknown|None|",
        "elapsed timelimit suspended": rf"(?:\d+-)?(?:\d+:){{1,2}}\d+|{_NO_TIME}",
        "elapsedraw timelimitraw": rf"\d+|{_NO_TIME}",
        "alloccpus ncpus reqcpus allocnodes nnodes reqnodes uid gid": r"[\d.]*[KMGTP]?",
        "reqmem": r"[\d.]*[KMGTP]?[cn?]?",
        "exitcode derivedexitcode": r"(?:\d+:\d+)?",
        "state": r"[A-Z_]+(?: by \d+)?\+?",
        "user account qos cluster group": r"[\w.@$ -]*",
        "partition flags": r"[\w.,-]*",
        "nodelist": r"[\w.,\[\]-]*|None assigned",
        "alloctres reqtres tresusageintot tresusageouttot": _TRES,
    }.items()
    for name in names.split()
}
_FREE = {*_TEXTS.split(), "submitline", "workdir"}
_NAMES = ("user", "account", "partition", "qos")


def find_header(text: str) -> tuple[int, str] | None:
    """Its place among the lines, and the delimiter, which may have several characters."""
    for at, line in enumerate(text.split("\n", _HEADER_LINES)[:_HEADER_LINES]):
        if "jobid" not in (line := line.lower().replace('"', "")):
            continue
        gaps = [gap.strip(" ") or " " for gap in re.findall(r"(?<=\w)\W+(?=\w)", line)[:1]]
        for delimiter in (*sorted(_USUAL, key=line.count, reverse=True), *gaps):
            names = {name.strip() for name in line.split(delimiter)}
            is_sure = (delimiter in _USUAL and len(names) > 1) or len(names & _SHAPES.keys()) > 3
            if is_sure and names & {"jobid", "jobidraw"}:
                return at, delimiter
    return None


class Table:
    def __init__(self, text: str, header_at: int, delimiter: str) -> None:
        self._lines, self._header_at, self._delimiter = text.split("\n"), header_at, delimiter
        header = self._lines[header_at].replace('"', "").lower().split(delimiter)
        self.names = [name.strip() for name in header]
        self._padding = ""
        while not self.names[-1]:  # --parsable ends each row with the delimiter.
            self._padding += delimiter + self.names.pop()
        self._seen: dict[str, set[str]] = {name: set() for name in _NAMES if name in self.names}

    def rows(self, used: Set[str], skips: Skips) -> Iterator[tuple[int, Row]]:
        """A row is skipped if two ways to cut it disagree on one of the fields `used`."""
        in_doubt = []
        for line, ways in self._records(skips):
            if len(ways) > 1:
                in_doubt.append((line, ways))
            elif ways[0].get("jobid", ways[0].get("jobidraw", "")).lower()[:5] != "jobid":
                for name, seen in self._seen.items():
                    seen.add(ways[0][name])
                yield line, ways[0]
        for line, ways in in_doubt:
            best = max(map(self._likelihood, ways))
            first, *others = (way for way in ways if self._likelihood(way) == best)
            if any(way.get(name) != first.get(name) for way in others for name in used):
                skips.add("text that reads as other fields (use another --delimiter)", line)
            else:
                yield line, first

    def _likelihood(self, row: Row) -> tuple[int, int]:
        """First by the names that other rows have too. Then `node=1` is a TRES, not a comment."""
        familiar = sum(row[name] in seen for name, seen in self._seen.items())
        return familiar, sum(len(value) for name, value in row.items() if "tres" in name)

    def _records(self, skips: Skips) -> Iterator[tuple[int, list[Row]]]:
        torn: list[str] = []
        torn_at = 0

        def give_up() -> None:
            if torn and (self.names[-1] not in _FREE or self._begins_row(torn[0])):
                skips.add("a row that does not match the header", torn_at)
            torn.clear()

        body = islice(enumerate(self._lines, 1), self._header_at + 1, None)
        for line, text in body:
            if not text.replace(self._delimiter, "").strip(' "'):
                continue
            if ways := self._ways(text):
                give_up()
                yield line, ways
            elif torn and (ways := self._ways("\n".join([*torn, text]))):
                torn.clear()
                yield torn_at, ways
            elif not text.startswith(("#", "sacct: ")):
                if len(torn) > _MOST_LINES or self._begins_row(text):
                    give_up()
                torn_at = torn_at if torn else line
                torn.append(text)
        give_up()

    def _begins_row(self, text: str) -> bool:
        first, found, _ = text.partition(self._delimiter)
        shape = None if self.names[0] in _FREE else _SHAPES.get(self.names[0])
        return bool(found and first and shape and shape.fullmatch(first.strip(' "')))

    def _ways(self, text: str) -> list[Row]:
        text, count = text.removesuffix(self._padding), len(self.names)
        cells = text.split(self._delimiter)
        if '"' in text and len(self._delimiter) == 1:  # A spreadsheet may have saved it.
            with suppress(csv.Error):
                reader = csv.reader(
                    [text], delimiter=self._delimiter, strict=True, skipinitialspace=True
                )
                saved = next(reader)
                if len(saved) == count or (len(saved) > count and not any(saved[count:])):
                    cells = saved[:count]
        ways = self._cuts(cells) if count < len(cells) <= count + _MOST_SURPLUS else []
        if not ways and len(cells) >= count and not "".join(cells[count:]).strip():
            ways = [cells[:count]]
        return [dict(zip(self.names, map(str.strip, way), strict=True)) for way in ways]

    def _cuts(self, cells: Sequence[str]) -> list[list[str]]:
        """Field by field, keep the ways to have used up each number of cells."""
        reached: dict[int, list[list[str]]] = {0: [[]]}
        for at, name in enumerate(self.names):
            shape, last_end = _SHAPES.get(name), len(cells) - len(self.names) + at + 1
            may_span = shape and name not in _NAMES
            further: dict[int, list[list[str]]] = {}
            for begin, ways in reached.items():
                for end in range(begin + 1, (last_end if may_span else begin + 1) + 1):
                    value = self._delimiter.join(cells[begin:end])
                    if not shape or shape.fullmatch(value.strip()):
                        known = further.setdefault(end, [])
                        known += ([*way, value] for way in ways[: _MOST_CUTS - len(known)])
            reached = further
        return reached.get(len(cells), [])
