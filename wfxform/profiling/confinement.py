"""Keep a profiled task from changing what is not its own, and yet let it run to its end.

An early run is simply discarded at its first breach. A profiled task must still write its
outputs, so its writes go to a shadow, and calls aimed at other processes only seem to succeed.
"""

import errno
import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress

from wfxform.profiling.private_copies import PrivateCopies
from wfxform.profiling.recording import lineage
from wfxform_wrapper import processes
from wfxform_wrapper.sandbox import guards, sockets
from wfxform_wrapper.sandbox.temporaries import Temporaries
from wfxform_wrapper.tracer import syscalls
from wfxform_wrapper.tracer.operands import Operand
from wfxform_wrapper.tracer.tracee import Tracee

_ON_OTHER_PROCESSES = ("sched_set", "prlimit", "setpriority", "ioprio_set")
_SETTING_ATTRIBUTES = (0x40086602, 0x401C5820)  # The ioctls of chattr.
# A first run may need the network, a GPU, shared memory or a container to make its outputs.
_NAMESPACES = ("clone", "unshare", "setns")
_FOR_A_FIRST_RUN = sockets.CALLS.union(
    _NAMESPACES,
    "ioctl fcntl prctl seccomp capset shmget shmat shmdt shmctl semget semop semctl".split(),
    "semtimedop msgget msgsnd msgrcv msgctl mq_open mq_unlink mq_getsetattr".split(),
)


