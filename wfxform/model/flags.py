"""Reduce a command to the words that choose what it does, leaving out values and data files.

    samtools cat -o all.bam a.bam b.bam        cat, -o
    python3 -u merge.py --fast a b             merge.py, --fast, -u
    sh -c 'sort -m a b | gzip > out'           sort -m, gzip, -c
    python3 -c 'import sys; ...'               #5f1c09e2b7d4, -c

The words stay the same when a workflow grows from 9 files to 100.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from hashlib import blake2b
from os.path import basename

from wfxform.model.workflow import FileUse, Task

_LONG_OPTION = re.compile(r"--[A-Za-z][\w-]*")
_SHORT_OPTIONS = re.compile(r"-[A-Za-z]{1,4}(?![A-Za-z])|-[A-Za-z]")
_SUBCOMMAND = re.compile(r"[A-Za-z][A-Za-z_-]{0,23}|[a-z]{2,12}2[a-z]{2,12}")
_SCRIPT_SUFFIXES = (".py", ".sh", ".pl", ".R", ".rb", ".jl", ".js", ".jar", ".java", ".awk")
# Only the first words of a command choose what it does; later ones are data.
_LEADING_WORDS = 8

_SHELL = re.compile(r"(ba|da|a|k|z)?sh")
_INTERPRETER = re.compile(r"(python|pypy|perl|ruby|node|julia|Rscript|java|[gm]?awk)[\d.]*")
_CODE_OPTION = re.compile(r"-[A-Za-z]{0,5}c"), re.compile(r"-[A-Za-z]{0,3}[ceE]")
_OPTIONS_WITH_VALUES = frozenset("-o -W -X -F -v -cp -classpath --class-path".split())
_SHELL_WORDS = re.compile(r"""[|;&\n()`]|[0-9]?[<>]+&?|(?:[^\s|;&()`<>'"]|'[^']*'|"[^"]*")+""")
_SHELL_PREFIXES = frozenset("do done then else elif fi if while until exec time ! { }".split())
_TAKE_NO_SUBCOMMAND = frozenset("echo printf cd for test [ grep mkdir touch export set".split())
_LITERALS = re.compile(r"""'[^']*'|"[^"]*"|[0-9]+|[\s,]+""")


def tool_of(task: Task) -> str:
    return basename(task.executable.path) if task.executable else task.name


def flags_of(task: Task) -> tuple[str, ...]:
    """First the script or subcommand, then the option names in sorted order."""
    files = {use.name for use in (*task.inputs, *task.outputs)}
    tool, arguments = tool_of(task), task.arguments
    at, is_code = _program_among(tool, arguments)
    if at is None:
        return _flags(words_of(arguments, files), files)
    if not is_code:
        program = [basename(arguments[at])]
    elif _SHELL.fullmatch(tool):
        program = list(dict.fromkeys(_commands(_unquoted(arguments[at]), files)))
    else:
        program = [hidden(_LITERALS.sub("", _unquoted(arguments[at])))]
    # The word after a shell's code is only its name for itself.
    rest = _flags(words_of(arguments[at + 1 + (is_code and tool.endswith("sh")) :], files), files)
    options = {*_options(arguments[:at]), *(flag for flag in rest if flag.startswith("-"))}
    return (*program, *verbs_of(rest), *sorted(options))


def script_of(task: Task) -> str | None:
    """The file that an interpreter is given to run."""
    at, is_code = _program_among(tool_of(task), task.arguments)
    return None if at is None or is_code else task.arguments[at]


def verbs_of(flags: Sequence[str]) -> list[str]:
    return [flag for flag in flags if not flag.startswith("-")]


def hidden(flag: str) -> str:
    """A stand-in that matches the flag and does not spell it out."""
    digest = blake2b(flag.encode(errors="surrogatepass"), digest_size=6).hexdigest()
    return f"-#{digest}" if flag.startswith("-") else f"#{digest}"


def words_of(arguments: Sequence[str], files: Container[str]) -> list[str]:
    """Pegasus users often write several words as one argument."""
    return [word for item in arguments for word in ([item] if item in files else item.split())]


def _program_among(tool: str, arguments: Sequence[str]) -> tuple[int | None, bool]:
    """Where an interpreter's script, module or code is, and whether it is code."""
    is_shell = bool(_SHELL.fullmatch(tool))
    leading = arguments[:_LEADING_WORDS]
    if not (is_shell or _INTERPRETER.fullmatch(tool)):
        return (0 if leading and leading[0].endswith(_SCRIPT_SUFFIXES) else None), False
    for at, word in enumerate(leading):
        before = leading[at - 1] if at else ""
        takes_value = before in _OPTIONS_WITH_VALUES or (
            is_shell and before[:1] + before[-1:] == "-o"
        )
        if not word.startswith("-") and not takes_value:
            if tool.endswith("awk"):
                return at, before != "-f"
            is_code = any(map(_CODE_OPTION[not is_shell].fullmatch, leading[:at]))
            return at, is_code or (" " in word and not word.endswith(_SCRIPT_SUFFIXES))
    return None, False


def _flags(words: Sequence[str], files: Container[str]) -> tuple[str, ...]:
    verbs = [word for word in words[:1] if word not in files and _SUBCOMMAND.fullmatch(word)]
    return (*verbs, *sorted(_options(word for word in words if word not in files)))


def _options(words: Iterable[str]) -> set[str]:
    found = (_LONG_OPTION.match(w) or _SHORT_OPTIONS.match(w) for w in words if w.startswith("-"))
    return {option[0] for option in found if option}


def _commands(code: str, files: Container[str]) -> Iterator[str]:
    """Each command of a shell script, as its program and flags."""
    for words in commands_of(code):
        program = basename(words[0])
        arguments = () if program in _TAKE_NO_SUBCOMMAND else tuple(words[1:])
        uses = tuple(FileUse(name) for name in arguments if name in files)
        yield " ".join((program, *flags_of(Task("", program, uses, (), arguments))))


def commands_of(code: str) -> Iterator[list[str]]:
    """The words of each command of a shell script, without redirections and assignments."""
    words: list[str] = []
    is_target = False
    for word in (*_SHELL_WORDS.findall(code), ";"):
        redirects = word.rstrip("&").endswith(("<", ">"))
        is_prefix = word in _SHELL_PREFIXES or "=" in word
        if word in "|;&\n()`":
            if words:
                yield words
            words = []
        elif not (is_target or redirects or (is_prefix and not words)):
            words.append(_unquoted(word))
        is_target = redirects


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] in "'\"" and text.find(text[0], 1) == len(text) - 1
    return text[1:-1] if is_quoted else text
