"""No gate may show: real commands give the files, streams and status of a plain run.

Every case also says whether its early result must be adopted, so falling back passes nothing.
"""

import shlex
import sys

import pytest

from tests.support import require
from tests.wrapper import samples
from tests.wrapper.support import GATES, Reducer, snapshot

ABC = "a.txt b.txt c.txt"
PYTHON = shlex.quote(sys.executable)


def case(name, command, make=samples.text, needs="", fails=False, stdin=None):
    return pytest.param(command, make, needs.split(), fails, stdin, id=name)


def python(code):
    return f"{PYTHON} -c {shlex.quote(code)} {ABC}"


CASES = [
    case("cat", ["cat", *ABC.split()]),
    case("cat-redirected", f"cat {ABC} > out"),
    case("sort", ["sort", "-o", "out", *ABC.split()]),
    case("sort-spilling", ["sort", "-S", "16K", "-o", "out", *ABC.split()]),
    case("paste", ["paste", *ABC.split()]),
    case("wc", ["wc", *ABC.split()]),
    case("tac", ["tac", *ABC.split()]),
    case("tail", ["tail", "-n", "3", *ABC.split()]),
    case("sha256sum", ["sha256sum", *ABC.split()]),
    case("stat", ["stat", "-c", "%n %F %s %a %h %U %y", *ABC.split()]),
    case("ls", ["ls", "-l", "--full-time", *ABC.split()]),
    case(
        "dd",
        "cp a.txt out; cat b.txt c.txt | dd of=out bs=9 seek=7 conv=notrunc status=none",
    ),
    case("split", f"cat {ABC} | split -l 2500 - piece."),
    case("awk", ["awk", "-F,", '{print > ("by-" $1)}', *ABC.split()]),
    case("sed-in-place", f"cat {ABC} > out; sed -i s/k/K/ out"),
    case("grep", ["grep", "-c", "k1,", *ABC.split()]),
    case("stderr", "cat a.txt >&2; cat b.txt; cat c.txt > /dev/null"),
    case("pipeline", f"cat {ABC} | sort | uniq -c | gzip -n > out"),
    case("zcat", ["zcat", "a.txt.gz", "b.txt.gz", "c.txt.gz"], samples.gzipped),
    case("tar", ["tar", "cf", "out", *ABC.split()]),
    case("tar-of-directories", ["tar", "cf", "out", "one", "two"], samples.trees),
    case("tar-of-a-parent", "tar cf out parts", samples.nested),
    case("zip", ["zip", "-qX", "out.zip", *ABC.split()], needs="zip"),
    case("cp-a", f"mkdir out && cp -a {ABC} out && stat -c '%n %a %y' out/*"),
    case("cp-a-of-directories", "mkdir out && cp -a one two out", samples.trees),
    case("find", "find . -type f -size +1k -exec cksum {} +"),
    case("find-in-directories", ["find", "one", "two", "-printf", "%p %y %s\\n"], samples.trees),
    case("glob", "cat *.txt > out"),
    case("glob-below", "cat parts/*.txt parts/*/* > out", samples.nested),
    case("bash-substitution", ["bash", "-c", "cat <(sort a.txt) <(sort b.txt) c.txt > out"]),
    case("rename-and-remove", f"cat {ABC} > t1; cp t1 t2; mv t1 out; rm t2; chmod 600 out; ls"),
    case("own-directories", f"mkdir -p x/y z; cat {ABC} > x/y/f; (cd x; cat y/f > g); rm -r z x/y"),
    case("symbolic-link", f"ln -s a.txt link; cat link {ABC} > out"),
    case("mktemp", f't=$(mktemp -d); cat {ABC} > "$t/f"; mv "$t/f" out; rmdir "$t"'),
    case("empty-files", "cat a.txt empty.txt > out; : > none; wc -c empty.txt", samples.with_empty),
    case("optional-output", f"grep -q absent {ABC} && touch out; true"),
    case("optional-input", "cat a.txt; test -e optional.txt || echo none", samples.one_missing),
    case("late-stdin", ["cat", "a.txt", "-", "c.txt"], stdin="b.txt"),
    case("odd-names", ["tar", "cf", "out\n ü'", "--no-unquote", *samples.ODD_NAMES], samples.odd),
    case("static-binary", ["busybox", "tar", "cf", "out", *ABC.split()], needs="busybox"),
    case("perl", ["perl", "-ne", "print if /k7,/", *ABC.split()], needs="perl"),
    case(
        "mmap",
        python(
            "import mmap, sys\n"
            "out = open('out', 'w+b'); out.truncate(3000); view = mmap.mmap(out.fileno(), 0)\n"
            "for name in sys.argv[1:]:\n"
            "    f = open(name); view.write(mmap.mmap(f.fileno(), 0, prot=mmap.PROT_READ)[-1000:])"
        ),
    ),
    case(
        "threads",
        python(
            "import sys, pathlib, concurrent.futures as c\n"
            "copy = lambda n: pathlib.Path(n + '.copy').write_bytes(pathlib.Path(n).read_bytes())\n"
            "print(list(c.ThreadPoolExecutor(3).map(copy, sys.argv[1:])))"
        ),
    ),
    case(
        "at-calls",
        python(
            "import os, sys\n"
            "here = os.open('.', os.O_RDONLY); os.mkdir('d', dir_fd=here)\n"
            "d = os.open('d', os.O_RDONLY, dir_fd=here)\n"
            "out = os.open('t', os.O_WRONLY | os.O_CREAT, dir_fd=d)\n"
            "for name in sys.argv[1:]:\n"
            "    fd = os.open(name, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=here)\n"
            "    os.write(out, os.read(fd, os.stat(name, dir_fd=here).st_size))\n"
            "os.rename('t', 'out', src_dir_fd=d, dst_dir_fd=here)"
        ),
    ),
    case(
        "pandas",
        python(
            "import sys, pandas\n"
            "pandas.concat(map(pandas.read_csv, sys.argv[1:])).groupby('key').sum().to_csv('out')"
        ),
    ),
    case("java", ["java", "-cp", ".", "Join", *ABC.split()], samples.java_source, "java javac"),
    case("samtools-cat", "samtools cat -o out a.bam b.bam", samples.plain_bams, "samtools"),
    case(
        "samtools-region", "samtools merge -R chr:99-999 out a.bam b.bam", samples.bams, "samtools"
    ),
    case(
        "bcftools-indexed",
        "bcftools concat --no-version -a -Oz -o out.gz a.vcf.gz b.vcf.gz && bcftools index out.gz",
        samples.vcfs,
        "bcftools",
    ),
    case("ncrcat", ["ncrcat", "-h", "a.nc", "b.nc", "out.nc"], samples.netcdfs, "ncrcat"),
    case("mAdd", "mAdd -p tiles images.tbl region.hdr out.fits >/dev/null", samples.tiles, "mAdd"),
    case("mv-into-a-directory", "cat parts/*.txt parts/*/* > t; mv t parts", samples.nested),
    case(
        "one-time-of-two",
        f"cat {ABC} > out; touch -m -d 2001-01-01 out; touch -a out; stat -c %y out",
    ),
    case("untar", f"mkdir out; tar c {ABC} | tar x -C out; stat -c '%n %Y' out/*"),
    case("name-of-the-directory", f'cat {ABC} > out; basename "$(pwd)"'),
    case("lock-of-its-own", f"flock lock cat {ABC}"),
    case("named-pipe", f"mkfifo p; cat {ABC} > p & sort p > out; wait; rm p"),
    case("timeout-that-does-not-fire", f"timeout 600 cat {ABC}"),
    case(
        "process-pool",
        python(
            "import sys, pathlib, multiprocessing as m\n"
            "with m.Pool(2) as pool:\n"
            "    print(pool.map(pathlib.Path.read_text, map(pathlib.Path, sys.argv[1:])))"
        ),
    ),
    case(
        "process-manager",
        python(
            "import sys, multiprocessing as m\n"
            "with m.Manager() as manager:\n"
            "    print(list(manager.list([open(name).read() for name in sys.argv[1:]])))"
        ),
    ),
    case("pwd", f"cat {ABC}; pwd; realpath a.txt"),
    case("failure", f"cat {ABC} missing > out", fails=True),
    case("killed", f"cat {ABC} > out; kill -USR1 $$", fails=True),
]


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("command, make, needs, fails, stdin", CASES)
def test_command_cannot_tell_the_gate(
    tmp_path, tmp_path_factory, gate, command, make, needs, fails, stdin
):
    require(*needs)
    reducer = Reducer(tmp_path, command, inputs=[], options=["--stdin", stdin] if stdin else [])
    reducer.inputs = samples.copy_into(reducer.store, make, tmp_path_factory)
    # A producer has begun the last input, and what it has written so far is not its result.
    if (reducer.store / reducer.inputs[-1]).is_file() and "/" not in reducer.inputs[-1]:
        (reducer.work / reducer.inputs[-1]).write_text("half written")
    reducer.early(gate)
    assert reducer.awaited, "the tool never waited"
    tops = {name.split("/")[0] for name in reducer.inputs}
    assert snapshot(reducer.work, skip=tops) == {}, "a result appeared before finish"
    plain = reducer.compare_with_plain(gate, stdin)
    assert bool(plain.returncode) == fails, plain.stderr
    assert reducer.outcome.adopted != fails, reducer.outcome.reason
