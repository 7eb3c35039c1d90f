"""`verify` tests the promise of --stream on inputs that are written at a random pace."""

import pytest

from tests.engines.support import shell, write_workflow
from wfxform.api.verify import VerifyOptions, verify
from wfxform.checks.wording import describe_verification


@pytest.mark.parametrize(
    ("script", "verdict"), [("gzip -nc a", "identical"), ("stat -Lc %s a; cat a", "ours")]
)
def test_promise_of_stream(tmp_path, script, verdict):
    reader = shell("b", f"({script}) > b", reads="a", keeps="b")
    path = write_workflow(tmp_path, shell("a", "seq 200000 > a", writes="a"), reader)
    result = verify(path, VerifyOptions(shuffles=0), stream="b", tasks="b")
    [check] = result.checks
    assert result.verdict == verdict
    assert [run.adopted for run in check.early_runs if run.order == "streamed 1"] == [True]
    assert ("Drop its --stream" in describe_verification(result)) == (verdict == "ours")
