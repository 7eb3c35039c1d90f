import pytest

from wfxform.api.inspect import inspect
from wfxform.engines.slurm import values
from wfxform.model.batch import NodeType, Partition
from wfxform.model.errors import BadInput
from wfxform.sim.job_queue.conditions import load_slurm_conf

CONF = """# A site's file
ClusterName=site
priorityweightage = 500   # PriorityWeightAge=9
PriorityWeightFairshare=2000 PriorityWeightQOS=0
PriorityWeightTRES=CPU=1000,GRES/gpu=3000
PriorityDecayHalfLife=14-0
PriorityMaxAge=90
PriorityFlags=NO_FAIR_TREE,small_relative_to_time
PriorityFavorSmall=YES
SelectTypeParameters=CR_Socket_Memory
Include nodes.conf
NodeSet=cards Feature=a100
PartitionName=DEFAULT PriorityJobFactor=5
PartitionName=cpu Nodes=c[01-03],c10 Default=YES
PartitionName=gpu Nodes=cards \\
    PriorityTier=2
"""
NODES = """NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=1000
NodeName=c[01-03,10]
NodeName=g[1-2]n[1-2] CPUs=16 Gres=gpu:a100:2(S:0),gpu:t4:1,mps:400 Feature="ib,a100"
NodeName=login
"""


@pytest.fixture
def conf(tmp_path):
    (tmp_path / "nodes.conf").write_text(NODES)
    (tmp_path / "slurm.conf").write_text(CONF)
    return tmp_path / "slurm.conf"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_weights_nodes_and_partitions_are_read_as_slurm_reads_them(conf, newline):
    conf.write_text(CONF, newline=newline)
    found = load_slurm_conf(conf)
    settings = found.priorities
    assert (settings.age, settings.fair_share, settings.size) == (500, 2000, 0)
    assert (settings.half_life_s, settings.max_age_s) == (14 * 86_400, 5400)
    assert settings.favour_small and settings.flags == {"NO_FAIR_TREE", "SMALL_RELATIVE_TO_TIME"}
    assert settings.partitions == {"cpu": Partition(5, 1), "gpu": Partition(5, 2)}
    assert found.site.node_types == (
        NodeType(4, 32, 2, 1000 << 20, 0, frozenset({"cpu"})),
        NodeType(4, 16, 2, 1000 << 20, 3, frozenset({"gpu"})),
    )
    assert (found.site.procs, found.site.grain) == (192, "socket")
    assert found.notes == ("PriorityWeightTRES is set in slurm.conf, but is not modelled.",)
    assert inspect(conf).kind == "slurm-conf"


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("PriorityWeightAge=1,000", "PriorityWeightAge: '1,000' is not a whole number"),
        ("PriorityMaxAge=a week", "PriorityMaxAge: 'a' is no time"),
        ("NodeName=n[9-1]", "no range of hosts"),
        ("NodeName=n[1-999999999]", "more than 100,000 hosts"),
        ("NodeName=n CPUs=0", "CPUs: '0' is not"),
        ("Include missing.conf", "includes missing.conf, which is not there"),
        ("Include slurm.conf", "includes slurm.conf again"),
    ],
)
def test_bad_line_is_named(conf, line, problem):
    conf.write_text(f"ClusterName=site\n{line}\n")
    with pytest.raises(BadInput, match=f"slurm.conf:2: .*{problem}"):
        load_slurm_conf(conf)


@pytest.mark.parametrize(
    ("text", "time_s"),
    {"5": 300, "5:07": 307, "1:05:07": 3907, "2-1": 176_400, "2-1:05": 176_700}.items(),
)
def test_times_are_read_in_each_form_of_sbatchs_manual(text, time_s):
    assert values.time_s(text) == time_s
