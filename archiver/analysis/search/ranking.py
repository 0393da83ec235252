"""The order of the pages that match. It does not depend on how many are asked for."""

from typing import Any

import numpy as np

from archiver.analysis.search.endings import any_of
from archiver.analysis.search.matching import Matches
from archiver.analysis.search.storage.tables import Array, marked
from archiver.analysis.search.storage.words import SCHEMA, Query

FIELDS = {"title": 2.0, "headings": 0.7, "text": 1.0, "margins": 0.1}
IN_ORDER = {"title": 2.0, "headings": 1.0}  # for all the words, as they were typed
LINKS = 0.4  # the most that links add, where the best text has 1
HEAD = 100  # pages whose text and links are weighed together; the rest follow by text, then by links


def ranked(matches: Matches, count: int) -> tuple[Array, dict[int, int]]:
    """The first `count` pages, and the best text of those that match by their own words."""
    pages, texts, scores = _by_text(matches, max(count, HEAD))
    links = _link_scores(matches)
    # Links alone put a page in the head only if it has no text that matches.
    rest = np.flatnonzero(matches.pages & ~matches.view.pages_with(matches.by_text))
    rest = _best(rest, links[rest], max(count, HEAD))
    head = np.concatenate([pages[:HEAD], rest[:HEAD]])
    weights = links[head]
    if len(pages):
        weights[: len(pages[:HEAD])] += scores[:HEAD] / (scores[0] or 1)
    order = np.concatenate([head[np.argsort(-weights, kind="stable")], pages[HEAD:], rest[HEAD:]])
    named = np.unique(matches.view.page[matches.by_address])
    order = np.concatenate([named, order[~np.isin(order, named)]])
    return order[:count], dict(zip(pages.tolist(), texts.tolist(), strict=True))


def _best(pages: Array, scores: Array, count: int) -> Array:
    if len(pages) > count:
        kept = scores >= np.partition(scores, -count)[-count]
        pages, scores = pages[kept], scores[kept]
    return np.asarray(pages[np.argsort(-scores, kind="stable")[:count]])


def _link_scores(matches: Matches) -> Array:
    """Only a page's best link counts for a term, so repeating it in a menu adds nothing."""
    scores = np.zeros(len(matches.view.pages), "f4")
    for term in matches.wanted:
        best = np.zeros_like(scores)
        np.maximum.at(best, matches.links[term].target, matches.links[term].weight)
        scores += best
    np.minimum(scores, 1, out=scores)
    scores *= LINKS
    return scores


def _by_text(matches: Matches, count: int) -> tuple[Array, Array, Array]:
    """The best pages, each with its best text and the score of that."""
    view, index = matches.view, matches.view.index.texts
    page, text = view.page[matches.by_text], view.text[matches.by_text]
    among = np.flatnonzero(marked(text, index.count))
    query, limit = _scoring(matches), 4 * count
    while True:
        # Tantivy does not know the filters. Ask for more until enough pass, or name all that do.
        is_last = limit * 4 >= len(among)
        if is_last:
            texts, scores = index.best(query.or_should_match(_EVERY), len(among), among)
        else:
            texts, scores = index.best(query if matches.wanted else _EVERY, limit)
        rank = np.zeros(index.count, "i4")
        rank[texts] = np.arange(1, len(texts) + 1)
        rows = np.flatnonzero(marked(texts, index.count).take(text))
        rows = rows[np.argsort(rank[text[rows]], kind="stable")]
        rows = rows[np.sort(np.unique(page[rows], return_index=True)[1])][:count]
        if len(rows) == count or is_last:
            return page[rows], text[rows], scores[rank[text[rows]] - 1]
        limit *= 8


def _scoring(matches: Matches) -> Any:
    queries = [
        Query.boost_query(matches.terms[term].in_field(field), weight)
        for term in matches.wanted
        for field, weight in FIELDS.items()
    ]
    if len(words := [word for term in matches.wanted for word in term.words]) > 1:
        queries += [
            Query.boost_query(Query.phrase_query(SCHEMA, field, words), weight)
            for field, weight in IN_ORDER.items()
        ]
    return any_of(queries)


_EVERY = Query.const_score_query(Query.all_query(), 0.0)
