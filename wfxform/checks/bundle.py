"""The wrapper as one executable zip file.

    __main__.py  wfxform_wrapper/  licenses/      any Python from 3.9 on
    cpython-311/wfxform_wrapper/                  the same, with bytecode

Python caches no bytecode for a zip file, and would compile the wrapper in every job. Bytecode
serves one version only, so each has a folder; the source beside it serves if the two disagree.
"""

import io
import os
import stat
import subprocess
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import wfxform_wrapper
from wfxform.model.errors import BadInput

Members = Mapping[str, bytes]

_MAIN = Path(__file__).with_name("zipapp_main.py.txt").read_bytes()
_COMPILE = Path(__file__).with_name("zipapp_compile.py.txt").read_text()
_COMPILE_WITHIN_S = 120
# Before Linux 5.1 the kernel cut a script's first line here.
_LONGEST_FIRST_LINE = 127


def sources() -> Members:
    package = Path(wfxform_wrapper.__file__).parent
    return {
        str(path.relative_to(package.parent)): path.read_bytes()
        for path in sorted((*package.rglob("*.py"), *package.rglob("*.sh")))
    }


def licences() -> Members:
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("wfxform") or []:
            if file.name == "LICENSE":
                return {"licenses/wfxform": Path(file.locate()).read_bytes()}
    raise BadInput("the installed wfxform lacks its LICENSE. Install it again with pip.")


def compile_with(python: str, modules: Members) -> tuple[str, Members]:
    """That interpreter's cache tag, and its bytecode for `modules`."""
    modules = {name: text for name, text in modules.items() if name.endswith(".py")}
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    environment["PYTHONHASHSEED"] = "0"  # Old versions write a constant set in hash order.
    with TemporaryDirectory(prefix="wfxform-zipapp-") as scratch:
        for name, text in modules.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(text)
        try:
            done = subprocess.run(
                [os.path.abspath(python) if "/" in python else python, "-S", "-", *modules],
                input=_COMPILE,
                cwd=scratch,
                env=environment,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_COMPILE_WITHIN_S,
                check=True,
            )
            bytecode = {f"{name}c": Path(scratch, f"{name}c").read_bytes() for name in modules}
            return done.stdout.split()[-1], bytecode
        except subprocess.CalledProcessError as error:
            why = (error.stderr.strip() or f"status {error.returncode}").splitlines()[0]
        except subprocess.TimeoutExpired:
            why = "it does not answer"
        except OSError as error:
            why = "it wrote no bytecode" if scratch in str(error) else str(error.strerror)
    raise BadInput(f"cannot compile the wrapper: {why}. Name a Python 3.9 or later.", python)


def first_line(interpreter: str | None) -> bytes:
    """Only a full path leaves room for the flags that shut out the task's own PYTHONPATH."""
    if interpreter is None:
        return b"#!/usr/bin/env python3\n"
    line = os.fsencode(f"#!{interpreter} -IS")
    if not os.path.isabs(interpreter) or len(line.split()) != 2 or len(line) > _LONGEST_FIRST_LINE:
        raise BadInput(
            f"--interpreter {interpreter!r} cannot begin a script. "
            "Give an absolute path with no spaces and at most 120 bytes."
        )
    return line + b"\n"


def pack(head: bytes, common: Members, modules: Members, bytecode: Mapping[str, Members]) -> bytes:
    """The same members give the same bytes. Nothing is compressed: a worker may lack zlib."""
    members = {"__main__.py": _MAIN, **common, **modules}
    for tag, compiled in bytecode.items():
        members |= {f"{tag}/{name}": body for name, body in {**modules, **compiled}.items()}
    stream = io.BytesIO()
    stream.write(head)
    with zipfile.ZipFile(stream, "w") as archive:
        for name in sorted(members):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, members[name])
    return stream.getvalue()
