"""Recover a command's words from the text in which a record keeps them."""

import re

_WORD = re.compile(r"""(?:\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|\S)++""", re.DOTALL)
_PROGRAM = re.compile(r"(?!(if|for|while|until|case|set|export|cd|source|\.|function)$)[\w./+-]+")


def split_words(text: str) -> tuple[str, ...]:
    """Cut where a shell would. Quotes stay, since a task's arguments are kept as written."""
    return tuple(_WORD.findall(text))


def first_command(script: str) -> tuple[str, ...]:
    """The program and arguments with which a shell script begins, or nothing if it is unclear."""
    if script.lstrip().startswith("#!"):
        return ()
    lines = (line.strip() for line in script.replace("\\\n", " ").splitlines())
    words = split_words(next((line for line in lines if line and line[0] != "#"), ""))
    if not words or not _PROGRAM.fullmatch(words[0]):
        return ()
    end = next((at for at, word in enumerate(words) if re.match(r"\d?[<>|&;]", word)), None)
    return words[:end]
