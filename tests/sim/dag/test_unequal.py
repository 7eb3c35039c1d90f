import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.sim.graphs import checked, clusters, graph, plans, times, workflows
from wfxform.formats.cluster import read_cluster
from wfxform.model.cluster import Cluster, Machine
from wfxform.model.resources import Consumption, Neighbour, Speeds
from wfxform.model.workflow import Task
from wfxform.sim.dag.unequal import mix_of


@pytest.mark.parametrize(
    ("used", "mix"),
    [
        (None, (1, 0, 0)),
        (Consumption(cpu_s=40), (1, 0, 0)),
        (Consumption(cpu_s=2), (0.2, 0, 0.8)),
        (Consumption(cpu_s=10, io_bytes=3e9), (0.7, 0, 0.3)),
        (Consumption(cpu_s=10, peak_memory_bytes=2**30), (0.75, 0.25, 0)),
        (Consumption(io_bytes=1e15), (0, 0, 1)),
    ],
)
def test_the_mix_follows_from_the_record(used, mix):
    assert mix_of(Task("t", "t", runtime_s=10, consumption=used)) == pytest.approx(mix)


def test_each_share_goes_at_the_speed_of_its_resource():
    workflow = graph({"t": 10}, consumption={"t": Consumption(cpu_s=2)})
    machine = Machine("m", speed=2, speeds=Speeds(cpu=2, io=4))
    assert checked(workflow, Cluster((machine,))).makespan_s == pytest.approx((2 / 2 + 8 / 4) / 2)


def test_a_neighbour_slows_only_the_work_beside_it():
    workflow = graph({"a": 4, "b": 4, "c": 4}, {"b": ["a"], "c": ["b"]})
    machine = Machine("m", neighbour=Neighbour(2, from_s=2, until_s=10))
    assert times(checked(workflow, Cluster((machine,)))) == {
        "a": (0, 6),
        "b": (6, 12),
        "c": (12, 16),
    }


def test_the_cluster_file_states_both(tmp_path):
    (tmp_path / "c.yml").write_text("machines: [{io_speed: 3, neighbour: {slowdown: 2}}, {}]")
    first, second = read_cluster(tmp_path / "c.yml").machines
    assert (first.speeds, first.neighbour.slowdown) == (Speeds(io=3), 2)
    assert (second.speeds, second.neighbour) == (None, None)


def test_tasks_on_one_machine_slow_each_other_while_they_overlap(tmp_path):
    (tmp_path / "c.yml").write_text(
        "machines: [{cores: 2}]\ninterference: {cpu: {cpu: 1}, io: {cpu: 0.5}}"
    )
    cluster = read_cluster(tmp_path / "c.yml")
    assert times(checked(graph({"a": 2, "b": 5}), cluster)) == {"a": (0, 4), "b": (0, 7)}
    reading = graph({"a": 2, "b": 5}, consumption={"b": Consumption(cpu_s=0)})
    assert times(checked(reading, cluster)) == {"a": (0, 2), "b": (0, pytest.approx(17 / 3))}


@settings(max_examples=30)
@given(workflows(), clusters(), st.sampled_from(["fifo", "predictive"]), st.data())
def test_interference_breaks_no_rule(workflow, cluster, strategy, data):
    crowded = replace(cluster, interference={"cpu": {"cpu": 0.7}})
    assert checked(workflow, crowded, strategy, data.draw(plans(workflow))).spans
