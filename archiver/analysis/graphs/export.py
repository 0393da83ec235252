"""A graph as GraphML, GEXF, Parquet or CSV. Arrow builds the text, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from archiver.analysis.graphs.centrality import pagerank
from archiver.analysis.graphs.graph import Graph
from archiver.analysis.graphs.sources.edge_text import COMMENT
from archiver.errors import ArchiverError
from archiver.files import output_file
from archiver.report.csv_files import CONTROLS

BATCH_ROWS = 1 << 16
TABLES = (".parquet", ".csv")
FORMATS = (".graphml", ".gexf", *TABLES)
DATES = ("first_seen", "last_seen")

_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_ENTITIES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\t": "&#9;",
    "\n": "&#10;",
    "\r": "&#13;",
}
_NOT_PLAIN_CELL = rf"^\s*[=+@-]|^[\t\r]|{COMMENT}"  # a formula to a spreadsheet, or a comment in an edge list

_GRAPHML = b"""<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="crawled" for="node" attr.name="crawled" attr.type="boolean"/>
<key id="pagerank" for="node" attr.name="pagerank" attr.type="double"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<key id="first_seen" for="edge" attr.name="first_seen" attr.type="string"/>
<key id="last_seen" for="edge" attr.name="last_seen" attr.type="string"/>
<graph edgedefault="directed">
"""
_GEXF = b"""<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
<graph defaultedgetype="directed" mode="static">
<attributes class="node">
<attribute id="crawled" title="crawled" type="boolean"/>
<attribute id="pagerank" title="pagerank" type="double"/>
</attributes>
<attributes class="edge">
<attribute id="first_seen" title="first_seen" type="string"/>
<attribute id="last_seen" title="last_seen" type="string"/>
</attributes>
<nodes>
"""


def format_of(path: Path, formats: tuple[str, ...] = FORMATS) -> str:
    if (suffix := path.suffix.lower()) not in formats:
        raise ArchiverError(f"cannot tell the format of {path}: end its name in one of {', '.join(formats)}")
    return suffix


def export_graph(graph: Graph, path: Path) -> None:
    """In the format of the suffix. Parquet and CSV hold the arcs only."""
    suffix = format_of(path)
    with output_file(path) as file:
        if suffix in TABLES:
            _write_table(file.buffer, suffix, _arcs(graph, _cells(graph, suffix), suffix == ".csv"))
        else:
            file.buffer.writelines(_graphml(graph) if suffix == ".graphml" else _gexf(graph))


def export_nodes(graph: Graph, path: Path) -> None:
    """The table that goes with the arcs in Parquet or CSV."""
    suffix = format_of(path, TABLES)
    cells = _cells(graph, suffix)
    with output_file(path) as file:
        _write_table(file.buffer, suffix, _nodes(graph, cells, cells))


def _nodes(graph: Graph, ids: Any, labels: Any) -> Iterator[Any]:
    columns = {"id": ids, "label": labels, "crawled": graph.crawled, "pagerank": pagerank(graph)[0]}
    table = pa.table(columns)
    return (table.slice(start, BATCH_ROWS) for start in range(0, graph.nodes or 1, BATCH_ROWS))


def _arcs(graph: Graph, ids: Any, as_text: bool = True) -> Iterator[Any]:
    sources = graph.sources()
    for start in range(0, graph.arcs or 1, BATCH_ROWS):
        part = slice(start, start + BATCH_ROWS)
        columns = {"source": ids.take(sources[part]), "target": ids.take(graph.targets[part])}
        if graph.weights is not None:
            columns["weight"] = graph.weights[part]
        if graph.dates is not None:
            for name, seconds in zip(DATES, graph.dates[:, part] // 1_000_000, strict=True):
                times = pa.array(seconds, pa.timestamp("s", "UTC"))
                columns[name] = pc.strftime(times, "%Y-%m-%dT%H:%M:%SZ") if as_text else times
        yield pa.table(columns)


def _cells(graph: Graph, suffix: str) -> Any:
    if suffix != ".csv" or graph.naming == "numbers":
        return graph.labels
    labels = pc.replace_substring_regex(graph.labels, CONTROLS, " ")
    marked = pc.utf8_replace_slice(labels, 0, 0, "'")
    return pc.if_else(pc.match_substring_regex(labels, _NOT_PLAIN_CELL), marked, labels)


def _write_table(file: BinaryIO, suffix: str, batches: Iterator[Any]) -> None:
    first = next(batches)
    with (pyarrow.csv.CSVWriter if suffix == ".csv" else pq.ParquetWriter)(file, first.schema) as writer:
        writer.write_table(first)
        for batch in batches:
            writer.write_table(batch)


def _graphml(graph: Graph) -> Iterator[Any]:
    ids = _xml_ids(graph)
    yield _GRAPHML
    node = (
        '<node id="{}"><data key="label">{}</data><data key="crawled">{}</data>'
        '<data key="pagerank">{}</data></node>\n'
    )
    yield from (_filled(node, batch.columns) for batch in _nodes(graph, ids, _escaped(graph.labels)))
    for batch in _arcs(graph, ids):
        data = "".join(f'<data key="{name}">{{}}</data>' for name in batch.column_names[2:])
        end = f">{data}</edge>\n" if data else "/>\n"
        yield _filled('<edge source="{}" target="{}"' + end, batch.columns)
    yield b"</graph>\n</graphml>\n"


def _gexf(graph: Graph) -> Iterator[Any]:
    ids = _xml_ids(graph)
    yield _GEXF
    node = (
        '<node id="{}" label="{}"><attvalues><attvalue for="crawled" value="{}"/>'
        '<attvalue for="pagerank" value="{}"/></attvalues></node>\n'
    )
    yield from (_filled(node, batch.columns) for batch in _nodes(graph, ids, _escaped(graph.labels)))
    yield b"</nodes>\n<edges>\n"
    edge = '<edge id="{}" source="{}" target="{}"' + ("" if graph.weights is None else ' weight="{}"')
    dates = "".join(f'<attvalue for="{name}" value="{{}}"/>' for name in DATES)
    edge += "/>\n" if graph.dates is None else f"><attvalues>{dates}</attvalues></edge>\n"
    for number, batch in enumerate(_arcs(graph, ids)):
        yield _filled(edge, [pa.chunked_array([np.arange(len(batch)) + number * BATCH_ROWS]), *batch.columns])
    yield b"</edges>\n</graph>\n</gexf>\n"


def _xml_ids(graph: Graph) -> Any:
    """GraphML allows no URL as an id."""
    return graph.labels if graph.naming == "numbers" else pa.array(np.arange(graph.nodes))


def _escaped(labels: Any) -> Any:
    text = pc.replace_substring_regex(labels.cast(pa.large_string()), _NOT_XML, "\ufffd")
    for character, entity in _ENTITIES.items():
        text = pc.replace_substring(text, character, entity)
    return text


def _filled(template: str, columns: list[Any]) -> Any:
    """The bytes of one line for each row, with its values in the place of the braces."""
    text = pa.large_string()
    first, *pieces = (pa.scalar(piece, text) for piece in template.split("{}"))
    parts = [
        part for column, piece in zip(columns, pieces, strict=True) for part in (column.cast(text), piece)
    ]
    lines = pc.binary_join_element_wise(first, *parts, pa.scalar("", text)).combine_chunks()
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    return pc.binary_join(whole, pa.scalar("", text))[0].as_buffer()
