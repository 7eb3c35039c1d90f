"""Boot the server's kernel and the clients', joined by a pair of sockets and nothing else."""

import os
import random
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

kernel, limit_s = sys.argv[1], float(sys.argv[2])


def boot(role, memory, link, cpu):
    """User-mode Linux has one processor, and is several times quicker if it stays on one."""
    subprocess.run(["mkfs.ext4", "-q", f"{role}.disk", "8G"], check=True, capture_output=True)
    words = (
        f"mem={memory} ubd0={role}.disk uml_dir=. con=null con0=null,fd:1 loglevel=1 "
        f"vec0:transport=fd,fd={link.fileno()} root=/dev/root rootfstype=hostfs rootflags=/ ro"
    )
    return subprocess.Popen(
        [kernel, *words.split(), f"init={Path(__file__).with_name(role)}", f"RUN={Path.cwd()}"],
        env={**os.environ, "TMPDIR": "/dev/shm"},
        stdin=subprocess.DEVNULL,
        pass_fds=[link.fileno()],
        start_new_session=True,
        preexec_fn=lambda: os.sched_setaffinity(0, [cpu]),
    )


signal.signal(signal.SIGTERM, signal.default_int_handler)
links = socket.socketpair(type=socket.SOCK_DGRAM)
cpu = random.choice(sorted(os.sched_getaffinity(0)))
machines = boot("server", "512M", links[0], cpu), boot("clients", "2G", links[1], cpu)
try:
    machines[1].wait(limit_s)
except (subprocess.TimeoutExpired, KeyboardInterrupt):
    print("\nThe machines were stopped before the tests had ended.")
finally:
    for machine in machines:
        with suppress(ProcessLookupError):
            os.killpg(machine.pid, signal.SIGKILL)
        machine.wait()
