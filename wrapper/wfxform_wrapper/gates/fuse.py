"""The FUSE gate: the tool runs in a mount that shows the early run's view.

The mount serves the data itself, so inputs are regular files with their true size and times.
(Symbolic links to the real files would be faster, but tar would archive the links.)
"""

from __future__ import annotations

import os
import select
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard, Unavailable
from wfxform_wrapper.gates import mounts, relocation
from wfxform_wrapper.gates.filesystem import STREAMS, Filesystem
from wfxform_wrapper.sandbox import tool
from wfxform_wrapper.sandbox.view import View

_MOUNT_WITHIN_S = 10.0


def run(view: View) -> tool.Ending:
    relocation.refuse_ways_round(view)
    library = load_library()
    relocation.note_named_files(view)
    early = view.arrivals.released()
    mount = mounts.name_mount(view.workdir)
    view.sandbox.note_gate(mount=mount)
    os.mkdir(os.path.dirname(mount), 0o700)
    os.mkdir(mount, 0o700)
    mounted, tell_mounted = os.pipe()
    become_tool = tool.launcher(view, mount + view.workdir, [mount + path for path in STREAMS])
    # Forked before there are threads, or a FUSE descriptor to inherit.
    pid = tool.fork(lambda: _once_mounted(mounted, tell_mounted, become_tool))
    context = library.fuse_get_context
    filesystem = Filesystem(view, mount, context, lambda: os.kill(pid, signal.SIGKILL))
    try:
        _serve(library, filesystem, mount)
        helpers = set(processes.descendants(os.getpid())) - {pid}
        os.write(tell_mounted, b"!")
        status = _await_end(pid, filesystem)
        tool.await_stragglers(lambda: bool(set(processes.descendants(os.getpid())) - helpers))
        filesystem.check()
    finally:
        filesystem.fail(Discard("the early run has ended"), kill=False)
        with suppress(ChildProcessError):
            if os.waitpid(pid, os.WNOHANG)[0] == 0:
                os.kill(pid, signal.SIGKILL)
        mounts.remove_mount(mount)
        processes.kill_descendants()
    _check_unseen(view, early)
    relocation.refuse_leaks(view, os.path.basename(os.path.dirname(mount)))
    return tool.Ending(status, filesystem.need_files)


def load_library() -> ModuleType:
    if not os.access("/dev/fuse", os.R_OK | os.W_OK):
        raise Unavailable("/dev/fuse is missing, or closed to this user")
    if sys.flags.no_site:
        import site

        site.main()
    try:
        import mfusepy
    except ImportError as error:
        raise Unavailable("the Python package mfusepy is not installed") from error
    except (OSError, AttributeError) as error:
        raise Unavailable(f"libfuse cannot be loaded ({error})") from error
    library: ModuleType = mfusepy
    return library


def _once_mounted(mounted: int, tell_mounted: int, become_tool: Callable[[], int]) -> int:
    os.close(tell_mounted)
    return become_tool() if os.read(mounted, 1) else 1


def _serve(library: ModuleType, filesystem: Filesystem, mount: str) -> None:
    options = {"fsname": "wfxform", "use_ino": True, "auto_unmount": bool(mounts.helper())}
    if library.fuse_version_major == 2:
        options["big_writes"] = True

    def serve() -> None:
        try:
            library.FUSE(filesystem, mount, foreground=True, **options)
        except RuntimeError:
            pass  # libfuse has said why on stderr.
        finally:
            filesystem.fail(Discard("the mount was lost"), kill=False)

    # Signals must reach the main thread, and new threads inherit this mask.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    os.umask(0)  # The kernel has applied the tool's own umask to each mode that it sends.
    threading.Thread(target=serve, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if not filesystem.settled.wait(_MOUNT_WITHIN_S) or filesystem.failure:
        os.umask(filesystem.umask)
        raise Unavailable("the mount was refused")


def _await_end(pid: int, filesystem: Filesystem) -> int:
    """A tool that is killed inside a request ends only once the request is answered."""
    woken, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        filesystem.check()
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            return os.waitstatus_to_exitcode(status)
        if select.select([woken], [], [], 1.0)[0]:
            os.read(woken, 4096)


def _check_unseen(view: View, early: dict[str, str]) -> None:
    """An input that the mount never served may have been read by its absolute path."""
    for name in view.job.inputs:
        if name not in view.kinds:
            if name not in early:
                raise Discard(f'the input "{name}" was not read through the mount')
            view.observations.note("input", name, early[name])
