"""The wrapper's command line. Parsed by hand: argparse is quadratic in repeated options."""

from __future__ import annotations

import os
from collections.abc import Iterator

GATES = ("auto", "ptrace", "fuse", "wait")

USAGE = """\
usage: wfxform-wrap start   --spool S [--input F]... [--output F]... [options] -- COMMAND
       wfxform-wrap release --spool S [--input F]...
       wfxform-wrap finish  --spool S [--input F]... [--output F]... [options] -- COMMAND
       wfxform-wrap cancel  --spool S

Run each in the task's working directory, in any order.
  start    runs the command early in a sandbox, pausing it at inputs not yet released
  release  declares inputs complete
  finish   adopts the early result if it is sure to be the same, or runs the command plainly
  cancel   ends the early run

options of start and finish:
  --stdin F           an input that is the command's standard input
  --env NAME          a variable that must be equal in both, even one that engines set per job
options of start:
  --gate G            auto (default), ptrace or fuse; wait makes no early run
  --expect SECONDS    how long the last input is likely to take; it affects speed only (0)
  --timeout SECONDS   step aside after waiting this long for one input (3600)
  --ready F           an input that is complete already
  --growing F         an input that may be read while it is written
  --source PATH       where the last growing input's bytes may appear before they do at F
  --pipes             show growing inputs as pipes: you promise that the result is the same
  --neighbour F       another task's file, which may appear in a listing of the directory
  --slot-fd N         a socket on which to lend the slot while paused
options of finish:
  --patience SECONDS  revoke an early run that makes no progress for this long (10)
  --max-wait SECONDS  revoke an early run that is not done after this long (3600)
for all:
  --input F, --output F   may be followed by several files
  @FILE               options from a file, quoted as for a shell
  --encoded           later values are percent-encoded
  --json              print the result as JSON (finish: on stderr, as stdout is the task's)
"""


class UsageError(Exception):
    pass


class Options:
    def __init__(self, verb: str) -> None:
        self.verb = verb
        self.spool = ""
        self.inputs: list[str] = []
        self.ready: list[str] = []
        self.outputs: list[str] = []
        self.neighbours: list[str] = []
        self.growing: dict[str, list[str]] = {}
        self.as_pipes = False
        self.variables: list[str] = []
        self.stdin: str | None = None
        self.gate = "auto"
        self.timeout_s = 3600.0
        self.expected_wait_s = 0.0
        self.patience_s = 10.0
        self.max_wait_s = 3600.0
        self.slot_fd: int | None = None
        self.as_json = False
        self.command: list[str] = []


def expectation_s(predicted_s: float, has_streams: bool = False) -> int:
    """What to give as `--expect` for a predicted wait, or 0 if the usual lead is ample.

    Too little has the tool start over. Too much only makes the times that it prints late.
    """
    if has_streams:  # It would lose all that it has done while they grew.
        predicted_s = max(3 * predicted_s, 2880)
    return int(min(1.25 * predicted_s, 86_400)) if predicted_s > 15 else 0


_LISTS = {
    "--input": "inputs",
    "--ready": "ready",
    "--output": "outputs",
    "--neighbour": "neighbours",
    "--env": "variables",
}
_TEXTS = {"--spool": "spool", "--stdin": "stdin", "--gate": "gate"}
_SECONDS = {
    "--timeout": "timeout_s",
    "--expect": "expected_wait_s",
    "--patience": "patience_s",
    "--max-wait": "max_wait_s",
}
_OTHERS = ("--slot-fd", "--growing", "--source")


def parse(argv: list[str], cwd: str | os.PathLike[str] = ".") -> Options:
    if not argv or argv[0] not in ("start", "release", "finish", "cancel"):
        raise UsageError("the first word must be start, release, finish or cancel")
    options = Options(argv[0])
    end = argv.index("--") if "--" in argv else len(argv)
    options.command = argv[end + 1 :]
    sources = None
    for flag, value in _flags(iter(argv[1:end]), os.fspath(cwd)):
        if flag in _LISTS:
            getattr(options, _LISTS[flag]).append(value)
        elif flag in _TEXTS:
            setattr(options, _TEXTS[flag], value)
        elif flag in _SECONDS:
            setattr(options, _SECONDS[flag], _number(flag, value))
        elif flag == "--growing":
            sources = options.growing.setdefault(value, [])
        elif flag == "--source":
            if sources is None:
                raise UsageError("--source must follow a --growing")
            sources.append(value)
        elif flag == "--pipes":
            options.as_pipes = True
        elif flag == "--slot-fd":
            options.slot_fd = int(_number(flag, value))
        else:
            options.as_json = True
    if not options.spool:
        raise UsageError("--spool is required")
    if options.gate not in GATES:
        raise UsageError(f"--gate must be one of {', '.join(GATES)}")
    if options.verb in ("start", "finish") and not options.command:
        raise UsageError(f"{options.verb} needs a command after --")
    return options


def _flags(words: Iterator[str], cwd: str) -> Iterator[tuple[str, str]]:
    sources = [words]
    is_encoded = False
    open_list = None
    while sources:
        word = next(sources[-1], None)
        if word is None:
            sources.pop()
            continue
        flag, has_value, value = word.partition("=")
        if word.startswith("@") and len(sources) == 1:
            sources.append(_words_in(os.path.join(cwd, word[1:])))
            continue
        if word == "--encoded":
            is_encoded = True
            continue
        if word in ("--json", "--pipes"):
            yield word, ""
            continue
        if flag in _LISTS or flag in _TEXTS or flag in _SECONDS or flag in _OTHERS:
            value = value if has_value else next(sources[-1], "")
            open_list = flag if flag in _LISTS else None
        elif open_list and not word.startswith("-"):
            flag, value = open_list, word
        else:
            raise UsageError(f"unknown option {word!r}")
        if is_encoded and "%" in value:
            from urllib.parse import unquote_to_bytes

            value = os.fsdecode(unquote_to_bytes(os.fsencode(value)))
        if not value or "\0" in value:
            raise UsageError(f"{flag} needs a value")
        yield flag, value


def _words_in(path: str) -> Iterator[str]:
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="\n") as stream:
            for line in stream:
                if "'" in line or '"' in line or "\\" in line:
                    yield from _quoted_words(line, stream, path)
                else:
                    spaced = line.replace("\t", " ").rstrip("\r\n")
                    yield from filter(None, spaced.split(" "))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error


def _quoted_words(line: str, following: Iterator[str], path: str) -> list[str]:
    """A quotation may run over several lines."""
    import shlex

    text = line
    while len(text) < len(line) + 8192:
        try:
            return shlex.split(text)
        except ValueError:
            more = next(following, None)
            if more is None:
                break
            text += more
    raise UsageError(f"{path}: a quotation is not closed in {line.strip()[:60]!r}")


def _number(flag: str, text: str) -> float:
    try:
        if 0 <= float(text) < 1e12:
            return float(text)
    except ValueError:
        pass
    raise UsageError(f"{flag} needs a number that is not negative, not {text!r}")
