import pytest

from tests.engines.pegasus.samples import gather, save, sites, tool, tools
from tests.support import wfxform, wfxform_json
from wfxform import pegasus_conf
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.model.errors import BadInput


@pytest.fixture(autouse=True)
def workflow(tmp_path, monkeypatch):
    """It lies neither in the current directory nor at home."""
    (tmp_path / "current").mkdir()
    monkeypatch.chdir(tmp_path / "current")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return save(tmp_path / "project/w.yml", gather())


def reducer(workflow):
    return read_pegasus(workflow).workflow.tasks["all"]


def test_one_file_of_the_users_counts_on_top_of_the_installations(workflow, tmp_path, monkeypatch):
    save(tmp_path / "pegasus/bin/pegasus-plan", "").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "pegasus/bin"))
    save(tmp_path / "pegasus/etc/pegasus.properties", "env.SITE = yes\nenv.FROM = site")
    for name in ("home/.pegasusrc", "project/pegasus.properties", "current/pegasus.properties"):
        place = name.partition("/")[0]
        save(tmp_path / name, f"env.FROM = {place}\nenv.{place} = only")
        assert dict(reducer(workflow).environment) == {"SITE": "yes", "FROM": place, place: "only"}
    with pegasus_conf(save(tmp_path / "other", "env.FROM = conf")):
        assert dict(reducer(workflow).environment) == {"SITE": "yes", "FROM": "conf"}


def test_a_variable_overrides_the_files(workflow, monkeypatch):
    save(workflow.with_name("pegasus.properties"), "pegasus.data.configuration = sharedfs")
    monkeypatch.setenv("_PEGASUS__DATA__CONFIGURATION", "condorio")
    assert "is condorio" in reducer(workflow).unsplittable


def test_escapes_and_references_are_javas(workflow, tmp_path):
    lines = [r"env.A:caf\u00e9\tb\=c\\", "# a comment \\", "env.B one \\", "  two  "]
    lines += [r"env\.C=${user.dir}/${unknown}x"]
    save(tmp_path / "current/pegasus.properties", "\ufeff" + "\r\n".join(lines))
    expected = {"A": "café\tb=c\\", "B": "one two", "C": f"{tmp_path}/current/x"}
    assert dict(reducer(workflow).environment) == expected


def test_a_broken_escape_is_refused_with_its_line(workflow):
    save(workflow.with_name("pegasus.properties"), "a = b\nc = C:\\users\n")
    with pytest.raises(BadInput, match=r"pegasus\.properties:2: .*backslash"):
        reducer(workflow)


def test_a_property_can_be_a_profile_of_one_site(workflow):
    save(workflow, gather(siteCatalog=sites(hpc={"pegasus": {"data.configuration": "condorio"}})))
    setting = "pegasus.catalog.site.sites.hpc.profiles.pegasus.data.configuration = sharedfs"
    save(workflow.with_name("pegasus.properties"), setting)
    assert reducer(workflow).unsplittable is None


def test_conf_leads_to_catalogs_from_the_current_directory(workflow, tmp_path):
    save(tmp_path / "current/lists/tools", tools(tool("cat", "/mine/cat")))
    conf = save(tmp_path / "my.conf", "pegasus.catalog.transformation.file = lists/tools")
    output = tmp_path / "out.yml"
    done = wfxform("transform", workflow, "--conf", conf, "--split=cat", "-o", output)
    assert "/mine/cat" in output.read_text(), done.stderr
    refusal = wfxform_json("inspect", workflow, "--conf", "absent", status=2)
    assert "absent: no such properties file" in refusal["error"]


def test_transform_says_that_the_planners_default_gains_nothing(workflow, tmp_path):
    def notes():
        return " ".join(transform(workflow, workflow.with_name("out.yml"), split="cat").notes)

    assert "default is condorio" in notes()
    save(tmp_path / "home/.pegasusrc", "pegasus.data.configuration = sharedfs")
    assert "condorio" not in notes()


def test_a_copy_in_the_current_directory_does_not_hide_an_edit_of_the_original(workflow, tmp_path):
    for value in ("old", "new"):
        save(workflow.with_name("pegasus.properties"), f"env.A = {value}")
        output = transform(workflow, tmp_path / "current/out.yml", split="cat").path
        assert reducer(workflow).environment == reducer(output).environment == (("A", value),)
