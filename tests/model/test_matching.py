import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.planner.shapes import profile
from wfxform.model.flags import hidden
from wfxform.model.matching import flags_of, profile_for
from wfxform.model.workflow import Executable, FileUse, Task


def task(line, name=None):
    program, *arguments = shlex.split(line)
    uses = tuple(map(FileUse, ("a", "b", "out")))
    return Task("t", name or program, uses, (), tuple(arguments), Executable(f"/bin/{program}"))


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("samtools cat -o out a b", ["cat", "-o"]),
        ("samtools 'cat -o out' a b", ["cat", "-o"]),
        ("samtools bam2fq a", ["bam2fq"]),
        (
            "tool a --token=hunter2 --user alice -k1,1 -psecretword",
            ["--token", "--user", "-k", "-p"],
        ),
        ("python3 -u /opt/merge.py mean --fast a", ["merge.py", "mean", "--fast", "-u"]),
        ("python3.11 -W ignore -m pkg.merge a", ["pkg.merge", "-W", "-m"]),
        (
            "java -Xmx4g -jar /opt/picard.jar MergeVcfs I=a",
            ["picard.jar", "MergeVcfs", "-Xmx", "-jar"],
        ),
        ("bash gather a", ["gather"]),
        ("sh -c 'LC_ALL=C sort -m a b 2>&1 | /bin/gzip >out'", ["sort -m", "gzip", "-c"]),
        ("bash -euo pipefail -c 'samtools cat \"$@\" > out' sh a", ["samtools cat", "-c", "-euo"]),
        ("sh -c \"'cat a; cat b; echo done'\"", ["cat", "echo", "-c"]),
    ],
)
def test_flags_name_what_a_command_does_and_hold_no_values(line, flags):
    assert list(flags_of(task(line))) == flags


def taken(line, name=None, **more):
    source = task(line, name)
    return profile(source.name, tool=line.split()[0], flags=flags_of(source), **more)


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("samtools cat a", "samtools cat a b", "samtools merge a"),
        ("sh -c 'cat a > out'", "sh -c 'cat a b > x9'", "sh -c 'sort a > out'"),
        ("sh -c 'sort -m a'", "sh -c 'sort -m a b'", "sh -c 'sort a'"),
        (
            "python3 -c 'f([\"a\"], 9)'",
            'python3 -c \'f(["a", "b"], 100)\'',
            "python3 -c 'g([\"a\"], 9)'",
        ),
        ("python3 map.py a", "python3 map.py b", "python3 reduce.py a"),
        (
            "python3 -u -B -E -s -O map a",
            "python3 -u -B -E -s -O map b",
            "python3 -u -B -E -s -O reduce a",
        ),
        ("perl -ne 'print' a", "perl -ne 'print' a b", "perl -ne 'die' a"),
        ("awk -F , '{print $1}' a", "awk -F , '{print $1}' b", "awk -F , 'END{print NR}' a"),
        ("java -cp lib Map a", "java -cp lib Map b", "java -cp lib Reduce a"),
    ],
)
def test_a_profile_serves_other_data_and_never_another_program(one, same, other):
    found = taken(one)
    assert profile_for(task(same), [found], exact=True) is found
    assert profile_for(task(other), [found]) is None


def test_a_task_type_forgives_options_and_prefers_the_closest():
    merge, cat, fast = (taken(f"st {words} a", "step") for words in ("merge", "cat", "cat -1 -f"))
    assert profile_for(task("st cat -f -v", "step"), [merge, cat, fast]) is fast
    assert profile_for(task("st cat -v", "step"), [merge, fast, cat]) is cat
    assert profile_for(task("st cat -v", "step"), [cat], exact=True) is None
    assert profile_for(task("st cat -v", "another"), [cat]) is None


def test_a_hidden_flag_still_matches_only_itself():
    found = profile("st", flags=(hidden("merge"), hidden("--fast")))
    assert profile_for(task("st merge --fast"), [found], exact=True) is found
    assert profile_for(task("st split --fast"), [found]) is None


words = st.text(" \n'\"|;&<>()`$=-/.acehs#") | st.sampled_from(["-c", "-e", "sh", "a.py"])


@given(st.sampled_from(["sh", "python3", "awk", "tool"]), st.lists(words, max_size=5))
def test_any_command_matches_its_own_profile(tool, arguments):
    own = Task("t", tool, arguments=tuple(arguments))
    found = profile(tool, flags=flags_of(own))
    assert profile_for(own, [found], exact=True) is found
