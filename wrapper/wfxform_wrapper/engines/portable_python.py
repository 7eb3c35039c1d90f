"""A copy of this Python and the wrapper that runs in any image, even one with no C library.

It holds only what this process has loaded, and is started through its own dynamic loader.
"""

from __future__ import annotations

import importlib
import importlib.util
import marshal
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress

from wfxform_wrapper.sandbox.directory import remove_tree

# What the wrapper or Python itself imports only when it is needed.
_LATE_IMPORTS = "encodings.ascii encodings.latin_1 warnings json gzip bz2 lzma".split()
_MAIN = "from wfxform_wrapper.cli import main\nmain()\n"


def wrapper_in(parent: str, modules: Iterable[str]) -> list[str]:
    """The command that launches the copy in `parent`. The first caller makes it."""
    home = f"{parent}/python.{os.uname().machine}"
    if not os.path.isdir(home):
        draft = tempfile.mkdtemp(prefix="python.", dir=parent)
        try:
            _copy(draft, modules)
            with suppress(OSError):  # Another task was quicker.
                os.rename(draft, home)
        finally:
            remove_tree(draft)
    loader = [f"{home}/lib/loader", "--library-path", f"{home}/lib"]
    is_static = not os.path.exists(loader[0])
    return [*loader * (not is_static), f"{home}/bin/python", "-ISXutf8", f"{home}/main.py"]


def _copy(home: str, modules: Iterable[str]) -> None:
    for name in (*modules, *_LATE_IMPORTS):
        with suppress(ImportError):
            importlib.import_module(name)
    library = f"{home}/{sys.platlibdir}/python{sys.version_info[0]}.{sys.version_info[1]}"
    for folder in ("bin", "lib", f"{library}/lib-dynload"):
        os.makedirs(os.path.join(home, folder), exist_ok=True)
    shutil.copy(sys.executable, f"{home}/bin/python")
    extensions = set()
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__file__", None)
        if not path or not module.__spec__ or name != module.__spec__.name:
            continue
        if path.endswith(".so"):
            extensions.add(path)
            shutil.copy(path, f"{library}/lib-dynload")
        else:
            target = (
                f"{library}/{name.replace('.', '/')}{'/__init__' * hasattr(module, '__path__')}"
            )
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with open(f"{target}.pyc", "wb") as stream:
                code = module.__spec__.loader.get_code(name)  # type: ignore[union-attr]
                stream.write(importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
    for path in _shared_libraries() - extensions:
        base = os.path.basename(path)
        shutil.copy(path, f"{home}/lib/{'loader' if base.startswith('ld') else base}")
    with open(f"{home}/main.py", "w") as script:
        script.write(_MAIN)


def _shared_libraries() -> set[str]:
    """By the names under which the loader found them, which the kernel's list does not keep."""
    import ctypes

    found = set()

    def note(info: ctypes._Pointer[ctypes.c_char_p], *_: object) -> int:
        found.add(os.fsdecode(info[1] or b""))
        return 0

    fields = ctypes.POINTER(ctypes.c_char_p)
    visitor = ctypes.CFUNCTYPE(ctypes.c_int, fields, ctypes.c_size_t, ctypes.c_void_p)
    ctypes.CDLL(None).dl_iterate_phdr(visitor(note), None)
    return {path for path in found if path.startswith("/")}
