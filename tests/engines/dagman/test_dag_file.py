"""Each statement of a .dag is read, named or refused."""

import re

import pytest

from wfxform.formats.records import read_record
from wfxform.model.errors import BadInput

FILES = {
    "main.dag": """\
JOB first a.sub DIR done
SPLICE both inner.dag DIR inner
JOB last {
    executable = /bin/true
    request_cpus = $(cores)
}
VARS last cores="3"
PARENT first \\
    CHILD both
PARENT both CHILD last
INCLUDE more.inc
JOB idle a.sub NOOP
FINAL tidy a.sub
RETRY ALL_NODES 2
PRIORITY last 7
MAXJOBS wide 2
SCRIPT POST first /bin/true
JOBSTATE_LOG states.log
""",
    "more.inc": "SUBMIT-DESCRIPTION quick {\nexecutable = /bin/true\nrequest_cpus = 2\n}\n"
    "JOB described quick\nJOB included two.sub\nSERVICE watch a.sub\n",
    "inner/inner.dag": "JOB a a.sub\nJOB b a.sub\nJOB c a.sub\nPARENT a CHILD b c\n",
    "two.sub": "executable = /bin/true\nqueue 2\n",
    "a.sub": "executable = /bin/true\nqueue\n",
    "done/a.sub": "executable = /bin/true\nrequest_cpus = 4\nqueue\n",
    "inner/a.sub": "executable = /bin/true\nrequest_cpus = 5\nqueue\n",
}


def write(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text)
    return directory / "main.dag"


def test_includes_splices_inline_jobs_and_special_nodes_are_read(tmp_path):
    record = read_record(write(tmp_path, FILES))
    tasks = record.workflow.tasks
    assert {name: (task.cores, *record.workflow.parents[name]) for name, task in tasks.items()} == {
        "first": (4,),
        "described": (2,),
        "included": (1,),
        "both+a": (5, "first"),
        "both+b": (5, "both+a"),
        "both+c": (5, "both+a"),
        "last": (3, "both+b", "both+c"),
        "idle": (1,),
        "tidy": (1, "last", "described", "included", "idle"),
    }
    assert (tasks["idle"].runtime_s, tasks["first"].runtime_s) == (0, None)
    assert (tasks["last"].retries, tasks["last"].priority, tasks["tidy"].retries) == (2, 7, None)
    assert record.skipped == {"SERVICE node": 1, "further jobs of a node that queues several": 1}
    assert record.notes == ("Statements not applied: MAXJOBS, SCRIPT.",)


def test_a_weak_edge_is_an_edge_and_a_tagged_description_ends_at_its_tag(tmp_path):
    text = "NODE a @=end\nrequest_cpus = 2\n@end\nJOB b b.sub\nWEAK PARENT a CHILD b\nDONE b"
    workflow = read_record(write(tmp_path, {"main.dag": text})).workflow
    assert (workflow.parents["b"], workflow.tasks["a"].cores) == (("a",), 2)
    assert workflow.tasks["b"].runtime_s == 0


def test_a_nodes_jobs_are_one_attempt_and_its_post_script_has_the_last_word(tmp_path):
    events = [
        "100 included EXECUTE 5.0",
        "101 included EXECUTE 5.1",
        "104 included JOB_TERMINATED 5.0",
        "109 included JOB_TERMINATED 5.1",
        "109 included JOB_FAILURE 1",
        "110 included POST_SCRIPT_SUCCESS 5.1",
        "111 first PRE_SCRIPT_FAILURE -",
    ]
    record = read_record(write(tmp_path, FILES | {"states.log": "\n".join(events)}))
    assert [(span.start_s, span.end_s, span.status) for span in record.trace.spans] == [(0, 9, 0)]
    assert record.skipped["attempt that ended in PRE_SCRIPT_FAILURE"] == 1


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("CONNECT a b", "the statement CONNECT is not one"),
        ("PARNET a CHILD a", "the statement PARNET"),
        ("REJECT", "REJECT marks"),
        ("INCLUDE main.dag", "takes in itself"),
        ("SPLICE s absent.dag", "absent.dag, which is not there"),
        ("JOB b {\nqueue", "no closing }"),
        ("RETRY a often", "whole number"),
        ("DONE b", "'b', which is not a node"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name_and_line(tmp_path, statement, problem):
    with pytest.raises(BadInput, match=rf"main\.dag:2: .*{problem}"):
        read_record(write(tmp_path, {"main.dag": f"JOB a a.sub\n{statement}\n"}))


def test_real_dagman_runs_the_nodes_that_are_read_and_in_their_order(condor):
    one_core = {name: re.sub(r"request_cpus.*\n", "", text) for name, text in FILES.items()}
    write(condor.directory, one_core)
    condor.run("condor_submit_dag", "main.dag")
    condor.run("condor_wait", "-wait", "140", "main.dag.dagman.log")
    record = read_record(condor.directory / "main.dag")
    spans = {span.task: span for span in record.trace.spans}
    assert len(spans) == len(record.trace.spans) and not record.trace.failed
    assert spans.keys() == record.workflow.tasks.keys() - {"idle"}
    for child, span in spans.items():
        parents = spans.keys() & record.workflow.parents[child]
        assert all(spans[parent].end_s <= span.start_s for parent in parents)
    assert record.makespan_s >= spans["tidy"].end_s
