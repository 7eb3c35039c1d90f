import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wfxform.labels.k_means import distances, k_means, silhouette


@settings(max_examples=30)
@given(st.lists(st.integers(1, 20), min_size=2, max_size=6), st.integers(0, 1000))
def test_clusters_that_lie_far_apart_are_found(sizes, seed):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    points = 100.0 * truth[:, None] + np.random.default_rng(seed).uniform(size=(len(truth), 3))
    found = k_means(points, len(sizes))
    assert ((found[:, None] == found) == (truth[:, None] == truth)).all()


def test_the_silhouette_follows_its_definition_and_scores_a_lone_point_as_nothing():
    apart = distances(np.array([[0.0], [2.0], [10.0]]))
    expected = ((10 - 2) / 10 + (8 - 2) / 8 + 0) / 3
    assert silhouette(apart, np.array([0, 0, 1])) == pytest.approx(expected)
    assert silhouette(apart, np.array([0, 0, 0])) == -1
