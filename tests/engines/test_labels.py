from pathlib import Path

import pytest

from tests.engines.label_samples import LABELS, labels_for
from wfxform.engines.dagman import labels as condor
from wfxform.engines.kubernetes import labels as kubernetes
from wfxform.engines.nextflow import labels as nextflow
from wfxform.engines.slurm import labels as slurm
from wfxform.formats.source import Source
from wfxform.model.errors import BadInput
from wfxform.model.labels import Steering

PREFER, REQUIRE = Steering(LABELS), Steering(LABELS, require=True)
BY_HOST = Steering(LABELS, require=True, by_host=True)


@pytest.mark.parametrize(
    ("steering", "site", "added"),
    [
        (PREFER, "", "--prefer=wfxform_g1"),
        (PREFER, "--account=lab --constraint=avx2", "--prefer=avx2&wfxform_g1"),
        (PREFER, "-A lab -C avx2", "--prefer=avx2&wfxform_g1"),
        (PREFER, "-Cavx2 --constraint 'a|b'", "--prefer=(a|b)&wfxform_g1"),
        (PREFER, "--constraint=a --prefer=a&ssd", "--prefer=a&ssd&wfxform_g1"),
        (REQUIRE, "-A lab --constr=avx2", "--constraint=avx2&wfxform_g1"),
        (REQUIRE, "--prefer=ssd", "--constraint=wfxform_g1 --prefer=ssd&wfxform_g1"),
        (BY_HOST, "--exclusive -x bad[1-2]", "--exclude=bad[1-2],b1,b2"),
        (Steering(LABELS, by_host=True), "-A lab", ""),
    ],
)
def test_slurm_keeps_the_sites_options_and_labelling_twice_changes_nothing(steering, site, added):
    once = slurm.options(steering, "heavy", site)
    assert once == f"{site} {added}".strip()
    assert slurm.options(steering, "heavy", once) == once
    assert slurm.options(steering, "unknown", site) == site


@pytest.mark.parametrize("site", ["-C '[a*2&b*4]'", "--comment='open"])
def test_slurm_options_that_cannot_be_extended_are_refused(site):
    with pytest.raises(BadInput, match="site"):
        slurm.options(PREFER, "heavy", site)


def test_condor_keeps_the_sites_expressions_and_requires_only_when_asked():
    site = {"rank": "Memory", "requirements": "HasA || HasB"}
    assert "requirements" not in condor.commands(PREFER, "heavy", site)
    once = condor.commands(REQUIRE, "heavy", site)
    assert once["requirements"] == "(HasA || HasB) && MY.WfxformFits"
    assert "Memory" in once["rank"]
    assert condor.commands(REQUIRE, "heavy", once) == once


def test_kubernetes_prefers_in_order_or_requires_the_best():
    [terms] = kubernetes.affinity(PREFER, "light")["nodeAffinity"].values()
    weights = {t["preference"]["matchExpressions"][0]["values"][0]: t["weight"] for t in terms}
    assert weights == {"g2": 100, "g1": 50}
    required = kubernetes.affinity(BY_HOST, "light")["nodeAffinity"]
    [term] = required["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    assert term["matchExpressions"] == [
        {"key": "kubernetes.io/hostname", "operator": "In", "values": ["b1", "b2"]}
    ]


def test_a_process_name_stays_text_in_a_selector():
    steering = Steering(labels_for(["a"], ["b"], **{"!A:b.c'${x}": 2}))
    config = nextflow.render_config(condor.CondorPlacement(steering, []))
    assert r"withName: '\\!A:b\\.c\\\'\\$\\{x\\}' {" in config


def test_a_condor_config_keeps_the_sites_commands():
    config = nextflow.render_config(
        condor.CondorPlacement(REQUIRE, []), "accounting_group = lab; Requirements = X"
    )
    assert config.count("'accounting_group = lab; ") == 2
    assert config.lower().count("requirements = ") == config.count("(X) && MY.WfxformFits") == 2


def stated(text):
    return nextflow.stated_options(Source(Path("site.config"), text.encode()))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("process.executor = 'slurm'", None),
        ("\ufeffprocess {\r\n  clusterOptions = '-A lab'  \r\n}\r\n", "-A lab"),
        ("// clusterOptions = '-A old'\nprocess.clusterOptions=\"-A a//b\" // why", "-A a//b"),
        ("/* clusterOptions = { x }\n*/ process { clusterOptions = '-A lab' }", "-A lab"),
        ("params { clusterOptions = false }\nparams.clusterOptions = null", None),
        ("process\n{\n withName: 'A{' { cpus = { 2 } }; clusterOptions = '-A lab' }", "-A lab"),
    ],
)
def test_the_sites_cluster_options_are_read(text, options):
    assert stated(text) == options


@pytest.mark.parametrize(
    "value", ['{ "-A $x" }', '"-A ${x}"', "'-A ' + x", "'a'\n  + 'b'", "'a'; clusterOptions = 'b'"]
)
def test_cluster_options_that_are_not_one_plain_string_are_never_guessed(value):
    with pytest.raises(BadInput, match=r"site\.config:2: .*--site-options"):
        stated(f"process {{\n clusterOptions = {value}\n}}")


@pytest.mark.parametrize(
    "text",
    [
        "process { withName: 'GPU' {\n clusterOptions = '--gres=gpu:4' } }",
        "process { withLabel: big\n{ clusterOptions = '-p big' } }",
        "profiles { lab {\n process.clusterOptions = '-A lab' } }",
        "\nprofiles.lab.process.clusterOptions = '-A lab'",
        "if (params.big) {\n process { clusterOptions = '-p big' } }",
    ],
)
def test_cluster_options_of_some_processes_are_never_given_to_all(text):
    with pytest.raises(BadInput, match=r"site\.config:2: .*only some.*--site-options"):
        stated(text)
