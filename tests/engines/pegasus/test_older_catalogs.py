import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engines.pegasus.samples import gather, job, save, tool, tools
from wfxform.api.transform import transform
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.engines.pegasus.older_catalogs import read_older_catalog
from wfxform.engines.pegasus.properties import REPLICAS, TRANSFORMATIONS
from wfxform.model.errors import BadInput
from wfxform.model.workflow import Executable

TC = """\
# tools
tr cat {
  profile env "A" "say \\"#1\\""   # for every site
  SITE hpc { pfn "bin/cat" arch "x86_64" os "LINUX" type "STAGEABLE" profile pegasus "cores" "2" }
}
tr lab::boxed:1.0 { site hpc { pfn "/bin/x" container "box" } }
cont box { type "singularity" image "file:///box.sif" mount "/a:/b:ro" }
"""
RC = '# inputs\n\n"two words" in/put site="local"\nfar http://host/far\nfar file:///far pool=hpc\n'
SITES = """<sitecatalog xmlns="http://pegasus.isi.edu/schema/sitecatalog" version="4.1">
<site handle="hpc"><profile namespace="pegasus" key="data.configuration">sharedfs</profile>
<profile namespace="env" key="B"> b </profile></site></sitecatalog>
"""


def project(folder, saved=str.encode):
    document = gather()
    document["jobs"].append(job("x", "boxed", ["two words", "far"], namespace="lab", version="1.0"))
    save(folder / "bin/cat", "").chmod(0o755)
    for name, text in {"rc.txt": RC, "tc.txt": TC, "sites.xml": SITES}.items():
        (folder / name).write_bytes(saved(text))
    return save(folder / "w.yml", document)


def assert_read(path, folder):
    workflow = read_pegasus(path).workflow
    assert {"two words": f"{folder}/in/put", "far": "/far"}.items() <= workflow.replicas.items()
    reducer = workflow.tasks["all"]
    assert (dict(reducer.environment), reducer.cores) == ({"A": 'say "#1"', "B": "b"}, 2)
    assert workflow.tasks["x"].executable == Executable("/bin/x", container="box")
    return reducer


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_text_and_xml_catalogs_are_read_however_they_were_saved(tmp_path, encoding):
    path = project(tmp_path, lambda text: text.replace("\n", "\r\n").encode(encoding))
    reducer = assert_read(path, tmp_path)
    assert (reducer.executable.path, reducer.unsplittable) == (f"{tmp_path}/bin/cat", None)


def test_they_hold_for_a_workflow_that_is_written_elsewhere(tmp_path):
    save(tmp_path / "there/transformations.yml", tools(tool("cat", "/another")))
    result = transform(project(tmp_path / "here"), tmp_path / "there/out.yml", split="cat")
    reducer = assert_read(result.path, tmp_path / "here")
    assert reducer.executable.requires[0].path == f"{tmp_path}/here/bin/cat"


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("tc.txt", "\ntr a { site b { pfn /bin/a } }", ":2: has '/bin/a' where a value in double"),
        ("tc.txt", 'tr a {\nsite b { path "a" } }', ":2: has 'path' where pfn"),
        ("tc.txt", 'tr a {\nsite b { pfn "a" }', ":2: ends where }"),
        ("tc.txt", "tr a {\nsite b { } }", ":2: a site of 'a' has no \"pfn\""),
        ("rc.txt", "a /a\nalone", ":2: is no replica"),
        ("sites.xml", "<sitecatalog>\n<site/></sitecatalog>", ':2: a site has no "handle"'),
        ("sites.xml", "<sitecatalog>\n<site", ":2: is not well-formed"),
    ],
)
def test_a_broken_one_is_refused_with_its_line(tmp_path, name, text, complaint):
    save(tmp_path / name, text)
    with pytest.raises(BadInput, match=name + complaint):
        read_pegasus(save(tmp_path / "w.yml", gather()))


WORDS = 'tr cont site profile metadata env pfn mount type a { } " "a" \\ = # \n'.split(" ")


@given(st.sampled_from([REPLICAS, TRANSFORMATIONS]), st.lists(st.sampled_from(WORDS)))
def test_any_text_is_read_or_refused_with_a_line(kind, words):
    try:
        assert read_older_catalog(kind, "file", " ".join(words).encode(), "")
    except BadInput as error:
        assert 1 <= error.line <= words.count("\n") + 1
