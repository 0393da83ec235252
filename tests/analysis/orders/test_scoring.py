import numpy as np
import pytest

from archiver.analysis.orders.scoring import OrderScorer, Threshold, importance_of
from archiver.errors import ArchiverError

IMPORTANCE = np.array([9, 5, 3, 3, 3, 1, 0, 99], np.float32)
REACHABLE = IMPORTANCE < 99


def test_backlinks_are_distinct_other_pages(graph_of):
    assert importance_of(graph_of("ab ab cb bb bc"), "backlinks").tolist() == [0, 2, 1]


def test_pagerank_by_hand(graph_of):
    """b has no links and passes its rank to both: a = 0.15 + 0.85 b / 2, and a + b = 2."""
    assert importance_of(graph_of("ab aa"), "pagerank") == pytest.approx([1 / 1.425, 2 - 1 / 1.425], 1e-5)


@pytest.mark.parametrize(
    ("fetched", "expected"),
    [
        ([0], 1),
        ([6, 0], 1 / 2),
        ([0, 1, 2], 1),
        ([0, 1, 4], 1),  # whichever of the tied pages
        ([2, 3, 4], 1 / 3),  # but they have only one place among the best three
        ([2, 3, 4, 0], 3 / 4),
        ([6, 5, 4, 3, 2, 1, 0], 1),
    ],
)
def test_crawl_and_stop(fetched, expected):
    assert OrderScorer(IMPORTANCE, REACHABLE, Threshold(0)).crawl_and_stop(np.array(fetched)) == expected


@pytest.mark.parametrize(
    ("threshold", "hot", "expected"),
    [
        (Threshold(3), 2, 1 / 2),
        (Threshold(2), 5, 3 / 5),
        (Threshold(40, is_percentage=True), 3, 2 / 3),
        (Threshold(1, is_percentage=True), 1, 0),
    ],
)
def test_crawl_and_stop_with_threshold(threshold, hot, expected):
    scorer = OrderScorer(IMPORTANCE, REACHABLE, threshold)
    assert (scorer.hot, scorer.with_threshold(np.array([6, 1, 3, 4]))) == (hot, expected)


def test_a_threshold_that_no_page_passes():
    with pytest.raises(ArchiverError, match="the best has 9"):
        OrderScorer(IMPORTANCE, REACHABLE, Threshold(9))
