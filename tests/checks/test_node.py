import pytest
from msgspec.structs import replace

from wfxform.checks.filesystem_probe import describe_resolution
from wfxform.checks.node import NodeFacts, fuse_remedies, ptrace_remedies

HEALTHY = NodeFacts(
    machine="aarch64",
    kernel="5.14.0-427.el9_4.aarch64",
    is_root=False,
    yama=1,
    has_seccomp=True,
    is_filtered=False,
    tracer_pid=0,
    device="usable",
    has_overlay=True,
    max_user_namespaces=1000,
    unprivileged_userns_clone=None,
    is_restricted_by_apparmor=False,
)


def remedies(**changes):
    node = replace(HEALTHY, **changes)
    return [*ptrace_remedies(node), *fuse_remedies(node)]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"machine": "ppc64le"}, "only x86_64 and aarch64"),
        ({"kernel": "5.4.0-200-generic"}, "5.11 or later"),
        ({"yama": 2}, "ptrace_scope=1."),
        ({"yama": 3, "is_root": True}, "next boot"),
        ({"has_seccomp": False}, "CONFIG_SECCOMP_FILTER"),
        ({"tracer_pid": 7}, "Process 7"),
        ({"device": "missing"}, "modprobe fuse"),
        ({"device": "closed"}, "0666"),
        ({"has_overlay": False}, "modprobe overlay"),
        ({"max_user_namespaces": 0}, "user.max_user_namespaces"),
        ({"unprivileged_userns_clone": 0}, "unprivileged_userns_clone=1"),
        ({"is_restricted_by_apparmor": True}, "apparmor_restrict_unprivileged_userns=0"),
    ],
)
def test_each_restriction_has_its_own_remedy(changes, words):
    [remedy] = remedies(**changes)
    assert words in remedy


def test_nothing_is_asked_for_that_is_not_needed():
    assert remedies() == remedies(is_root=True, yama=2, max_user_namespaces=0) == []


def test_an_old_kernel_and_a_container_have_a_remedy_for_each_gate():
    ptrace, fuse = remedies(kernel="3.10.0-1160.el7.x86_64")
    assert "4.8 or later" in ptrace and "5.11 or later" in fuse
    ptrace, fuse = remedies(is_filtered=True)
    assert "SYS_PTRACE" in ptrace and "SYS_ADMIN" in fuse


@pytest.mark.parametrize(
    ("stamps_ns", "words"),
    [
        ([1_000_000_123, 1_004_000_120], "1 ns"),
        ([1_000_000_100, 1_004_000_000], "100 ns"),
        ([1_010_000_000, 1_020_000_000], "10 ms"),
        ([2_000_000_000] * 2, "whole seconds"),
    ],
)
def test_the_resolution_of_times_is_read_off_their_digits(stamps_ns, words):
    assert words in describe_resolution(stamps_ns)


def test_times_that_stand_still_are_a_fault():
    with pytest.raises(OSError, match="does not move"):
        describe_resolution([1_000_000_123] * 8)
