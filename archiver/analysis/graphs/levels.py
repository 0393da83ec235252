"""From pages to hosts or pay-level domains, which come in the order of their names, without self-loops."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archiver.analysis.database import DEFAULT_MEMORY, LEAST_MEMORY, one, open_database
from archiver.analysis.graphs.graph import Graph, Nodes
from archiver.analysis.graphs.memory import BASE_BYTES, Budget
from archiver.analysis.graphs.sources.reader import Reader
from archiver.errors import ArchiverError
from archiver.web.urls.domains import domain_of

Level = Literal["page", "host", "pld"]

_HOST = r"^\s*(?:[A-Za-z][A-Za-z0-9+.-]*://(?:[^/?#]*@)?)?(?P<host>\[[^\]/]*\]|[^/?#:\s]*)"
_BARE_HOST = r"^([\pL\pN_-]+(\.[\pL\pN_-]+)+\.?|localhost|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?(/|$)"

_NODES = """
CREATE TABLE hosts AS
    SELECT url_host(url) AS host, bool_or(url IN (SELECT url FROM noted WHERE role = 'fetched')) AS crawled
    FROM (SELECT source AS url FROM arcs UNION SELECT target FROM arcs UNION
          (SELECT url FROM noted WHERE role = 'page' EXCEPT SELECT url FROM noted WHERE role = 'stylesheet'))
    GROUP BY host HAVING host IS NOT NULL;
CREATE TABLE nodes AS
    SELECT host, name, crawled, (dense_rank() OVER (ORDER BY name) - 1)::INTEGER AS number
    FROM (SELECT *, {name} AS name FROM hosts);
CREATE TABLE weighted AS
    SELECT s.number AS source, t.number AS target, count(*) AS weight, min(first), max(last)
    FROM (SELECT source, target, min(micros) AS first, max(micros) AS last FROM arcs
          WHERE url_host(source) != url_host(target) GROUP BY ALL) a
    JOIN nodes s ON s.host = url_host(a.source) JOIN nodes t ON t.host = url_host(a.target)
    WHERE s.number != t.number GROUP BY ALL;
DROP TABLE arcs; DROP TABLE noted;
"""


def groups_of(graph: Graph, level: Level) -> tuple[Nodes, Any]:
    """The group of each node, and the groups' names. URLs without a host, as of mail, share the name ""."""
    if level == "page":
        return np.arange(graph.nodes, dtype=np.int32), graph.labels
    hosts = _hosts(graph).dictionary_encode()
    names = hosts.dictionary
    if level == "pld":
        names = pa.array(map(domain_of, names.to_pylist()), pa.large_string())
    labels = pc.unique(names).sort()
    return pc.index_in(names, labels).to_numpy()[hosts.indices.to_numpy()], labels


def collapse(graph: Graph, level: Level) -> Graph:
    groups, labels = groups_of(graph, level)
    sources, targets = np.repeat(groups, graph.out_degrees()), groups[graph.targets]
    leaves = sources != targets
    keys, weights = np.unique(
        sources[leaves].astype(np.int64) * len(labels) + targets[leaves], return_counts=True
    )
    sources, targets = (ends.astype(np.int32) for ends in np.divmod(keys, len(labels)))
    crawled = np.bincount(groups[graph.crawled], minlength=len(labels)) > 0
    whole = replace(Graph.from_arcs(sources, targets, labels, "names", crawled), weights=weights)
    return whole.induced(pc.not_equal(labels, "").to_numpy(zero_copy_only=False))


def collapse_records(reader: Reader, level: Level, budget: Budget) -> Graph:
    """The links between pages stay in DuckDB, which spills to disk."""
    budget.check(0, 0, 0)
    with open_database(min(max((budget.limit - BASE_BYTES) // 2, LEAST_MEMORY), DEFAULT_MEMORY)) as db:
        db.execute("CREATE TABLE arcs (source TEXT, target TEXT, micros BIGINT)")
        db.execute("CREATE TABLE noted (url TEXT, role TEXT)")

        def note(role: str, urls: Any) -> None:
            db.from_arrow(pa.table({"url": urls, "role": pa.repeat(role, len(urls))})).insert_into("noted")

        for links in reader.records(note):
            db.from_arrow(pa.table(list(links), ["source", "target", "micros"])).insert_into("arcs")
        db.execute(_NODES.format(name="host" if level == "host" else "registered_domain(host)"))
        nodes = pa.table(
            db.sql("SELECT name, bool_or(crawled) FROM nodes GROUP BY name, number ORDER BY number")
        )
        budget.check(len(nodes), one(db, "SELECT count(*) FROM weighted"), nodes[0].nbytes)
        arcs = pa.table(db.sql("FROM weighted ORDER BY source, target"))
    sources, targets, weights = (column.to_numpy() for column in arcs.columns[:3])
    dates = np.stack([column.to_numpy() for column in arcs.columns[3:]])
    labels = nodes[0].cast(pa.large_string()).combine_chunks()
    graph = Graph.from_arcs(sources, targets, labels, "names", nodes[1].to_numpy())
    return replace(graph, weights=weights, dates=dates if reader.is_dated else None)


def _hosts(graph: Graph) -> Any:
    if graph.naming == "numbers":
        raise ArchiverError("the nodes of this graph are numbers, not URLs, so it has no hosts or PLDs")
    labels = graph.labels.cast(pa.large_string())
    if graph.naming == "names":
        if others := labels.filter(pc.invert(pc.match_substring_regex(labels, _BARE_HOST))):
            raise ArchiverError(
                f"this graph has no hosts or PLDs: its node {others[0].as_py()[:200]!r} is no URL or host"
            )
    else:
        labels = pc.if_else(pc.match_substring_regex(labels, "^[^/:]*://"), labels, "")
    return pc.utf8_rtrim(pc.utf8_lower(pc.extract_regex(labels, _HOST).field("host")), ".")
