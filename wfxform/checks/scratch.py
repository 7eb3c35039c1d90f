"""Where verify works: one path that every run uses in turn, and a shelf for the evidence."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from wfxform.model.errors import BadInput
from wfxform.profiling.launch import command_prefix
from wfxform.profiling.recording import SHADOW_FOLDER
from wfxform_wrapper.sandbox.directory import remove_tree


class Scratch:
    def __init__(self, root: Path, is_kept: bool) -> None:
        self.root = Path(os.path.realpath(root))
        self.run = self.root / "run"
        self.inputs = self.root / "inputs"
        self.is_kept = is_kept
        self.prefix: list[str] = []
        """Words before every task's command, which confine it."""
        self._has_rehearsed = False

    def rehearse(self, run: Callable[[], object]) -> None:
        """Make one confined run. The others are confined only if this one needed it.

        They are the standard for the early runs, so they should not be traced without cause.
        """
        if self._has_rehearsed:
            return
        self._has_rehearsed = True
        folder = self.root / "confinement"
        folder.mkdir()
        self.prefix = command_prefix(folder / "recording")
        run()
        remove_tree(str(self.run))
        if (folder / SHADOW_FOLDER).exists():
            remove_tree(str(folder / SHADOW_FOLDER))
        else:
            self.prefix = []
            remove_tree(str(folder))

    def clear_run(self, check: str, label: str, is_evidence: bool) -> None:
        if is_evidence:
            self.keep(self.run, check, label)
        remove_tree(str(self.run))

    def keep(self, directory: Path, check: str, label: str) -> None:
        if self.is_kept:
            shelf = self.root / "kept" / quote(check, safe="")[:200].lstrip(".")
            shelf.mkdir(parents=True, exist_ok=True)
            directory.rename(shelf / label.replace(",", "").replace(" ", "-"))

    @property
    def hint(self) -> str:
        if self.is_kept:
            return f"Its files are in {self.run}."
        return "Pass --dir to keep the run's files."


@contextmanager
def scratch_in(directory: Path | None) -> Iterator[Scratch]:
    if directory is None:
        with TemporaryDirectory(prefix="wfxform-verify-") as temporary:
            yield Scratch(Path(temporary), is_kept=False)
        return
    if os.path.lexists(directory) and (not directory.is_dir() or any(directory.iterdir())):
        raise BadInput("is not an empty directory. Pass a new or empty --dir.", directory)
    directory.mkdir(parents=True, exist_ok=True)
    directory.chmod(0o700)  # It gets copies of the inputs, and all that the tools make of them.
    scratch = Scratch(directory, is_kept=True)
    try:
        yield scratch
    finally:
        remove_tree(str(scratch.inputs))
