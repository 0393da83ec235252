"""A graph from a collection, from link records or from an edge list."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archiver.analysis.captures.period import ALWAYS, Period
from archiver.analysis.captures.span import mixed_years
from archiver.analysis.graphs.graph import Graph
from archiver.analysis.graphs.levels import Level, collapse, collapse_records
from archiver.analysis.graphs.memory import Budget
from archiver.analysis.graphs.sources.numbering import number_arcs, tidy_labels
from archiver.analysis.graphs.sources.reader import Batches, Reader
from archiver.errors import ArchiverError


class Loaded(NamedTuple):
    graph: Graph
    period: dict[str, Any]  # what was asked for, and when the links were captured
    warnings: list[str]


def load_graph(
    path: Path,
    level: Level = "page",
    uncrawled: bool = True,
    *,
    memory: int | None = None,
    linkless: bool = False,
) -> Graph:
    """The graph of all times."""
    return load_period(path, ALWAYS, level, uncrawled, memory=memory, linkless=linkless).graph


def load_period(
    path: Path,
    period: Period,
    level: Level = "page",
    uncrawled: bool = True,
    *,
    memory: int | None = None,
    linkless: bool = False,
    dated: bool = False,
) -> Loaded:
    """Of link records, it takes the links and redirects between pages.

    With `linkless`, a crawled page without links is a node too, and an input without links is no error.
    A graph that would need more than `memory` bytes, by default what is free, is refused.
    Arcs between pages get their dates only with `dated`, since these take memory.
    """
    reader, budget = Reader(path, period), Budget.of(memory)
    try:
        if not reader.survey(budget):
            graph = _of_edge_list(reader, level, uncrawled, budget)
        else:
            is_paged = level == "page"
            graph = (
                _of_records(reader, linkless, dated, budget)
                if is_paged
                else collapse_records(reader, level, budget)
            )
            if not uncrawled:
                graph = graph.induced(graph.crawled)
        if not linkless and not reader.arcs:
            raise ValueError("it holds no links" + " of this period" * bool(period))
    except MemoryError as error:
        raise budget.refusal("it ran out while reading") from error
    except (OSError, ValueError, csv.Error, pa.ArrowException) as error:
        cause = error.strerror if isinstance(error, OSError) and error.filename else str(error)
        raise ArchiverError(
            f"cannot read a graph from {reader.path}: {' '.join(str(cause).split())}"
        ) from error
    pa.default_memory_pool().release_unused()
    span = reader.span.document()
    empty = "no link between pages was captured in this period" if period and not reader.arcs else None
    return Loaded(graph, span, list(filter(None, [mixed_years(span), empty, *reader.warnings])))


def _of_edge_list(reader: Reader, level: Level, uncrawled: bool, budget: Budget) -> Graph:
    arcs, naming = tidy_labels(number_arcs(reader.edges(), budget))
    graph = Graph.from_arcs(*arcs, naming)
    del arcs
    if not uncrawled:  # all that an edge list tells: a source must have been fetched
        graph = replace(graph, crawled=graph.out_degrees() > 0)
    if level != "page":
        graph = collapse(graph, level)
    return graph if uncrawled else graph.induced(graph.crawled)


def _of_records(reader: Reader, linkless: bool, dated: bool, budget: Budget) -> Graph:
    roles: dict[str, list[pa.Array]] = {"fetched": [], "page": [], "stylesheet": []}
    times = [np.empty(0, np.int64)]

    def ends() -> Batches:
        for sources, targets, micros in reader.records(lambda role, urls: roles[role].append(urls)):
            if dated:
                times.append(micros.to_numpy())
            yield sources, targets

    sources, targets, labels = number_arcs(ends(), budget)
    fetched, pages, stylesheets = (pa.chunked_array(urls, pa.large_string()) for urls in roles.values())
    if linkless:
        pages = pc.unique(pages)
        is_known = pc.or_(pc.is_in(pages, labels), pc.is_in(pages, stylesheets))
        labels = pa.concat_arrays([labels, pages.filter(pc.invert(is_known))])
        budget.check(len(labels), len(targets), labels.nbytes)
    crawled = pc.is_in(labels, fetched).to_numpy(zero_copy_only=False)
    graph = Graph.from_arcs(sources, targets, labels, "urls", crawled)
    return graph.dated(sources, targets, np.concatenate(times)) if dated and reader.is_dated else graph
