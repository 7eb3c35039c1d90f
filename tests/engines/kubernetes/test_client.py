"""Replies that the test's own API server does not send, or not soon."""

from wfxform.engines.kubernetes.client import _change
from wfxform.engines.kubernetes.objects import Pod


def test_a_bookmark_with_nulls_moves_the_watch_on():
    """Before Kubernetes 1.34, the time is null too."""
    line = (
        b'{"type":"BOOKMARK","object":{"kind":"Pod","spec":{"containers":null},"status":{},'
        b'"metadata":{"resourceVersion":"77","creationTimestamp":null}}}'
    )
    change, pod = _change(line, Pod)
    assert (change, pod.metadata.resource_version) == ("BOOKMARK", "77")
