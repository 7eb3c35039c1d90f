"""Workflows whose jobs each have a directory of their own, under the real planner."""

import os
import shutil

import pytest

from tests.engines.pegasus.planner import Project, needs_planner
from tests.engines.pegasus.samples import job, replicas, save, tool
from tests.engines.pegasus.test_planner import OWN, WHOLE, assert_adopted, gather, script, split
from tests.support import bare_image, require

pytestmark = [needs_planner, pytest.mark.timeout(900)]


def staged(condor, **properties):
    stated = {
        "pegasus.data.configuration": "nonsharedfs",
        "pegasus.transfer.worker.package.autodownload": "false",
        "pegasus.transfer.worker.package.strict": "false",
    }
    return Project(condor, **stated | properties)


@pytest.mark.parametrize("links", ["false", "true"])
def test_inputs_are_fetched_after_stage_out_reuse_and_a_retry(condor, links):
    project = staged(condor, **{"dagman.retry": 1, "pegasus.transfer.links": links})
    once = f'[ "$1" = c ] && mkdir {project.folder}/failed && echo partial > c && exit 1'
    document = gather(project, before=once)
    document["replicaCatalog"] = replicas(b=str(save(project.folder / "b", "kept\n")))
    split(project, document)
    plan = project.plan("split.yml")
    assert plan.compute_jobs() == {"pa", "pc", "all", "all-start"}
    assert_adopted(plan, {"whole": b"a\nkept\nc\n"})
    assert not plan.work.exists()


def test_a_killed_start_fails_nothing_and_reuse_of_the_result_prunes_it(condor):
    project = staged(condor)
    document = gather(project)
    document["jobs"].append(job("after", "make", inputs=["whole"], arguments=["/dev/null"]))
    dying = '[ "$1" != start ] || kill -9 $(ps -o ppid= $PPID) $PPID $$'  # The whole job.
    dying += '; exec /run/cluster/python/bin/wfxform-wrap "$@"'
    split(project, document, "--wrapper", script(project, "dying", dying))
    plan = project.plan("split.yml")
    assert plan.compute_jobs() == {*OWN, "after", "all-start"}
    assert (plan.run(), plan.outputs()) == (0, WHOLE)
    save(project.folder / "kept" / "whole", "a\nb\nc\n")
    assert project.plan("split.yml", "--input-dir", "kept", name="next").compute_jobs() == {"after"}


def test_jobs_in_an_image_without_python_start_early(condor):
    require("apptainer", "busybox")
    project = staged(condor)
    image = bare_image(project.folder / "image", shutil.which("pegasus-kickstart"))
    document = gather(project)
    shutil.copy(project.folder / "make", image / "bin/make")
    save(image / "bin/join", '#!/bin/sh\ncat "$@" /etc/edition; echo "$FROM"\n').chmod(0o755)
    save(image / "etc/edition", "boxed\n")
    (image / "srv").mkdir()
    shutil.copy("/etc/os-release", image / "etc")
    helpers = os.path.dirname(os.path.realpath(shutil.which("apptainer")))
    condor.run("env", f"PATH=/usr/bin:{helpers}", "apptainer", "build", "box.sif", image)
    catalog = document.pop("transformationCatalog")
    for entry, pfn in zip(catalog["transformations"], ("/bin/make", "/bin/join"), strict=True):
        entry["sites"][0] |= {"pfn": pfn, "container": "box"}
    box = {"name": "box", "type": "singularity", "image": f"file://{project.folder}/box.sif"}
    catalog["containers"] = [box | {"image.site": "local", "profiles": {"env": {"FROM": "box"}}}]
    save(project.folder / "transformations.yml", catalog)
    # Unpacked, since the jobs' user may have no /dev/fuse.
    project.set_variables(PATH=f"/usr/bin:/bin:{helpers}", APPTAINER_UNSQUASH="1")
    project.set_variables(PEGASUS_HOME=None)  # Each job then unpacks a worker package.
    split(project, document)
    plan = project.plan("split.yml", "--cleanup", "none")
    assert_adopted(plan, {"whole": b"a\nb\nc\nboxed\nbox\n"})


def test_added_jobs_that_are_forced_to_run_do_no_harm_nor_does_one_cluster_of_all(condor):
    project = staged(condor)
    split(project, gather(project))
    whole = project.plan("split.yml", "--cluster", "whole", name="whole")
    assert "0%out" not in whole.dag.read_text()
    plan = project.plan("split.yml", "--force", "--cleanup", "none")
    assert "all-release-1" in plan.compute_jobs()
    assert_adopted(plan)


def test_a_staged_python_script_is_adopted_through_the_staged_zipapp(condor):
    project = staged(condor)
    condor.run("wfxform", "zipapp", "-o", "wrap.pyz")
    code = "import json, sys\nfor name in sys.argv[1:]: print(open(name).read(), end='')"
    join = save(project.folder / "join", f"#!/usr/bin/python3\n{code}\n")
    join.chmod(0o755)
    document = gather(project)
    document["transformationCatalog"]["transformations"][1] = tool("cat", str(join), "stageable")
    split(project, document, "--wrapper", "./wrap.pyz")
    assert_adopted(project.plan("split.yml", "--cleanup", "none"))