class Confinement:
    def __init__(self, shadow: PrivateCopies, inputs: Iterable[str], is_rerun: bool) -> None:
        self.shadow = shadow
        self.temporaries = Temporaries(os.environb)
        self.has_denied = False
        """Whether a call failed that might have succeeded in a plain run."""
        self._is_rerun = is_rerun
        self._has_namespaces = False
        self._inputs = {
            shadow.resolve(os.getpid(), os.path.join(os.getcwd(), name), follows)[0]
            for name in inputs
            for follows in (False, True)
        }
        self._above_inputs = {above for path in self._inputs for above in lineage(path)[1:]}
        self._own = {os.getcwd(), *(os.path.realpath(f"/proc/self/fd/{fd}") for fd in (1, 2))}

    def on_paths(self, tracee: Tracee, call: str, named: list[Operand]) -> dict[int, str]:
        """The paths that were sent to the shadow, by their position among the arguments."""
        if not (self.shadow.paths or any(each.use in syscalls.CHANGES for each in named)):
            return {}
        if self._is_in_container(tracee):
            return {}
        try:
            return self._redirect(tracee, call, named)
        except OSError as error:
            tracee.answer(-(error.errno or errno.EIO))
            return {}

    def on_open_file(self, tracee: Tracee, place: str) -> bool:
        """For a change of metadata through a descriptor. Whether it was left out."""
        is_real = place.startswith("/") and self.shadow.as_seen(place) == place
        if is_foreign := is_real and os.path.exists(place) and not self.may_change(place):
            self._skip(tracee, 0)
        return is_foreign

    def on_breach(self, tracee: Tracee, call: str | None) -> None:
        """For a call that no early run may make."""
        if call in guards.SIGNALLING:
            number = tracee.descriptor(guards.SIGNALLING[call])
            if number:  # Signal 0 only asks whether the process exists.
                for pid in guards.targets(tracee, call):
                    if pid != os.getpid() and not processes.is_stranger(pid):
                        with suppress(OSError):
                            os.kill(pid, number)
                self._skip(tracee, 0)
        elif (call or "").startswith(_ON_OTHER_PROCESSES) or (
            call == "ioctl" and tracee.descriptor(1) in _SETTING_ATTRIBUTES
        ):
            self._skip(tracee, 0)
        elif self._is_rerun or not (call in _FOR_A_FIRST_RUN or self._is_in_container(tracee)):
            self.deny(tracee)
        else:
            self._has_namespaces |= call in _NAMESPACES

    def deny(self, tracee: Tracee) -> None:
        self.has_denied = True
        self._skip(tracee, -errno.EPERM)

    def is_input(self, path: str) -> bool:
        return path in self._inputs

    def may_change(self, path: str) -> bool:
        above = lineage(path)
        if not self._inputs.isdisjoint(above):
            return False
        if self.temporaries.holds(path) and not os.path.lexists(path):
            self._own.add(path)
        return not self._own.isdisjoint(above) or any(map(self.temporaries.is_disposable, above))

    def _skip(self, tracee: Tracee, result: int) -> None:
        os.makedirs(self.shadow.folder, exist_ok=True)
        tracee.answer(result)

    def _is_in_container(self, tracee: Tracee) -> bool:
        """There, paths name other files than here."""
        return self._has_namespaces and tracee.link("ns/mnt") != os.readlink("/proc/self/ns/mnt")

    def _redirect(self, tracee: Tracee, call: str, named: list[Operand]) -> dict[int, str]:
        shadow, replacements, paths = self.shadow, {}, {}
        for operand in named:
            changes = operand.use in syscalls.CHANGES and operand.use != syscalls.UNNAMED
            if not operand.path:
                if changes and self.on_open_file(tracee, operand.base):
                    return {}
                continue
            spelled = os.path.join(operand.base, operand.path)
            path, detoured = shadow.resolve(tracee.tid, spelled, operand.follows)
            if changes and not shadow.holds(path) and self._stand_in(call, operand, path):
                self._skip(tracee, 0)
                return {operand.index: path}
            paths[operand.index] = path
            if detoured or shadow.holds(path):
                slash = "/" * operand.path.endswith("/")
                replacements[operand.index] = os.fsencode(shadow.place_of(path) + slash) + b"\0"
        if replacements and len(paths) == 2 and self._crosses_devices(paths.values()):
            source, target = map(shadow.place_of, paths.values())
            if os.path.lexists(target) and (call.startswith("link") or os.path.isdir(target)):
                raise OSError(errno.EEXIST, target)
            (shutil.copy2 if call.startswith("link") else shutil.move)(source, target)
            self._skip(tracee, 0)
        elif replacements:
            tracee.replace(replacements)
        return {index: paths[index] for index in replacements}

    def _crosses_devices(self, paths: Iterable[str]) -> bool:
        """The shadow may lie on another file system, to which the kernel renames nothing."""
        folders = (os.path.dirname(self.shadow.place_of(path)) for path in paths)
        return len({os.stat(folder).st_dev for folder in folders}) > 1

    def _stand_in(self, call: str, operand: Operand, path: str) -> bool:
        """Shadow the path if it must not change. True if nothing is left of the call to do.

        Raises the OSError that the call is to fail with.
        """
        use, opens, moves = operand.use, call in syscalls.OPENS, call.startswith("rename")
        takes_an_input = (moves or use == syscalls.REMOVE) and path in self._above_inputs
        if self.may_change(path) and not takes_an_input:
            return False
        mode = os.lstat(path).st_mode if os.path.lexists(path) or use == syscalls.REMOVE else 0
        parent = os.path.dirname(path)
        if mode and use == syscalls.CREATE:
            raise OSError(errno.EEXIST, path)
        if opens and (stat.S_ISCHR(mode) or stat.S_ISDIR(mode) or _is_in_own_process(path)):
            return False
        if not mode and not stat.S_ISDIR(os.stat(parent).st_mode):
            raise OSError(errno.ENOTDIR, path)
        needed = parent if not mode or moves or use == syscalls.REMOVE else path if opens else None
        if (needed and not os.access(needed, os.W_OK)) or "/__pycache__" in path:
            raise OSError(errno.EACCES, path)
        if use == syscalls.REMOVE:
            if stat.S_ISDIR(mode) and any(
                os.path.lexists(self.shadow.place_of(f"{path}/{name}")) for name in os.listdir(path)
            ):
                raise OSError(errno.ENOTEMPTY, path)
            self.shadow.remove(path)
            return True
        if stat.S_ISDIR(mode):
            if moves:
                os.makedirs(self.shadow.folder, exist_ok=True)
                raise OSError(errno.EXDEV, path)  # As overlayfs does; mv then copies.
            return True
        is_copied = stat.S_ISREG(mode) or stat.S_ISLNK(mode)
        self.shadow.add(path, keeps_content=is_copied and use != syscalls.OVERWRITE)
        if mode and not os.path.lexists(place := self.shadow.place_of(path)):
            open(place, "ab").close()
        return False


def _is_in_own_process(path: str) -> bool:
    pid = path.removeprefix("/proc/").partition("/")[0]
    return pid.isdigit() and not processes.is_stranger(int(pid))
