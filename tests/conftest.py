from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import settings

from tests.cluster.support import PRIVATE_TMP, started
from tests.support import SHARED

pytest.register_assert_rewrite("tests.wrapper.support")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the shared corpus is not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def mini_clusters():
    """An engine's cluster, started at its first use. Each pytest process has its own."""
    with ExitStack() as running:
        yield cache(
            lambda engine: running.enter_context(
                started(engine, slots=(1, 3, 8), config=PRIVATE_TMP * (engine == "condor"))
            )
        )


@pytest.fixture
def condor(mini_clusters):
    with mini_clusters("condor").borrowed() as cluster:
        yield cluster


@pytest.fixture
def slurm(mini_clusters):
    with mini_clusters("slurm").borrowed() as cluster:
        yield cluster


@pytest.fixture(params=["condor", "slurm"])
def mini_cluster(request):
    return request.getfixturevalue(request.param)
