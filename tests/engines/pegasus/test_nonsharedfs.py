"""What is written for jobs that have directories of their own. No planner is needed."""

import os
import subprocess

import pytest

from tests.engines.pegasus.samples import gather, jobs_of, load, save, tool, tools
from tests.support import bare_image, require
from tests.wrapper.support import need_root
from wfxform.api.transform import transform
from wfxform.engines.pegasus.bundle import make_bundle
from wfxform.engines.pegasus.document import read_pegasus
from wfxform_wrapper.engines.kickstart_metadata import OUTCOME_VARIABLE
from wfxform_wrapper.engines.pegasus_isolation import SCRATCH_VARIABLE


def transformed(folder, is_shared=True, container=None):
    scratch = {"type": "sharedScratch", "path": "/big disk", "sharedFileSystem": is_shared}
    catalog = tools(tool("cat", "/bin/cat", site="hpc"))
    if container:
        catalog["transformations"][0]["sites"][0]["container"] = "box"
        catalog["containers"] = [{"name": "box", "type": container, "image": "docker://box"}]
    save(folder / "transformations.yml", catalog)
    save(folder / "sites.yml", {"sites": [{"name": "hpc", "directories": [scratch]}]})
    save(folder / "pegasus.properties", "pegasus.data.configuration = nonsharedfs")
    return transform(save(folder / "w.yml", gather()), folder / "out.yml", split="cat")


def test_the_finish_follows_the_start_but_needs_no_file_of_it(tmp_path):
    result = transformed(tmp_path)
    jobs = jobs_of(result.path)
    assert {job["profiles"]["env"][SCRATCH_VARIABLE] for job in jobs.values()} == {"/big%20disk"}
    tie = {"lfn": "all-start.wfxform-tie", "type": "input", "optional": True}
    assert [name for name, job in jobs.items() if tie in job["uses"]] == ["all-release-3"]
    edges = {edge["id"]: edge["children"] for edge in load(result.path)["jobDependencies"]}
    assert edges["all-start"] == ["all", "all-release-3"]
    again = read_pegasus(result.path).workflow
    assert again.parents == result.workflow.parents
    assert not any(task.environment for task in again.tasks.values())


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"is_shared": False}, "sharedFileSystem: true"), ({"container": "docker"}, "singularity")],
)
def test_what_cannot_start_early_is_kept_with_what_it_needs(tmp_path, options, reason):
    assert reason in transformed(tmp_path, **options).plan.kept[0].reason


def test_a_container_gets_a_wrapper_that_is_staged_with_it(tmp_path):
    catalog = load(transformed(tmp_path, container="singularity").path)["transformationCatalog"]
    [bundle] = tmp_path.glob("wfxform-wrap-*.sh")
    staged = {"name": "local", "pfn": str(bundle), "type": "stageable", "container": "box"}
    assert [entry["sites"] for entry in catalog["transformations"]] == [[staged]] * 3
    assert [container["name"] for container in catalog["containers"]] == ["box"]


@pytest.mark.parametrize("has_tar", [True, False])
def test_that_wrapper_runs_without_python_and_if_it_cannot_the_task_still_does(tmp_path, has_tar):
    need_root()
    require("busybox")
    image = bare_image(tmp_path / "image")
    (image / "w.sh").write_bytes(make_bundle()[1])
    if not has_tar:
        (image / "bin/sh").unlink()  # BusyBox's own would find its tar anyway.
        (image / "bin/sh").symlink_to("bash")
        (image / "bin/tar").unlink()
    enter = f'mount --rbind /proc {image}/proc && mount --rbind /dev {image}/dev && chroot "$@"'
    words = ["/bin/sh", "/w.sh", "finish", "--spool=/tmp/s", "--", "echo", "two words"]
    command = ["unshare", "--mount", "sh", "-c", enter, "-", image, *words]
    (image / "metadata").touch()
    env = os.environ | {"PEGASUS_WF_UUID": "1", "KICKSTART_METADATA": "/metadata"}
    env[OUTCOME_VARIABLE] = "1"
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, env=env)
    assert (done.returncode, done.stdout, done.stderr) == (0, "two words\n", "")
    assert ("wfxform.adopted=no" in (image / "metadata").read_text()) == has_tar
    assert (image / "tmp/s/outcome").exists() == has_tar
