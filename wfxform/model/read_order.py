"""Apply a read-order rule to a task's files, however many there are."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from os.path import normpath, splitext

from wfxform.model.profile import ReadOrder
from wfxform.model.workflow import Task

ListReader = Callable[[str], str | None]
"""Gives the text of one of the task's inputs, or None where it is not at hand."""

_SEPARATORS = re.compile(r"""[\s,;=|'"<>()\[\]]+""")
_QUOTED = re.compile(r"'([^'\n]*\s[^'\n]*)'|" r'"([^"$\n]*\s[^"$\n]*)"')
_LONGEST_PATH = 1024
_DIGITS = re.compile(r"([0-9]{1,18})")


def in_read_order(
    order: ReadOrder, task: Task, files: Iterable[str], read_list: ListReader | None = None
) -> list[str]:
    """`files` in the order in which `task` is expected to touch them first."""
    names = list(files)
    if task.has_ordered_inputs:
        order = ReadOrder("declared", reverse=order.reverse)
    if order.rule == "list-file":
        lists = named_inputs(task)
        position = order.list_position or 0
        text = read_list(lists[position]) if read_list and position < len(lists) else None
        if text is None:
            return in_read_order(order.otherwise or ReadOrder("number"), task, names)
        listed = _by_mention(names, text.splitlines(), order.reverse)
        first = set(lists)
        return sorted(listed, key=lambda name: name not in first)
    if order.rule == "arguments":
        mentioned = _by_mention(names, task.arguments, order.reverse)
        return sorted(mentioned, key=lambda name: name != task.stdin)
    if order.rule == "declared":
        declared = {use.name: index for index, use in enumerate(task.inputs)}
        return sorted(names, key=lambda name: declared.get(name, -1), reverse=order.reverse)
    return sorted(names, key=_numerically if order.rule == "number" else str, reverse=order.reverse)


def named_inputs(task: Task) -> list[str]:
    """The inputs that the arguments name, in that order, and then its stdin."""
    mentions = _with_tails(_mentions([*task.arguments, task.stdin or ""]))
    return sorted(
        (use.name for use in task.inputs if use.name in mentions), key=mentions.__getitem__
    )


def describe(order: ReadOrder) -> str:
    phrase = {
        "arguments": "in argument order",
        "list-file": "in the order of its list file",
        "name": "sorted by name",
        "number": "sorted by the numbers in their names",
        "declared": "in the order that the job declares them",
    }[order.rule]
    return f"{phrase}, last first" if order.reverse else phrase


def _numerically(name: str) -> list[str | int]:
    return [int(part) if odd % 2 else part for odd, part in enumerate(_DIGITS.split(name))]


def _mentions(texts: Iterable[str]) -> dict[str, int]:
    """Where each word, be it a whole argument or part of one, first appears."""
    first: dict[str, int] = {}
    for text in texts:
        for word in _words(text):
            if word:
                is_plain = word[0] not in ".@" and word[-1] != "/"
                first.setdefault(word if is_plain else normpath(word.lstrip("@")), len(first))
    return first


def _words(text: str) -> Iterator[str]:
    yield text
    if _SEPARATORS.search(text):
        yield text.strip()
        for piece in filter(None, _QUOTED.split(text)):
            yield piece
            yield from _SEPARATORS.split(piece)


def _with_tails(mentions: dict[str, int]) -> dict[str, int]:
    """A mention of `/data/s1/a.bam` is also one of `s1/a.bam` and of `a.bam`."""
    for word, position in list(mentions.items()):
        for tail in _tails(word):
            mentions.setdefault(tail, position)
    return mentions


def _tails(path: str) -> Iterator[str]:
    if "/" in path and len(path) <= _LONGEST_PATH:
        while path := path.partition("/")[2]:
            yield path


def _by_mention(names: Sequence[str], texts: Iterable[str], reverse: bool) -> list[str]:
    """A file that is not mentioned follows its main file (`a.bam.bai`, `a_area.fits`), or else
    its directory.
    """
    mentions = _mentions(texts)
    if any(name not in mentions for name in names):
        # Where each directory holds an `out.txt`, a mention of that name places none of them.
        sharers = Counter(tail for name in names for tail in _tails(name))
        mentions = {word: at for word, at in _with_tails(mentions).items() if sharers[word] < 2}
        for word, position in list(mentions.items()):
            mentions.setdefault(splitext(word)[0], position)

    def find(path: str) -> int | None:
        return next((mentions[word] for word in (path, *_tails(path)) if word in mentions), None)

    def place(name: str) -> tuple[bool, int, bool, list[str | int]]:
        found = mentions[name] if name in mentions else find(name)
        is_sidecar = found is None
        stem = name
        while found is None and stem:
            stem = stem[: max(stem.rfind("."), stem.rfind("_"), stem.rfind("/"), 0)]
            found = find(stem)
        if found is None:
            return True, 0, True, _numerically(name)
        tie = _numerically(name) if is_sidecar else []
        return False, -found if reverse else found, is_sidecar, tie

    return sorted(names, key=place)
