"""What is read from a task's directory, and what is not."""

import os

import pytest

from tests.engines.kubernetes.samples import node, on_node, pod, scheduler_of, submit
from wfxform.engines.kubernetes.task_usage import ending_of, usage
from wfxform.model.resources import Consumption

TRACE = "nextflow.trace/v2\nrealtime=2500\n%cpu=2000\ncpu_model=A=1\nrchar=7\nwchar=3\npeak_rss=4\n"


def runtime_s(work_dir, root):
    """The pod itself takes 9 s."""
    ends = []
    scheduler = scheduler_of([node("a")], on_end=ends.append)
    submit(scheduler, on_node(pod("p"), "a"), work_dir=str(work_dir))
    scheduler.see_pod(on_node(pod("p"), "a", "Succeeded"), 9)
    return ending_of(ends[0], [root]).observation.runtime_s


@pytest.mark.parametrize("text", [TRACE, TRACE.replace("\n", "\r\n")])
def test_usage_is_read_in_nextflow_s_units(text):
    assert usage(text, 50) == (2.5, Consumption(5.0, 4096, 10, 50))


@pytest.mark.parametrize("text", ["", "realtime=\n%cpu=nan\nrchar=-4\npeak_rss=" + "9" * 400])
def test_what_is_no_figure_is_not_measured(text):
    assert usage(text, None) == (None, Consumption())


def test_only_regular_files_under_the_allowed_directory_are_read(tmp_path):
    root, outside = tmp_path / "work", tmp_path / "work-of-others"
    for folder in (root / "plain", root / "linked", root / "pipe", outside):
        folder.mkdir(parents=True)
    for folder in (root / "plain", outside):
        (folder / ".command.trace").write_text(TRACE)
    (root / "linked/.command.trace").symlink_to(outside / ".command.trace")
    (root / "away").symlink_to(outside)
    os.mkfifo(root / "pipe/.command.trace")
    assert runtime_s(root / "plain", root) == 2.5
    for name in ("linked", "away", "pipe", "../work-of-others", "absent", "a\0b"):
        assert runtime_s(root / name, root) == 9
