import os

import pytest

from tests.profiling.support import SIZES, profiled, python, read, shell, work_in, written
from tests.support import require

WHOLE, TOTAL = list(SIZES.items()), sum(SIZES.values())
EACH = "for name in 'abc':\n    fd = os.open(name, os.O_RDONLY)\n    "
OUT = "out = os.open('out', os.O_WRONLY | os.O_CREAT)\n"


def test_threads_that_interleave_opens_and_reads_get_their_own_order_and_bytes(work):
    code = """
turn = [threading.Semaphore(1), threading.Semaphore(0)]
def reader(me, names, step):
    for name in names:
        for action in range(4):
            turn[me].acquire()
            if action == 0:
                fd = os.open(name, os.O_RDONLY)
            elif action == 3:
                os.close(fd)
            else:
                os.read(fd, step)
            turn[1 - me].release()
threads = [threading.Thread(target=reader, args=a) for a in [(0, "ca", 1000), (1, "bd", 7)]]
[t.start() for t in threads], [t.join() for t in threads]
"""
    (work / "d").write_bytes(b"x" * 10)
    found = profiled(work, python(code), "abcd")
    assert read(found) == [("c", 2000), ("b", 14), ("a", 2000), ("d", 10)]


def test_a_script_that_changes_directory_and_redirects_a_child_has_every_byte(tmp_path):
    sizes = {f"in/{name}": size for name, size in WHOLE}
    work = work_in(tmp_path, sizes)
    (work / "join.sh").write_text("#!/bin/sh\ncd in && cat c ./a ../in/b > ../out\n")
    (work / "join.sh").chmod(0o755)
    found = profiled(work, ["./join.sh"], sizes, outputs=["out"])
    assert read(found) == [(name, sizes[name]) for name in ("in/c", "in/a", "in/b")]
    assert written(found) == {"out": TOTAL}
    assert all(access.sequential for access in (*found.reads, *found.writes))
    assert "refused" not in found.reason


@pytest.mark.parametrize(
    "code",
    [
        "cat a b c | cat > out",
        'for f in a b c; do cat < "$f" >> out; done',
        "cat a > out; cat b >> out; cat c >> out",
        "{ cat a; cat b; cat c; } > out",
        "exec 5< a 6< b 7> out; cat <&5 >&7; exec 5<&-; cat - c <&6 >&7",
        "cat a b c > draft && mv draft out",
        "{ head -c 1000; cat; } < a > out; dd if=b bs=999 >> out 2> /dev/null; cat c >> out",
        "{ cat /dev/stdin b c; } < a > out",
        "cat a b c | tee out > /dev/null",
    ],
)
def test_redirections_count_each_byte_once(work, code):
    found = profiled(work, shell(code), outputs=["out"])
    assert (read(found), written(found)) == (WHOLE, {"out": TOTAL})
    assert found.writes[0].size_bytes == TOTAL


def test_writers_that_append_side_by_side_are_counted_together(work):
    (work / "out").write_bytes(b"earlier")
    found = profiled(
        work, shell("cat a >> out & cat b >> out & cat c >> out; wait"), outputs=["out"]
    )
    assert written(found) == {"out": TOTAL}


def test_two_processes_that_hold_one_file_on_one_descriptor_are_told_apart(work):
    code = """
(r1, w1), (r2, w2) = os.pipe(), os.pipe()
child = os.fork()
if child:
    os.read(r1, 1)
fd = os.open("a", os.O_RDONLY)
os.read(fd, 100 if child else 5000)
if not child:
    os.write(w1, b"!"), os.read(r2, 1)
os.close(fd)
if child:
    os.write(w2, b"!"), os.wait()
"""
    assert read(profiled(work, python(code), "a")) == [("a", 5100)]


@pytest.mark.parametrize(
    "code",
    [
        "os.read(fd, 10**6)",
        "os.read(fd, 10**6); os.close(fd)",
        "os.read(fd, 9); copy = os.dup(fd); os.close(fd); os.read(copy, 10**6)",
        "os.read(fd, 10**6); os.lseek(fd, 0, 0); os.lseek(fd, 0, 2); os.lseek(fd, 10**9, 0)",
        "os.pread(fd, 1000, 0); os.pread(fd, 10**6, 1000)",
        "os.preadv(fd, [bytearray(50), bytearray(10**6)], 0)",
        "bytes(mmap.mmap(fd, 0, prot=mmap.PROT_READ))",
        "os.read(fd, 10**6)\nos.execv('/bin/true', ['true'])",
        "os.read(fd, 10**6); os.closerange(fd, 99)",
    ],
)
def test_every_way_to_read_a_file_gives_its_size(work, code):
    found = profiled(work, python(EACH + code))
    assert read(found) == WHOLE
    assert all(access.sequential for access in found.reads)


@pytest.mark.parametrize(
    "code",
    [
        "while os.copy_file_range(fd, out, 70_000): pass",
        "while os.sendfile(out, fd, None, 70_000): pass",
        "os.pwrite(out, os.read(fd, 10**6), os.fstat(out).st_size)",
        "os.pwritev(out, [os.read(fd, 10**6)], os.fstat(out).st_size)",
        "os.sendfile(out, fd, 0, 10**6)",
        "os.copy_file_range(fd, out, 10**6, 0, os.fstat(out).st_size)",
        "r, w = os.pipe(); at = 0\n"
        "    while n := os.splice(fd, w, 4096, at):\n"
        "        at += os.splice(r, out, n, None, os.fstat(out).st_size)",
    ],
)
def test_every_way_to_copy_a_file_is_counted_at_both_ends(work, code):
    found = profiled(work, python(OUT + EACH + code), outputs=["out"])
    assert (read(found), written(found)) == (WHOLE, {"out": TOTAL})


