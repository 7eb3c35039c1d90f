"""The transformed workflow, run for real, gives the original's bytes."""

import shutil

import pytest

from tests.engines.pegasus.samples import gather, job, save, tool, tools
from tests.engines.support import chain_of_streams, until, write_workflow
from tests.support import wfxform_json

ODD = ["a b", "-x", "@y", "100%20", "it's", "é$z", "new\nline"]


@pytest.mark.parametrize("kind", ["installed", "stageable"])
@pytest.mark.parametrize("parts", [ODD, [f"{'long' * 60}{n}" for n in range(140)]], ids=len)
def test_chained_reducers_give_the_same_bytes_whatever_their_files_are_called(
    tmp_path, kind, parts
):
    # Each reducer has a producer that waits until the early run has begun.
    begun = until("[ -e .wfxform/$0/lease.0 ]")
    writer = ["-c", f'{begun}; for f; do echo "$f" > "./$f"; done', "first"]
    halves = parts[::2], parts[1::2]
    jobs = [job(f"p{n}", "sh", [], half, [*writer, *half]) for n, half in enumerate(halves)]
    jobs.append(job("first", "cat", parts, ["all"], [f"./{p}" for p in parts], stdout="all"))
    jobs.append(job("wait", "sh", [], ["none"], ["-c", f"{begun}; : > none", "second"]))
    rest = [parts[0], "none"]
    jobs.append(job("second", "cat", [*rest, "all"], ["end"], ["-", *rest], stdout="end"))
    jobs[-1]["stdin"] = "all"
    catalog = tools(tool("cat", shutil.which("cat"), kind))
    source = save(tmp_path / "w.yml", gather(jobs=jobs, transformationCatalog=catalog))
    early = tmp_path / "there/early.yml"

    assert wfxform_json("transform", source, "--split", "cat", "-o", early)["split"] == [
        "first",
        "second",
    ]
    report = wfxform_json("run", early, "--dir", tmp_path / "run", "--slots", 5)
    expected = "".join(f"{part}\n" for part in (*parts, parts[0]))
    assert (tmp_path / "run/output/end").read_text() == expected
    assert sorted(report["adopted"]) == ["first", "second"]


def test_three_tasks_stream_at_once_on_two_slots(tmp_path):
    source, early = write_workflow(tmp_path, *chain_of_streams()), tmp_path / "early.yml"
    plan = wfxform_json("transform", source, "--stream", "tr", "--stream", "c", "-o", early)
    assert plan["split"] == plan["streamed"] == ["b", "c"]
    report = wfxform_json("run", early, "--dir", tmp_path / "run", "--slots", 2)
    assert report["adopted"] == ["b", "c"]
    assert (tmp_path / "run/output/c").read_text() == "ONE\nTWO\n"
