"""What a job script asks for, loads and runs. It is read as text, and never executed.

#SBATCH --time=2:00:00 --gres=gpu:1      options, up to the first command, as sbatch reads them
#WFXFORM --io=400                        its demand on the shared filesystem, in MB/s
module add python/3.11                   a module, without its version
srun python train.py                     a command, without its launcher and arguments
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from wfxform.engines.slurm import values
from wfxform.formats.command_text import split_words
from wfxform.formats.source import Source
from wfxform.model.batch import Script
from wfxform.model.errors import BadInput

_DIRECTIVE = re.compile(r"^#(SBATCH|WFXFORM)\b", re.M)
_SHORT = {"t": "time", "p": "partition", "q": "qos", "A": "account", "G": "gpus"}
_TEXTS = {"partition": "queue", "qos": "qos", "account": "account"}
_MPI = "bind-to map-by rank-by hostfile machinefile f host hosts H x wdir mca mca genv genv"
_LAUNCHERS = {
    "srun": "p partition J job-name A account q qos w nodelist x exclude o output e error i input "
    "C constraint D chdir m distribution mpi cpu-bind cpu_bind gpu-bind mem-bind hint gres export",
    "mpirun": _MPI,
    "mpiexec": _MPI,
    "time": "o output f format",
    "env": "u unset C chdir",
    "exec": "a",
    "nice": "",
    "nohup": "",
}
"""The options whose values can look like programs, once for each value that they take."""
_LEADING = {"if", "then", "else", "elif", "do", "while", "until", "!", "{"}
_SHELL = set(
    "for case esac fi done } function in set export cd echo printf source . exit test [ [[ unset "
    "ulimit wait trap local mkdir true false date hostname pwd".split()
)
_PROGRAM = re.compile(r"[A-Za-z_][\w.+-]*")
_HERE = re.compile(
    r"""(?<!<)<<-?\s*["'\\]?([\w.-]+)|\(\(.*?(?:\)\)|$)|\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|\s#.*"""
)
"""The word that ends a here-document; or sums, quotes and comments, in which << begins none."""
_COMMAND = re.compile(r"""(?:\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|[<>]&|[^;|&()])++""")


def is_job_script(head: str) -> bool:
    return bool(_DIRECTIVE.search(head))


def read_script(source: Source) -> Script:
    fields: dict[str, Any] = {}
    modules, commands, begun = list[str](), list[str](), False
    for line, text in _lines(source.text("replace")):
        if directive := _DIRECTIVE.match(text.lstrip() if "#WFXFORM" in text else text):
            words = _words(text.lstrip()[directive.end() :])
            try:
                if directive[1] == "WFXFORM":
                    fields["io_mb_per_s"] = _demand(words)
                elif not begun:
                    fields |= sbatch_options(words)
            except ValueError as error:
                raise BadInput(str(error), source.path, line) from None
        elif text.lstrip()[:1] not in ("", "#"):
            begun = True
            for words in map(_words, _COMMAND.findall(re.sub(r"\s#.*", "", text))):
                plain = [word for word in words if word[:1] != "-"]
                if plain[:1] == ["ml"] or plain[:2] in (["module", "load"], ["module", "add"]):
                    names = (word.partition("/")[0] for word in plain[1:])
                    modules += [n for n in names if n not in ("load", "add", "purge", "")]
                elif program := _program(words):
                    commands.append(program)
    unique = tuple(dict.fromkeys(modules)), tuple(dict.fromkeys(commands))
    return Script(**fields, modules=unique[0], commands=unique[1])


def sbatch_options(words: Sequence[str]) -> dict[str, Any]:
    """Fields of a `Script`."""
    fields: dict[str, Any] = {}
    for word, after in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word[2:].partition("=")
        if not word.startswith("--"):
            name, value = _SHORT.get(word[1:2], "") if word[:1] == "-" else "", word[2:]
        if name == "nice":
            if not re.fullmatch(r"[-+]?\d{1,10}", value or "100", re.ASCII):
                raise ValueError(f"--nice takes a whole number, not {value[:40]!r}.")
            fields["nice"] = int(value or "100")
            continue
        value = value if value or equals else after
        if name in _TEXTS:
            fields[_TEXTS[name]] = value.partition(",")[0]
        elif name == "time" and value.lower() not in ("unlimited", "infinite", "-1"):
            fields["estimate_s"] = values.time_s(value) or None
        elif name == "gres":
            fields["gpus_per_node"] = values.gpus_in(value)
        elif name in ("gpus", "gpus-per-node"):
            asked = ",".join(f"gpu:{part}" for part in value.split(","))
            fields[name.replace("-", "_")] = values.gpus_in(asked)
        elif name in ("mem", "mem-per-cpu"):
            unit = "node" if name == "mem" else "proc"
            fields[f"memory_per_{unit}_bytes"] = values.size_bytes(value)
    return fields


def _demand(words: Sequence[str]) -> float:
    match = re.fullmatch(r"--io[= ](\d{1,9}(?:\.\d+)?) ?(?:MB/s)?", " ".join(words), re.I)
    if not match:
        raise ValueError("the directive takes megabytes a second. Write `#WFXFORM --io=400`.")
    return float(match[1])


def _lines(script: str) -> Iterator[tuple[int, str]]:
    """With continued lines joined, and here-documents left out. Indents stay, since sbatch takes
    an indented #SBATCH for a comment.
    """
    carried, until = "", None
    for line, text in enumerate(script.split("\n"), 1):
        text, comment = text.rstrip(), text.lstrip()[:1] == "#"
        if until:
            until = None if text.lstrip() == until else until
        elif text.endswith("\\") and not comment:
            carried += text[:-1] + " "
        else:
            text, carried = carried + text, ""
            until = None if comment else next(filter(None, _HERE.findall(text)), None)
            yield line, text


def _words(text: str) -> list[str]:
    words = split_words(text)
    end = next((at for at, word in enumerate(words) if word[0] == "#"), None)
    return [re.sub("[\"']", "", word) for word in words[:end]]


def _program(words: Sequence[str]) -> str | None:
    launched, skip = "", 0
    for word in words:
        name = PurePath(word).name
        if skip:
            skip -= 1
        elif name in _LAUNCHERS:
            launched = name
        elif launched and word[:1] == "-":
            skip = _LAUNCHERS[launched].split().count(word.lstrip("-"))
        elif word in _SHELL or word == "module":
            return None
        elif word in _LEADING or "=" in word or (launched and not _PROGRAM.fullmatch(name)):
            continue
        else:
            return name if _PROGRAM.fullmatch(name) else None
    return None