def test_reading_back_an_output_is_not_writing_it(work):
    code = "f = open('out', 'w+b', 0); f.write(open('a', 'rb').read()); f.seek(0); f.read()"
    assert written(profiled(work, python(code), "a", outputs=["out"])) == {"out": SIZES["a"]}


def test_a_shared_mapping_of_an_output_is_writing(work):
    code = "f = open('out', 'w+b'); f.truncate(5000); mmap.mmap(f.fileno(), 0)[:] = bytes(5000)"
    assert written(profiled(work, python(code), "a", outputs=["out"])) == {"out": 5000}


def test_standard_streams_count_and_stdin_is_touched_at_once(work):
    found = profiled(work, ["cat", "b", "-", "c"], "bc", stdin="a", stdout="out")
    assert (read(found), written(found)) == (WHOLE, {"out": TOTAL})
    assert (found.reads[0].first_touch_s, found.read_order.agreement) == (0, 1)


def test_a_stat_is_a_touch_and_reads_nothing(work):
    found = profiled(work, shell("test -s c; test -r a; head -c 10 b; sleep 0.05; cat c"))
    assert read(found) == [("c", SIZES["c"]), ("a", 0), ("b", 10)]
    first = found.reads[0]
    assert first.last_use_s - first.first_touch_s > 0.04


def test_going_backwards_or_skipping_is_not_in_sequence_and_a_look_at_the_trailer_is(work):
    code = """
fd = os.open("b", os.O_RDONLY); os.pread(fd, 10, 0); os.pread(fd, 10, 190_000)
f = open("c", "rb", 0); f.read(100); f.seek(-28, 2); f.read(); f.seek(100); f.read()
os.execvp("tac", ["tac", "a"])
"""
    found = profiled(work, python(code))
    assert {a.file: a.sequential for a in found.reads} == {"a": False, "b": False, "c": True}


def test_a_static_binary_is_followed(work):
    require("busybox", "ldd")
    assert os.system("ldd $(command -v busybox) > /dev/null 2>&1"), "install busybox-static"
    found = profiled(work, ["busybox", "cat", "a", "b", "c"], stdout="out")
    assert (read(found), written(found)) == (WHOLE, {"out": TOTAL})


def test_linked_inputs_go_by_their_declared_names(tmp_path):
    work = work_in(tmp_path, {"../store/1": 10, "../store/2": 20, "../store/3": 30, "x": 0})
    (work / "first").symlink_to("../store/1")
    (work / "folder").symlink_to(tmp_path / "store")
    command = ["cat", str(work / "first"), "folder/2", str(tmp_path / "store/3")]
    found = profiled(work, command, ["./folder/3", "first", "folder/2"])
    assert read(found) == [("first", 10), ("folder/2", 20), ("folder/3", 30)]
    assert "refused" not in found.reason


def test_a_directory_input_sums_its_files_and_links(tmp_path):
    work = work_in(tmp_path, {"d1/x": 10, "d1/deep/y": 20, "d2/x": 5, "../far": 1000})
    (work / "d2/link").symlink_to(tmp_path / "far")
    found = profiled(work, ["tar", "-chf", "out", "d2", "d1"], ["d1/", "d2"], outputs=["out"])
    assert read(found) == [("d2", 1005), ("d1", 30)]
    assert [access.size_bytes for access in found.reads] == [1005, 30]
    assert found.lists_directory
    assert "refused" not in found.reason


def test_odd_names_keep_their_order_and_are_shown_safely(tmp_path):
    names = ["z z", 'it\'s "q"', "new\nline", "żółć", os.fsdecode(b"\xff"), "-n", "\x1b[31m", "no"]
    work = work_in(tmp_path, {name: size for size, name in enumerate(names, 1)})
    found = profiled(work, ["cat", "--", *names], sorted(names))
    shown = [*names[:2], "new\\nline", "żółć", "\\udcff", "-n", "\\x1b[31m", "no"]
    assert read(found) == [(name, size) for size, name in enumerate(shown, 1)]
    assert (found.read_order.rule, found.read_order.agreement, found.flags) == ("arguments", 1, ())


def test_usage_includes_children_and_a_brief_peak(work):
    hog = "x = b'x' * 80_000_000; del x\nwhile time.process_time() < 0.3: pass"
    code = f"import subprocess; subprocess.run({python(hog)}); subprocess.run(['cat', 'a'])"
    usage = profiled(work, python(code), "a").usage
    assert 0.28 <= usage.cpu_s <= usage.runtime_s + 0.3
    assert 80e6 < usage.peak_memory_bytes < 140e6
    assert SIZES["a"] <= usage.written_bytes < SIZES["a"] + 1000 < usage.read_bytes


def test_usage_includes_a_child_that_is_never_waited_for(work):
    hog = "while time.process_time() < 0.3: pass"
    code = f"import subprocess; child = subprocess.Popen({python(hog)}); "
    code += "os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT); os._exit(0)"
    assert profiled(work, python(code), "a").usage.cpu_s >= 0.28


def test_output_that_a_child_finishes_after_its_shell_is_whole(work):
    require("bash")
    found = profiled(work, ["bash", "-c", "cat a > >(sleep 0.05; cat > out)"], "a", outputs=["out"])
    assert written(found) == {"out": SIZES["a"]}
    assert "refused" not in found.reason
