"""The FUSE gate: in a mount namespace of its own, an overlay covers the working directory.

    upper layer    the sandbox            takes whatever the tool writes
    lower layer    an empty FUSE mount    delays the lookup of an input until its release
    lowest layer   the real directory     is read at native speed

So in that directory the kernel itself keeps the tool from real files and unreleased inputs.
FUSE sees no clock, signal or file elsewhere, so the rules apply through the tracer here too.
"""

from __future__ import annotations

import _socket
import _thread
import os
import signal
import struct

from wfxform_wrapper import linux
from wfxform_wrapper.errors import Discard, Pending, Unavailable
from wfxform_wrapper.gates.delay_layer import DelayLayer
from wfxform_wrapper.gates.ptrace import Gate
from wfxform_wrapper.sandbox import tool
from wfxform_wrapper.sandbox.rules import Rules
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.tracer.operands import operands
from wfxform_wrapper.tracer.tracee import Tracee

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_RECURSIVE_SLAVE = 0x4000 | 0x80000
# The position of the owner among each call's arguments. The group comes next.
_CHOWNS = {"chown": 1, "lchown": 1, "fchown": 1, "fchownat": 2}
_XATTR_READS = ("getxattr", "lgetxattr", "fgetxattr")


def run(view: View) -> tool.Ending:
    _check_usable(view)
    view.is_overlaid = True
    layer = DelayLayer(view)
    try:
        ending = _FuseGate(_TrueOwners(view) if os.geteuid() else Rules(view), layer).run()
    finally:
        layer.end_delay()  # Not even KILL ends a thread that waits for an answer.
    if layer.slipped:
        raise Discard(f'the tool reached its input "{layer.slipped}" past the gate')
    for directory, _, _ in os.walk(view.sandbox.work):
        for attribute in os.listxattr(directory):
            if attribute.startswith("user.overlay."):
                os.removexattr(directory, attribute)
    return ending


def _check_usable(view: View) -> None:
    if not os.access("/dev/fuse", os.R_OK | os.W_OK):
        raise Unavailable("/dev/fuse is missing, or closed to this user")
    if linux.is_on_nfs(view.sandbox.path):
        raise Unavailable("an overlay takes no upper layer on NFS")
    for name in view.job.outputs:
        if os.path.lexists(view.path_of(name)):
            raise Unavailable(f'the output "{name}" exists already')
    with open("/proc/self/mounts", "rb") as mounts:
        points = (os.fsdecode(row.split()[1].replace(b"\\040", b" ")) for row in mounts)
        if any(point.startswith(f"{view.workdir}/") for point in points):
            raise Unavailable("an overlay would hide the mounts in the working directory")


class _FuseGate(Gate):
    def __init__(self, rules: Rules, layer: DelayLayer) -> None:
        super().__init__(rules)
        self._layer = layer
        ours, self._theirs = _socket.socketpair()

        def serve() -> None:
            for _, _, fd in ours.recvmsg(1, _socket.CMSG_SPACE(4), _socket.MSG_CMSG_CLOEXEC)[1]:
                layer.serve(*struct.unpack("i", fd))

        # Signals must reach the main thread, and a new thread inherits this mask.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, range(1, 32))
        _thread.start_new_thread(serve, ())
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def prepare(self) -> None:
        user, group = os.geteuid(), os.getegid()
        linux.checked(linux.libc.unshare(_NEW_MOUNTS | _NEW_USERS * bool(user)), "unshare")
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items() if user else ():
            with open(f"/proc/self/{name}", "w") as setting:
                setting.write(text)
        _mount("/", "none", "", _RECURSIVE_SLAVE)
        sandbox = self.view.sandbox
        delay, spare = f"{sandbox.overlay}/delay", f"{sandbox.overlay}/spare"
        os.makedirs(delay)
        os.mkdir(spare)
        device = os.open("/dev/fuse", os.O_RDWR)
        _mount(delay, "fuse", f"fd={device},rootmode=40000,user_id={user},group_id={group}")
        rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", device))
        self._theirs.sendmsg([b"!"], [rights])
        # By descriptor, since a path may hold commas and colons.
        layers = (delay, self.view.workdir, sandbox.work, spare)
        paths = (f"/proc/self/fd/{os.open(path, os.O_PATH)}" for path in layers)
        # `volatile` spares a sync of the whole filesystem when the tool ends.
        options = "lowerdir={}:{},upperdir={},workdir={},userxattr,volatile".format(*paths)
        _mount(self.view.workdir, "overlay", options)
        os.chdir(self.view.workdir)
        super().prepare()

    def hold(self, tracee: Tracee, pending: Pending) -> None:
        if not pending.entry or pending.entry.startswith("/"):
            super().hold(tracee, pending)
            return
        at_entry = tracee.registers[:]

        def returned() -> None:
            if tracee.result >= 0:
                raise Discard(f'the tool reached its input "{pending.name}" past the gate')
            tracee.repeat(at_entry)

        self._layer.delay(pending.entry)
        tracee.on_return.append(returned)
        self.tracer.resume(tracee)
        self.await_release(pending)
        self._layer.end_delay()
        self.tracer.await_return(tracee)
        self._layer.delay(None)


class _TrueOwners(Rules):
    """A user namespace knows one user and one group, and shows all others as nobody.

    The gate is outside it. It answers every `stat` already, and here the other calls with ids.
    """

    exemptions = {  # noqa: RUF012
        name: tests
        for name, tests in Rules.exemptions.items()
        if name not in ("getgroups", "fgetxattr")
    }

    def on_call(self, tracee: Tracee, name: str | None) -> bool:
        if name == "getgroups":
            groups = os.getgroups()
            if tracee.descriptor(0) >= len(groups):
                tracee.write(tracee.arguments[1], struct.pack(f"{len(groups)}I", *groups))
                tracee.answer(len(groups))
            return True
        if name != "fgetxattr" and not super().on_call(tracee, name):
            return False
        if name in _CHOWNS:
            self._change_owner(tracee, name)
        elif name in _XATTR_READS and "posix_acl" in (tracee.read_path(tracee.arguments[1]) or ""):
            tracee.on_return.append(lambda: _refuse_acl(tracee.result))
        return True

    def _change_owner(self, tracee: Tracee, call: str) -> None:
        """The rules have passed the call, so it names one of the tool's own files, or none."""
        view = self.view
        if call == "fchown":
            paths = [("/", view.as_seen(tracee.link(f"fd/{tracee.descriptor(0)}") or ""), False)]
        else:
            paths = [(each.base, each.path, each.follows) for each in operands(tracee, call)]
        for path in paths:
            name = self.files.walker.walk(tracee.tid, *path).name
            if view.is_own(name):
                ids = map(tracee.descriptor, (_CHOWNS[call], _CHOWNS[call] + 1))
                try:
                    os.lchown(view.place_of(name), *ids)
                    tracee.answer(0)
                except OSError as error:
                    tracee.answer(-(error.errno or 1))


def _refuse_acl(size: int) -> None:
    if size > 0:
        raise Discard("the tool reads an ACL, whose users a user namespace would show wrongly")


def _mount(target: str, kind: str, options: str, flags: int = 0) -> None:
    words = (b"wfxform", os.fsencode(target), kind.encode())
    linux.checked(linux.libc.mount(*words, flags, options.encode()), f"mounting {kind}")
