"""Run an entry's command under the profiler, and make its catalogue profile."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from catalogue.entry import Entry
from catalogue.inputs import TIME_LIMIT_S, Maker
from wfxform.api.profile import profile_command
from wfxform.model.flags import flags_of
from wfxform.model.matching import flags_by_syntax
from wfxform.model.profile import Profile, Syntax
from wfxform.model.workflow import FileUse, Task

_MEMORY = "/dev/shm"


class Bench:
    """A directory of inputs, which serves every entry that takes them."""

    def __init__(self, root: Path, make_inputs: Maker) -> None:
        self.directory, self._scratch = root / "work", root / "profiles"
        self.directory.mkdir()
        self.files = make_inputs(self.directory)
        self._own = set(self.directory.iterdir())

    def measure(self, entry: Entry, runs: int) -> Profile:
        """Of several runs, the one with the median share: a busy machine can spoil any one."""
        line, _, stdout = entry.command.partition(" > ")
        command = [word for item in shlex.split(line) for word in self._expanded(item)]
        late = list(self.files)
        if entry.sidecar:
            late += [name.replace(*entry.sidecar) for name in self.files]
        taken = [self._run(entry, command, late, stdout) for _ in range(runs)]
        found = sorted(taken, key=lambda profile: profile.early_share)[runs // 2]
        task = Task("", command[0], tuple(map(FileUse, late)), (FileUse("out"),), (*command[1:],))
        verbs = command[1 : 1 + entry.verbs]
        found = at_full_speed(found)
        return replace(
            found,
            flags=flags_by_syntax(task, entry.syntax, verbs) if entry.syntax else flags_of(task),
            tool=entry.known_as or found.tool,
            syntax=syntax_of(entry),
            reads=found.reads[:1] + found.reads[-1:],
            writes=(),
        )

    def _expanded(self, word: str) -> list[str]:
        return [word.replace("FILES", name) for name in self.files] if "FILES" in word else [word]

    def _run(self, entry: Entry, command: list[str], late: list[str], stdout: str) -> Profile:
        for path in set(self.directory.iterdir()) - self._own:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        if entry.prepare:
            subprocess.run(
                ["sh", "-ec", entry.prepare],
                cwd=self.directory,
                check=True,
                capture_output=True,
                timeout=TIME_LIMIT_S,
            )
        present = {os.path.relpath(path, self.directory) for path in self.directory.rglob("*")}
        ready = sorted(n for n in present - {*late, "list.txt"} if (self.directory / n).is_file())
        return profile_command(
            [program_of(entry), *command[1:]],
            self._scratch,
            inputs=late,
            ready=entry.tables or ready,
            name=entry.name,
            stdout=stdout or None,
            cwd=self.directory,
        )


def at_full_speed(found: Profile) -> Profile:
    """Takes out the time that it waited for a core, as if that were spread evenly over the run."""
    usage, costs = found.usage, found.costs
    factor = min(1.0, usage.cpu_s / usage.runtime_s) or 1.0

    def scaled(seconds: float) -> float:
        return float(f"{seconds * factor:.4g}")

    return replace(
        found,
        usage=replace(usage, runtime_s=scaled(usage.runtime_s)),
        costs=replace(
            costs,
            startup_s=scaled(costs.startup_s),
            reading_s_per_byte=scaled(costs.reading_s_per_byte),
            closing_s_per_byte=scaled(costs.closing_s_per_byte),
        ),
        reads=tuple(
            replace(one, first_touch_s=scaled(one.first_touch_s), last_use_s=scaled(one.last_use_s))
            for one in found.reads
        ),
    )


def program_of(entry: Entry) -> str:
    program = entry.command.split()[0]
    is_ours = entry.package.startswith("pypi:")
    return os.path.join(os.path.dirname(sys.executable), program) if is_ours else program


def syntax_of(entry: Entry) -> Syntax | None:
    return entry.syntax and replace(entry.syntax, processes=tuple(entry.processes.split()))


@contextmanager
def bench_for(make_inputs: Maker) -> Iterator[Bench]:
    """In memory where there is room: some tools end by waiting for the disk, however slow."""
    has_room = os.path.isdir(_MEMORY) and shutil.disk_usage(_MEMORY).free > 2**30
    with TemporaryDirectory(prefix="wfxform-catalogue-", dir=_MEMORY if has_room else None) as root:
        yield Bench(Path(root), make_inputs)


def version_of(entry: Entry) -> str:
    """The package's name and its makers' version; many tools cannot tell their own."""
    package = entry.package.removeprefix("pypi:")
    if package != entry.package:
        return f"{package} {version(package)}"
    query = ["dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package]
    return f"{package} {subprocess.check_output(query, text=True, timeout=60).partition('+')[0]}"
