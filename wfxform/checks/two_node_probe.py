"""Try an early run on this node whose inputs and finish come from another."""

import os
import shlex
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from wfxform.checks.findings import Finding
from wfxform.checks.remote_shell import RemoteShell, remote_shell
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.protocol.spool import Spool

_QUEUE_LIMIT_S, _LIMIT_S = 300.0, 20.0
_BOOT_ID = "/proc/sys/kernel/random/boot_id"
_TASK = ("--input", "first", "second", "--output", "both", "--")
_TOOL = ("sh", "-c", "cat first second > both")
_WITH_ONE_UMASK = ("sh", "-c", 'umask 077 && exec "$@"', "sh")
_FIXES = {
    "shell": "Pass a command that runs its arguments on another node, such as `ssh node2`.",
    "sharing": "Pass --dir with a directory that both nodes have at the same path.",
    "caches": "Ask for a mount with close-to-open consistency (on NFS, without `nocto`).",
    "early run": "Both nodes need this wfxform at the same path, and the same user and group.",
}


def try_two_nodes(folder: Path, launcher: Sequence[str]) -> Iterator[Finding]:
    """`folder` is empty, and ours. Each trial rests on the last, so a failure ends them."""
    probes = {"shell": _shell, "sharing": _sharing, "caches": _caches, "early run": _early_run}
    name = "shell"
    try:
        with remote_shell(launcher) as other:
            for name, probe in probes.items():
                yield Finding("nodes", name, True, probe(other, folder))
    except OSError as error:
        yield Finding("nodes", name, False, str(error), _FIXES[name])


def _shell(other: RemoteShell, _: Path) -> str:
    if Path(_BOOT_ID).read_text() in other.run(["cat", _BOOT_ID], Path("/"), _QUEUE_LIMIT_S):
        raise OSError("the command runs its arguments on this very node")
    return f"the other node is {other.run(['uname', '-n'], Path('/'), _LIMIT_S).strip()}"


def _sharing(other: RemoteShell, folder: Path) -> str:
    (folder / "note").write_text("from here")
    if "from here" not in other.run(["cat", "note"], folder, _LIMIT_S):
        raise OSError("a file that is written here has other content there")
    return "it reads a file that is written here"


def _caches(other: RemoteShell, folder: Path) -> str:
    note = folder / "note"
    before = fingerprint.of_entry(str(note))
    _write(other, note, "elsewhere")
    if fingerprint.of_entry(str(note)) == before or note.read_text() != "elsewhere":
        raise OSError("a file that is rewritten there still looks the same here")
    return "a file that is rewritten there is seen to have changed at once"


def _early_run(other: RemoteShell, folder: Path) -> str:
    spool, work = Spool(folder / "spool"), folder / "work"
    other.run(["mkdir", "work"], folder, _LIMIT_S)
    with ExitStack() as stack:
        line, theirs = map(stack.enter_context, socket.socketpair(type=socket.SOCK_SEQPACKET))
        line.settimeout(_LIMIT_S)
        start = subprocess.Popen(
            _wrapper("start", spool, f"--slot-fd={theirs.fileno()}", *_TASK, *_TOOL),
            cwd=work,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
        )
        stack.enter_context(start)
        stack.callback(start.terminate)
        theirs.close()
        if not line.recv(4096):
            raise OSError(start.communicate()[1].decode(errors="replace").strip())
        line.send(b"!")
        _write(other, work / "first", "one ")
        other.run(_wrapper("release", spool, "--input=first"), work, _LIMIT_S)
        released = time.monotonic()
        try:
            while line.recv(4096) == b"first":  # It asks again for as long as it waits.
                if time.monotonic() > released + _LIMIT_S:
                    raise TimeoutError
                line.send(b"!")
        except TimeoutError:
            raise OSError(f"a release there was not seen here in {_LIMIT_S:g} s") from None
        delay_s = time.monotonic() - released
        line.close()
        _write(other, work / "second", "two")
        finish = _wrapper("finish", spool, f"--max-wait={_LIMIT_S}", *_TASK, *_TOOL)
        other.run(finish, work, 2 * _LIMIT_S)
        with suppress(subprocess.TimeoutExpired):
            start.wait(_LIMIT_S)
    outcome = spool.outcome()
    if not outcome or not outcome.adopted:
        raise OSError(outcome.reason if outcome else "the finish there could not use the spool")
    if "both" not in os.listdir(work) or (work / "both").read_text() != "one two":
        raise OSError("the trial did not give the right output")
    return f"run here and adopted there; a release took {delay_s:.1f} s to arrive"


def _write(other: RemoteShell, path: Path, text: str) -> None:
    other.run(["sh", "-c", f"printf {shlex.quote(text)} > {path.name}"], path.parent, _LIMIT_S)


def _wrapper(verb: str, spool: Spool, *words: str) -> list[str]:
    """In one environment on both nodes, as two jobs have. A module's Python needs the loader's."""
    loader = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("LD_")]
    as_a_job = ["env", "-i", f"PATH={os.defpath}", *loader, *_WITH_ONE_UMASK]
    return [*as_a_job, *command_prefix(), verb, "--spool", spool.path, *words]
