import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.planner.shapes import profile
from wfxform.formats.profile import read_profile, read_profiles, write_profile
from wfxform.model.errors import BadInput

names = st.text(max_size=300) | st.sampled_from(["no", "1.10", "../x", "null", ".hidden"])


@settings(max_examples=20)
@example([("a\x85b", ("żółć",))])
@given(st.lists(st.tuples(names, st.lists(names, max_size=2).map(tuple)), unique=True, max_size=4))
def test_any_profiles_come_back_as_they_were_written(tmp_path_factory, keys):
    directory = tmp_path_factory.mktemp("profiles")
    profiles = [profile(name, flags=flags) for name, flags in keys]
    for found in profiles:
        assert write_profile(found, directory).parent == directory
    assert sorted(read_profiles(directory), key=repr) == sorted(profiles, key=repr)


def test_a_profile_replaces_its_own_kind_and_no_other_file(tmp_path):
    (tmp_path / "sort.yml").write_text("pegasus: '5.0'\n")
    write_profile(profile("sort"), tmp_path)
    assert (tmp_path / "sort.yml").read_text() == "pegasus: '5.0'\n"
    (tmp_path / "sort.yml").unlink()
    for flag, reason in (("-m", "old"), ("--m", "other"), ("-m", "new")):
        write_profile(profile("sort", flags=(flag,), reason=reason), tmp_path)
    assert {p.reason for p in read_profiles(tmp_path) if p.flags} == {"other", "new"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_edited_on_windows_is_the_same(tmp_path, encoding):
    path = write_profile(profile(), tmp_path)
    text = "# checked\n\n" + path.read_text().replace("eligible: true", "eligible: Yes")
    path.write_text(text, encoding, newline="\r\n")
    path.rename(tmp_path / "MERGE.YAML")
    assert read_profiles(tmp_path) == [profile()]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version: 1", "version: 2\nfuture: {}", "version 2 profile.*Upgrade"),
        ("version: 1", "pegasus: '5.0'", "is no profile"),
        ("lists_directory", "list_directory", "unknown field `list_directory`"),
        ("rule: arguments", "rule: random", r":\d+: Invalid enum value 'random'"),
        ("rule: arguments", "rule: list-file, list_position: -3", "list_position"),
        ("startup_s: 0.0", "startup_s: -1", r":\d+: .*startup_s"),
        ("startup_s: 0.0", "startup_s: .nan", "startup_s"),
        ("startup_s: 0.0", "startup_s: .inf", "startup_s"),
        ("startup_s: 0.0", "startup_s: 0,5", "costs"),
        ("eligible: true", "eligible: [", "broken YAML"),
        ("eligible: true", "#" * 5 * 2**20, "over 4 MiB"),
    ],
    ids=lambda text: text[:25],
)
def test_a_bad_profile_is_refused_in_one_line(tmp_path, old, new, words):
    path = write_profile(profile(), tmp_path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(BadInput, match=words) as refusal:
        read_profile(path)
    assert str(refusal.value).startswith(str(path))
    assert "\n" not in str(refusal.value)
