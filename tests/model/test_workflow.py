import pytest

from wfxform.model.errors import BadInput
from wfxform.model.workflow import Task, Workflow


def workflow(**parents):
    tasks = {name: Task(name, name) for name in parents}
    return Workflow("w", tasks, {name: tuple(own) for name, own in parents.items()})


def test_the_networkx_graph_has_every_task_and_an_edge_from_parent_to_child():
    source = workflow(a="", b="a", c="ab", alone="")
    graph = source.to_networkx()
    assert dict(graph.nodes(data="task")) == source.tasks
    assert set(graph.edges) == {("a", "b"), ("a", "c"), ("b", "c")}


def test_a_cycle_is_named_in_the_direction_of_its_edges_without_the_tasks_after_it():
    with pytest.raises(BadInput, match=r"cycle: c -> a -> b -> c\."):
        _ = workflow(after="c", first="", a=["first", "c"], b="a", c="b").order
