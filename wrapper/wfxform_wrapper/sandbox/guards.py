"""Every system call is denied unless it is known to be private, or checked.

Private means that it changes only the tool's own processes and the files that they have open
for writing, and tells nothing that a plain run could not have seen. Calls that name a file or
tell the time are checked by the modules beside this one. The profiler applies these rules too.
"""

from __future__ import annotations

import os
from collections.abc import Container

from wfxform_wrapper import processes
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.sandbox import sockets
from wfxform_wrapper.tracer.seccomp import ALWAYS, Exemptions, argument_in, argument_is
from wfxform_wrapper.tracer.tracee import Tracee

_PRIVATE = """
    read write readv writev pread64 preadv preadv2 sendfile splice tee vmsplice copy_file_range
    close close_range dup dup2 dup3 pipe pipe2 fstatfs fgetxattr flistxattr cachestat readahead
    fadvise64 fallocate fsync fdatasync sync_file_range sync syncfs umask memfd_create memfd_secret
    mmap mprotect munmap mremap brk msync mincore madvise mlock mlock2 munlock mlockall munlockall
    remap_file_pages mbind set_mempolicy get_mempolicy set_mempolicy_home_node membarrier
    pkey_mprotect pkey_alloc pkey_free map_shadow_stack
    fork vfork exit exit_group wait4 waitid pause sched_yield setpgid setsid pidfd_open
    arch_prctl modify_ldt set_thread_area get_thread_area set_tid_address set_robust_list
    get_robust_list rseq personality setrlimit
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend sigaltstack signalfd
    signalfd4 eventfd eventfd2 epoll_create epoll_create1 epoll_ctl inotify_init inotify_init1
    inotify_rm_watch timerfd_create timerfd_gettime timer_getoverrun clock_getres
    socketpair accept accept4 recvfrom recvmsg shutdown getsockopt
    getpid gettid getppid getpgrp getpgid getsid getuid getgid geteuid getegid getresuid getresgid
    getgroups capget uname getrlimit getrusage getpriority ioprio_get getcpu getrandom
    sched_getparam sched_getscheduler sched_getattr sched_getaffinity sched_get_priority_max
    sched_get_priority_min sched_rr_get_interval
""".split()

# Their arguments lie in memory, where no filter looks. Libraries do without, as on older kernels.
ABSENT = frozenset("io_uring_setup io_uring_enter io_uring_register clone3 futex_waitv".split())

_IOCTLS = (
    0x2,  # FIGETBSZ
    0x40049409,  # FICLONE, into a file that is open for writing
    0x4020940D,  # FICLONERANGE, likewise
    0x80086601,  # FS_IOC_GETFLAGS
    0x80087601,  # FS_IOC_GETVERSION
    0x801C581F,  # FS_IOC_FSGETXATTR
    0xC020660B,  # FS_IOC_FIEMAP
    0x80081272,  # BLKGETSIZE64
    0x80045200,  # RNDGETENTCNT
    0x40086D01,  # MTIOCTOP, with which tar and dd find out that a file is no tape
    0x80306D02,  # MTIOCGET, likewise
    # SIOCGIF...: the name, list, flags, addresses, mask, MTU and index of network interfaces.
    *(0x8910, 0x8912, 0x8913, 0x8915, 0x8917, 0x8919, 0x891B, 0x8921, 0x8927, 0x8933),
)
# No terminal but its own can be open in the tool, so these reach only its own pipes and files.
_TERMINAL_IOCTLS = argument_in(1, [0x5400], mask=0xFF00)
# Descriptors, their flags, the size of a pipe, and seals. Locks are checked.
FCNTLS = (0, 1, 2, 3, 4, 9, 11, 16, 1025, 1027, 1028, 1030, 1031, 1032, 1033, 1034)
# All that only read or set a property of the caller. Missing are those that change how it is
# traced or timed: PR_SET_SECCOMP, PR_SET_TSC, PR_SET_MM and PR_SET_SYSCALL_USER_DISPATCH.
_PRCTLS = (
    *(1, 2, 3, 4, 7, 15, 16, 21, 23, 27, 29, 30, 34, 36, 37, 38, 39, 40, 41, 42),
    *(50, 51, 52, 53, 54, 55, 56, 60, 61, 63, 64, 65, 66, 68, 78),
    *(0x41555856, 0x53564D41, 0x59616D61),  # PR_GET_AUXV, PR_SET_VMA, PR_SET_PTRACER
)
_CLONE_UNTRACED, _CLONE_NAMESPACES = 0x00800000, 0x7E020000
_ON_A_PROCESS = """
    sched_setaffinity sched_setscheduler sched_setparam sched_setattr prlimit64 migrate_pages
    move_pages process_vm_readv process_vm_writev
""".split()
# The position of the signal among each call's arguments.
SIGNALLING = {
    **dict.fromkeys(("kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"), 1),
    **dict.fromkeys(("tgkill", "rt_tgsigqueueinfo"), 2),
}
# How many ids each call takes. Shells and make set the ones that they have already.
_SETTING_IDS = {"setuid": 1, "setreuid": 2, "setresuid": 3, "setfsuid": 1}
_SETTING_IDS |= {name.replace("uid", "gid"): count for name, count in _SETTING_IDS.items()}
# What the first argument is if the second one names a single process.
_PRIORITIES = {"setpriority": 0, "ioprio_set": 1}

