import re

import pytest
import yaml
from msgspec.structs import replace

import wfxform
from tests.engines.label_samples import LABELS
from tests.engines.support import job, write_workflow
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.engines.placement import NodeSize

SLURM = {"condor": {"grid_resource": "batch slurm"}}


@pytest.fixture(autouse=True)
def no_slurm_here(monkeypatch):
    monkeypatch.setattr("wfxform.engines.slurm.labels.slurm_features", lambda: None)


def workflow(folder, site_profiles, **sections):
    def tool(name):
        return {"name": name, "sites": [{"name": "pool", "pfn": "/bin/true", "type": "installed"}]}

    shared = {"data.configuration": "sharedfs", **site_profiles.get("pegasus", {})}
    site = {"name": "pool", "profiles": site_profiles | {"pegasus": shared}}
    return write_workflow(
        folder,
        job("a", "light", keeps=["a"]),
        job("b", "other", keeps=["b"]),
        job("c", "heavy", "a", "b", reads=["a", "b"], writes=["c"]),
        siteCatalog={"pegasus": "5.0", "sites": [site]},
        transformationCatalog={"transformations": [*map(tool, ("light", "other", "heavy"))]},
        **sections,
    )


def labelled(source, name="out.yml", **options):
    return wfxform.transform_workflow(source, source.with_name(name), labels=LABELS, **options).path


def test_every_job_of_a_labelled_type_gets_a_rank_but_a_release(tmp_path):
    source = workflow(tmp_path, {}, profiles={"condor": {"rank": "Mips"}})
    tasks = read_pegasus(labelled(source, split="heavy")).workflow.tasks.values()
    ranks = {(task.name, task.role): dict(task.condor).get("rank") for task in tasks}
    ours = {key for key, rank in ranks.items() if "WfxformRank" in rank}
    assert ours == {("light", "plain"), ("heavy-start", "start"), ("heavy", "finish")}
    assert all("Mips" in rank for rank in ranks.values())


def test_a_sites_own_requirement_does_not_override_the_label(tmp_path):
    source = workflow(tmp_path, {"condor": {"requirements": "HasLicence"}})
    tasks = read_pegasus(labelled(source, require=True)).workflow.tasks
    assert dict(tasks["c"].condor)["requirements"] == "(HasLicence) && MY.WfxformFits"
    assert dict(tasks["b"].condor)["requirements"] == "HasLicence"


def test_account_and_feature_are_kept_and_labelling_twice_changes_nothing(tmp_path):
    site = SLURM | {"pegasus": {"glite.arguments": "--account=lab --constraint=avx2"}}
    once = labelled(workflow(tmp_path, site))
    tools = yaml.safe_load(once.read_text())["transformationCatalog"]["transformations"]
    [heavy] = [tool for tool in tools if tool["name"] == "heavy"]
    assert heavy["sites"][0]["profiles"]["pegasus"] == {
        "glite.arguments": "--account=lab --constraint=avx2 --prefer=avx2&wfxform_g1"
    }
    assert labelled(once, "twice.yml").read_bytes() == once.read_bytes()


@pytest.mark.parametrize(
    ("cores", "preferred"),
    [
        ({"avx2": 8}, []),
        ({"wfxform_g1": 2, "wfxform_g2": 8}, ["g2"]),
        ({"wfxform_g1": 4, "wfxform_g2": 8}, ["g2", "g1"]),
    ],
)
def test_slurm_gets_no_preference_that_it_would_refuse(tmp_path, monkeypatch, cores, preferred):
    sizes = {feature: NodeSize(count, 1024) for feature, count in cores.items()}
    monkeypatch.setattr("wfxform.engines.slurm.labels.slurm_features", lambda: sizes)
    text = labelled(workflow(tmp_path, SLURM | {"pegasus": {"cores": 4}})).read_text()
    assert re.findall(r"--prefer=wfxform_(\w+)", text) == preferred


def test_other_labels_are_not_piled_on(tmp_path):
    once = labelled(workflow(tmp_path, {}))
    assert read_pegasus(once).steering.labels == LABELS
    with pytest.raises(wfxform.BadInput, match="other labels already"):
        wfxform.transform_workflow(once, tmp_path / "x.yml", labels=replace(LABELS, tasks={}))
