"""The task behind the wrapper: what makes two commands the same, and how one is executed."""

from __future__ import annotations

import os
import resource
import signal
from collections.abc import Iterable, Iterator
from contextlib import suppress

from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.protocol.absence import is_unlisted

# Engines and shells give each job its own value of these. Any other difference between the
# environments of start and finish discards the early run, and so does one in a variable that
# is named with --env.
_PER_JOB = frozenset(
    b"_ PWD OLDPWD SHLVL HOSTNAME TMPDIR TMP TEMP BATCH_SYSTEM ENVIRONMENT KRB5CCNAME "
    b"APPTAINER_CACHEDIR SINGULARITY_CACHEDIR APPTAINER_BIND SINGULARITY_BIND".split()
)
_PER_JOB_PREFIXES = tuple(
    b"_CONDOR_ CONDOR_ PEGASUS_ KICKSTART_ SLURM_ SLURMD_ PBS_ LSB_ NXF_ SSH_ XDG_SESSION_".split()
)
# Tools size their thread pools by these, and some results depend on that.
_RESOURCES = frozenset(
    b"SLURM_CPUS_PER_TASK SLURM_NTASKS SLURM_CPUS_ON_NODE SLURM_JOB_CPUS_PER_NODE "
    b"SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU PBS_NP PBS_NUM_PPN LSB_DJOB_NUMPROC "
    b"PEGASUS_CORES PEGASUS_MEMORY".split()
)

# These count only for a tool that looks for a GPU, or names one of them.
GPU_PART = "choice of GPUs"
_GPU_VARIABLES = (
    b"CUDA_VISIBLE_DEVICES NVIDIA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES "
    b"GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK".split()
)
_MAX_SCRIPT_BYTES = 1 << 20


class Job:
    """Files go by canonical names: relative inside the working directory, absolute outside."""

    compared_by_text: tuple[str, ...] = ()
    """Files in the working directory that the identity holds, so that their stamps may differ."""
    has_engine_files = False
    """Whether the engine puts other files of its own into the directories of start and finish."""
    links_may_differ = False
    """Whether the inputs' links are made anew for finish, perhaps spelt otherwise."""
    is_rehearsal = False
    """Whether it only guesses something that finish checks, so that it need not run as it would."""

    def __init__(
        self,
        command: list[str],
        inputs: Iterable[str],
        outputs: Iterable[str],
        stdin: str | None = None,
        declared_variables: Iterable[str] = (),
    ) -> None:
        self.command = command
        self.workdir = os.getcwd()
        self.inputs = list(canonical(self.workdir, [*inputs, stdin] if stdin else inputs))
        self.outputs = list(canonical(self.workdir, outputs))
        self.stdin = self.inputs[-1] if stdin else None
        self.environment = inherited_environment()
        self._declared = {os.fsencode(name) for name in declared_variables}

    def identity(self) -> dict[str, str]:
        """Digests of all that must be equal at start and finish; no value can be read back."""
        umask = os.umask(0o077)
        os.umask(umask)
        variables = (
            os.fsdecode(name + b"=" + value)
            for name, value in sorted(self.environment.items())
            if name in self._declared
            or name in _RESOURCES
            or not (
                name in _PER_JOB or name in _GPU_VARIABLES or name.startswith(_PER_JOB_PREFIXES)
            )
        )
        cores = len(os.sched_getaffinity(0))
        parts = {
            "command": self.command,
            "working directory": [self.workdir],
            "set of inputs": _distinct(self.inputs),
            "set of outputs": _distinct(self.outputs),
            "standard input": [self.stdin or ""],
            "environment": variables,
            # A job that may use its whole node could have had any node's number.
            "number of cores": [str(cores * (cores != os.cpu_count()))],
            GPU_PART: [repr(self.environment.get(name)) for name in _GPU_VARIABLES],
            "umask, group or file size limit": map(
                str, (umask, os.getegid(), resource.getrlimit(resource.RLIMIT_FSIZE)[0])
            ),
        }
        return {part: fingerprint.digest(words) for part, words in parts.items()}

    def names_a_gpu_variable(self) -> bool:
        """In the command, or in a script that the command names."""
        texts = list(map(os.fsencode, self.command))
        for path in {*self.command, *self.candidates()}.difference(self.inputs, self.outputs):
            with suppress(OSError):
                is_file = not is_unlisted(path, self.workdir) and os.path.isfile(path)
                if is_file and os.path.getsize(path) < _MAX_SCRIPT_BYTES:
                    with open(path, "rb") as script:
                        texts.append(script.read())
        return any(name in text for text in texts for name in _GPU_VARIABLES)

    def restate(self, kind: str, name: str, seen: str) -> tuple[str, str] | None:
        """An observation as this kind of job has finish check it, or None if it need not."""
        return kind, seen

    def note_path(self, tid: int, path: str, file: str) -> None:
        """A path that the tool names or is told, and any file behind it."""

    def note_program(self, tid: int, path: str) -> None:
        """A program that the tool has started."""

    def check_result(self, sandbox_work: str, streams: Iterable[str]) -> None:
        """A kind of job with demands of its own on an early result raises Discard here."""

    def candidates(self) -> Iterator[str]:
        """The paths that executing the command tries, up to the one that it takes."""
        program = self.command[0]
        for directory in [""] if "/" in program else os.get_exec_path():
            path = os.path.join(self.workdir, directory, program)
            yield path
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return


def canonical(workdir: str, names: Iterable[str]) -> Iterator[str]:
    prefix = workdir.rstrip("/") + "/"
    resolved: dict[str, str] = {}
    for name in names:
        if "/" in name:
            parent, base = os.path.split(name.rstrip("/"))
            if parent not in resolved:
                resolved[parent] = _resolve(workdir, parent)
            path = os.path.normpath(os.path.join(resolved[parent], base)).removeprefix(prefix)
            yield name if path == name else path
        else:
            yield name


def _resolve(workdir: str, directory: str) -> str:
    if is_unlisted(directory, workdir):
        parent, base = os.path.split(directory)
        return os.path.normpath(os.path.join(_resolve(workdir, parent), base))
    return os.path.realpath(os.path.join(workdir, directory))


def inherited_environment() -> dict[bytes, bytes]:
    """As this process received it: in a C locale Python adds LC_CTYPE to its own copy."""
    with open("/proc/self/environ", "rb") as stream:
        entries = [entry.partition(b"=") for entry in stream.read().split(b"\0")]
    return {name: value for name, _, value in entries if name}


def execute(command: list[str], environment: dict[bytes, bytes]) -> int:
    """Become the command. Returns a shell's status for the failure if that cannot be done."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environment)
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", error)
        os.write(2, os.fsencode(f"wfxform-wrap: cannot run {command[0]}: {problem}\n"))
        return 127 if isinstance(error, FileNotFoundError) else 126


def _distinct(names: list[str]) -> Iterator[str]:
    previous = None
    for name in sorted(names):
        if name != previous:
            yield name
        previous = name
