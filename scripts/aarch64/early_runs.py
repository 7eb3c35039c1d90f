"""Early runs for the emulated machine of scripts/test-aarch64, which has only Debian's Python.

They cover what the tracer does differently by architecture: call numbers, registers, turning a
call into another, repeating or skipping it, changing a result, the layout of `stat`, and hiding
the vDSO's clocks.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

WRAPPER = "/wfxform-wrap"
LIMIT_S = 120
# Long beside what tracing costs on an emulated CPU that shares its core.
HOLD_S = 20
INPUTS = {"a": b"first\n" * 1000, "b": b"second\n" * 100_000}
OPTIONS = ["--spool", "../spool", "--input", *INPUTS, "--output", "out"]


def shell(script):
    return ["sh", "-ec", script]


def python(program):
    return ["python3", "-I", "-S", "-c", program]


def contents(folder):
    return {
        str(path.relative_to(folder)): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


class EarlyRuns(unittest.TestCase):
    hold_s = 0
    """How long the tool is held at "b"."""

    def setUp(self):
        self.root = Path(tempfile.mkdtemp(dir="/work"))
        self.addCleanup(shutil.rmtree, self.root)
        self.work = self.root / "work"
        self.work.mkdir()

    def call(self, *command):
        """The streams go to files, as under an engine."""
        out, err = self.root / "stdout", self.root / "stderr"
        with open(os.devnull) as stdin, out.open("wb") as stdout, err.open("wb") as stderr:
            done = subprocess.run(
                command, cwd=self.work, stdin=stdin, stdout=stdout, stderr=stderr, timeout=LIMIT_S
            )
        done.stdout, done.stderr = out.read_bytes(), err.read_bytes()
        return done

    def produce(self, name):
        (self.work / name).write_bytes(INPUTS[name])
        os.utime(self.work / name, (1e9, 1e9))

    def start(self, command, gate="ptrace"):
        """Each input is absent until the tool blocks on it. Returns them in that order."""
        awaited = []
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        options = [*OPTIONS, "--gate", gate, "--expect", "600", "--slot-fd", str(theirs.fileno())]
        with ours:
            with theirs:
                start = subprocess.Popen(
                    [WRAPPER, "start", *options, "--", *command],
                    cwd=self.work,
                    pass_fds=[theirs.fileno()],
                )
            self.addCleanup(start.kill)
            ours.settimeout(LIMIT_S)
            while name := ours.recv(100).decode():
                awaited.append(name)
                time.sleep(self.hold_s * (name == "b"))
                self.produce(name)
                self.call(WRAPPER, "release", "--spool", "../spool", "--input", name)
                ours.send(b"!")
        self.assertEqual(start.wait(LIMIT_S), 0)
        self.assertEqual(sorted(os.listdir(self.work)), sorted(awaited))
        return awaited

    def finish(self, command):
        done = self.call(WRAPPER, "finish", "--json", *OPTIONS, "--", *command)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stderr.splitlines()[-1]), done.stdout

    def assert_adopted(self, command, gate="ptrace"):
        for name in INPUTS:
            self.produce(name)
        plain = self.call(*command)
        self.assertEqual(plain.returncode, 0, plain.stderr)
        expected = contents(self.work)
        shutil.rmtree(self.work)
        self.work.mkdir()
        self.assertEqual(sorted(self.start(command, gate)), ["a", "b"])
        outcome, stdout = self.finish(command)
        self.assertEqual((outcome["adopted"], outcome["gate"]), (True, gate), outcome)
        self.assertEqual(stdout, plain.stdout)
        self.assertEqual(contents(self.work), expected)

    def assert_discarded(self, reason):
        self.assertIn(reason, (self.root / "spool/outcome").read_text())

    def test_this_is_aarch64_and_no_root(self):
        self.assertEqual((os.uname().machine, os.geteuid()), ("aarch64", 1000))

    def test_the_tool_blocks_on_each_input_in_its_own_order(self):
        self.assertEqual(self.start(shell("stat -c %s b; cat a")), ["b", "a"])

    def test_an_output_is_written_in_the_sandbox(self):
        self.assert_adopted(shell("cat a b > out"))

    def test_tar_gives_the_same_bytes(self):
        self.assert_adopted(["tar", "cf", "out", "a", "b"])

    def test_calls_with_two_paths(self):
        self.assert_adopted(shell("cat a b > t; mv t out; ln out hard; ln -s out soft; cp -a a c"))

    def test_a_new_directory_is_known_by_its_real_path(self):
        self.assert_adopted(
            shell("mkdir -p out/d; cd out/d; cat ../../a ../../b > c; /bin/pwd; realpath c; ls ..")
        )

    def test_a_glob_finds_inputs_that_are_absent(self):
        self.assert_adopted(["bash", "-ec", "cat [ab] > out"])

    def test_a_static_binary(self):
        self.assertNotIn(b"ld-linux-aarch64", Path("/bin/busybox").read_bytes()[:4096])
        self.assert_adopted(["busybox", "tar", "cf", "out", "a", "b"])

    def test_threads_that_block_and_write(self):
        self.assert_adopted(
            python(
                "import os, shutil, threading\n"
                "os.mkdir('out')\n"
                "copy = lambda name: [shutil.copy(name, f'out/{name}{n}') for n in range(10)]\n"
                "for name in 'ab': threading.Thread(target=copy, args=[name]).start()"
            )
        )

    def test_path_calls_with_descriptors_flags_and_errors(self):
        self.assert_adopted(
            python(
                "import mmap, os\n"
                "os.mkdir('out'); d = os.open('out', os.O_RDONLY | os.O_DIRECTORY)\n"
                "f = os.open('f', os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o640, dir_fd=d)\n"
                "for n in 'ab': os.write(f, mmap.mmap(os.open(n, 0), 0, prot=mmap.PROT_READ))\n"
                "os.truncate('out/f', 7000); os.chmod('out/f', 0o600); os.utime('out/f', (5, 7))\n"
                "os.symlink('f', 'out/l'); os.rename('l', 'm', src_dir_fd=d, dst_dir_fd=d)\n"
                "print(os.stat('out/m').st_mtime, os.readlink(f'/proc/self/fd/{f}'))\n"
                "print(os.readlink('out/m'), os.statvfs('out').f_namemax, sorted(os.listdir(d)))\n"
                "try: os.open('out/m', os.O_NOFOLLOW)\n"
                "except OSError as error: print(error)\n"
                "os.chdir('out'); print(os.getcwd())"
            )
        )

    def test_rewritten_calls_survive_a_storm_of_signals(self):
        self.assert_adopted(
            python(
                "import os, signal\n"
                "data = open('a').read() + open('b').read()\n"
                "signal.signal(signal.SIGPROF, lambda *_: None)\n"
                "signal.setitimer(signal.ITIMER_PROF, 0.0001, 0.001)\n"
                "os.mkdir('out')\n"
                "for n in range(100): open('out/t', 'w').write(data[:n]); "
                "os.rename('out/t', f'out/{n}')\n"
                "signal.setitimer(signal.ITIMER_PROF, 0)"
            )
        )

    def test_a_call_is_turned_into_another_or_skipped(self):
        command = python(
            "import ctypes, os\n"
            "os.fchdir(os.open('.', 0)); print(open('a').read(5), open('b').read(6), os.getcwd())\n"
            "libc = ctypes.CDLL(None, use_errno=True)\n"
            "print(libc.syscall(425, 1, ctypes.create_string_buffer(120)), ctypes.get_errno())"
        )
        self.start(command)
        self.assertEqual(self.finish(command)[1].decode(), f"first second {self.work}\n-1 38\n")

    def test_a_write_outside_is_stopped_before_it_happens(self):
        command = shell("cat a b > out; echo once >> ../outside")
        self.start(command)
        self.assertFalse((self.root / "outside").exists())
        self.finish(command)
        self.assert_discarded("outside its working directory")
        self.assertEqual((self.root / "outside").read_text(), "once\n")

    def test_a_write_to_an_input_is_stopped_before_it_happens(self):
        command = shell("cat a b > out; echo more >> a")
        self.start(command)
        self.assertEqual((self.work / "a").read_bytes(), INPUTS["a"])
        self.finish(command)
        self.assert_discarded('change its input "a"')

    def test_a_connection_is_stopped_before_it_happens(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.setblocking(False)
            port = server.getsockname()[1]
            command = ["bash", "-ec", f"cat a b > out; echo hello > /dev/tcp/127.0.0.1/{port}"]
            self.start(command)
            self.assertRaises(BlockingIOError, server.accept)
            self.finish(command)
            self.assert_discarded("network connection")
            with server.accept()[0] as connection:
                self.assertEqual(connection.recv(100), b"hello\n")

    def test_the_fuse_gate(self):
        self.assert_adopted(["tar", "cf", "out", "a", "b"], "fuse")

    def test_a_hold_is_hidden_from_the_clocks(self):
        self.hold_s = HOLD_S
        self.assert_adopted(
            python(
                "import os, time\n"
                "now = lambda: (time.time(), time.monotonic(), os.times().elapsed)\n"
                "open('a'); before = now(); open('b')\n"
                f"print([0 <= y - x < {HOLD_S / 2} for x, y in zip(before, now())])"
            )
        )

    def test_a_hold_is_hidden_from_timeout(self):
        self.hold_s = HOLD_S
        self.assert_adopted(["timeout", str(HOLD_S - 2), "cat", "a", "b"])

    def test_a_hold_is_hidden_from_the_timed_waits_of_other_threads(self):
        self.hold_s = HOLD_S
        self.assert_adopted(
            python(
                "import os, select, threading, time\n"
                "open('a'); r, w = os.pipe(); done = threading.Event(); seen = {}\n"
                "e = select.epoll(); e.register(r, select.EPOLLIN)\n"
                f"s = {HOLD_S - 2}\n"
                "waits = [lambda: done.wait(s), lambda: select.select([r], [], [], s)[0],\n"
                "         lambda: e.poll(s), lambda: time.sleep(s) or done.is_set()]\n"
                "run = lambda n: seen.update({n: bool(waits[n]())})\n"
                "threads = [threading.Thread(target=run, args=[n]) for n in range(4)]\n"
                "for thread in threads: thread.start()\n"
                "time.sleep(0.5); open('b'); time.sleep(0.5); done.set(); os.write(w, b'!')\n"
                "for thread in threads: thread.join()\n"
                "print(sorted(seen.items()))"
            )
        )

    def test_stat_shows_an_output_as_newer_than_a_later_input(self):
        self.assert_adopted(
            python(
                "import os, time\n"
                "open('a'); open('out', 'w').write('12345'); b, out = map(os.stat, ['b', 'out'])\n"
                "print(b.st_ctime <= out.st_mtime <= time.time(), b.st_mtime)\n"
                "for s in b, out: print(s.st_mode, s.st_nlink, s.st_uid, s.st_gid, s.st_size)"
            )
        )


if __name__ == "__main__":
    unittest.main()