EXEMPTIONS: dict[str, Exemptions] = {
    **dict.fromkeys(_PRIVATE, ALWAYS),
    **dict.fromkeys(_ON_A_PROCESS, argument_in(0, [0])),
    **sockets.EXEMPTIONS,
    "ioctl": [*_TERMINAL_IOCTLS, *argument_in(1, _IOCTLS)],
    "fcntl": argument_in(1, FCNTLS),
    "prctl": argument_in(0, _PRCTLS),
    "clone": [[argument_is(0, 0, mask=_CLONE_UNTRACED | _CLONE_NAMESPACES)]],
}

_CONTAINER = "change its view of the system, as a container does"
_REASONS = {
    **dict.fromkeys("mount umount2 chroot pivot_root unshare setns".split(), _CONTAINER),
    **dict.fromkeys("shmget shmat semget semop msgget msgsnd msgrcv".split(), "use System V IPC"),
    **dict.fromkeys(("mq_open", "mq_unlink"), "use a message queue"),
    "ptrace": "trace another process",
}


def check(tracee: Tracee, name: str | None, own: Container[int]) -> None:
    """Raises Discard unless the call is private. `own` holds the ids of the tool's threads."""
    if name is None:
        raise Discard("the tool would make a 32-bit or unknown system call")
    first = tracee.descriptor(0)
    if name in sockets.CALLS:
        sockets.check(tracee, name)
    elif name in SIGNALLING:
        if any(pid not in own and processes.is_stranger(pid) for pid in targets(tracee, name)):
            raise Discard("the tool would signal a process that is not its own")
    elif name in _ON_A_PROCESS or _PRIORITIES.get(name) == first:
        pid = tracee.descriptor(name in _PRIORITIES)
        if pid and processes.is_stranger(pid):
            raise Discard("the tool would change a process that is not its own")
    elif name in _SETTING_IDS:
        current = os.geteuid() if "uid" in name else os.getegid()
        if {*map(tracee.descriptor, range(_SETTING_IDS[name]))} - {-1, current}:
            raise Discard("the tool would become another user")
    elif name == "clone":
        hides = first & _CLONE_UNTRACED
        raise Discard(f"the tool would {'start an untraced process' if hides else _CONTAINER}")
    elif name in ("ioctl", "fcntl", "prctl"):
        request = tracee.arguments[name != "prctl"] & 0xFFFFFFFF
        raise Discard(f"the tool would call {name} {request:#x}, which may affect other tasks")
    else:
        reason = _REASONS.get(name, f"call {name}, which may affect other tasks")
        raise Discard(f"the tool would {reason}")


def targets(tracee: Tracee, name: str) -> list[int]:
    """The processes, or the thread, that a signalling call names. Init stands for any at all."""
    target = tracee.descriptor(0)
    if name == "pidfd_send_signal":
        return [processes.behind_pidfd(tracee.tid, target) or 1]
    if name != "kill" or target > 0:
        return [target]
    return [1] if target == -1 else processes.members_of(-target or os.getpgid(tracee.tid))
