"""A tantivy index of numbered documents. It has each word as written, but for case and accents."""

import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from archiver.analysis.extras import require
from archiver.analysis.search.storage.tables import Array, marked

tantivy = require("tantivy")
Query, Occur = tantivy.Query, tantivy.Occur

# Tantivy hands out hits one object at a time, but sums a column fast. So each document has one bit in a
# block, and the sums by block are a bitmap of all hits. A float holds this many bits exactly.
BITS = 52
HITS_FOR_A_SUM = 3  # which take as long to hand out
BLOCKS_AT_ONCE = 60_000  # an aggregation gives up to 65,000 sums

ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.remove_long(130))
    .filter(tantivy.Filter.lowercase())
    .filter(tantivy.Filter.ascii_fold())
    .build()
)


def _schema() -> Any:
    builder = tantivy.SchemaBuilder()
    for name in ("title", "headings", "text", "margins"):
        builder.add_text_field(name, stored=name != "headings", tokenizer_name="words")
    builder.add_text_field("language", tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field("number", indexed=True, fast=True)
    builder.add_unsigned_field("block", fast=True)
    builder.add_unsigned_field("bit", fast=True)
    return builder.build()


SCHEMA = _schema()


def whole(text: str) -> str:
    """Without the loose accents and soft hyphens that would cut a word in two."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.replace("\xad", ""))


def words_of(text: str) -> list[str]:
    return list(ANALYZER.analyze(whole(text.encode(errors="replace").decode())))


def _between(field: str, first: int, last: int) -> Any:
    return Query.range_query(SCHEMA, field, tantivy.FieldType.Unsigned, first, last)


def _with_analyzer(index: Any) -> Any:
    index.register_tokenizer("words", ANALYZER)
    index.config_reader("manual")
    return index


class WordWriter:
    def __init__(self, folder: Path, count: int, memory: int, threads: int) -> None:
        """Drops the documents from number `count` on, which a killed run left behind."""
        folder.mkdir(exist_ok=True)
        index = _with_analyzer(tantivy.Index(SCHEMA, str(folder)))
        self._writer = index.writer(memory * threads, threads)
        if index.searcher().num_docs > count:
            self._writer.delete_documents_by_query(_between("number", count, 1 << 62))
            self.commit()

    def add(self, number: int, **fields: Any) -> None:
        fields.update(number=number, block=number // BITS, bit=1 << number % BITS)
        self._writer.add_json(orjson.dumps(fields).decode())

    def commit(self) -> None:
        self._writer.commit()

    def close(self) -> None:
        self._writer.wait_merging_threads()


class Words:
    """The first `count` documents. A writer may have added more since."""

    def __init__(self, folder: Path, count: int) -> None:
        self.searcher = _with_analyzer(tantivy.Index.open(str(folder))).searcher()
        self.count = count
        if self.searcher.num_docs < count:
            raise ValueError(f"{folder} has lost documents")

    def matching(self, query: Any) -> Array:
        """Whether each document matches. One more False at the end answers for the number NONE."""
        found, everything = self._first(query, 1).count, self.searcher.num_docs
        if is_common := 2 * found > everything:  # such a word is found sooner by where it is not
            query, found = Query.all_query().and_must_not_match(query), everything - found
        if found * BITS > HITS_FOR_A_SUM * everything:
            mask = self._bitmap(query)
        else:
            numbers = np.array([number for number, _ in self._first(query, found or 1).hits], int)
            mask = marked(numbers[numbers < self.count], self.count + 1)
        mask ^= is_common
        mask[-1] = False
        return mask

    def _first(self, query: Any, limit: int) -> Any:
        return self.searcher.search(query, limit, order_by_field="number")

    def _bitmap(self, query: Any) -> Array:
        blocks = np.zeros(self.count // BITS + 1, "<u8")
        sums = {
            "histogram": {"field": "block", "interval": 1, "min_doc_count": 1},
            "aggs": {"bits": {"sum": {"field": "bit"}}},
        }
        for first in range(0, len(blocks), BLOCKS_AT_ONCE):
            last = min(first + BLOCKS_AT_ONCE, len(blocks)) - 1
            is_all = first == 0 and self.searcher.num_docs == self.count and last == len(blocks) - 1
            part = query if is_all else query.and_must_match(_between("block", first, last))
            buckets = self.searcher.aggregate(part, {"blocks": sums})["blocks"]["buckets"]
            blocks[[int(each["key"]) for each in buckets]] = [int(each["bits"]["value"]) for each in buckets]
        bits = np.unpackbits(blocks.view("u1").reshape(-1, 8), axis=1, count=BITS, bitorder="little")
        return bits.reshape(-1)[: self.count + 1].view(bool)

    def best(self, query: Any, limit: int, among: Array | None = None) -> tuple[Array, Array]:
        """The numbers and scores of the best documents."""
        if among is not None:
            only = Query.term_set_query(SCHEMA, "number", among.tolist())
            query = query.and_must_match(Query.const_score_query(only, 0.0))
        hits = self.searcher.search(query, max(limit, 1), count=False).hits
        numbers = np.array(self.searcher.fast_field_values("number", [hit[1] for hit in hits]), int)
        return numbers[numbers < self.count], np.array([hit[0] for hit in hits])[numbers < self.count]

    def stored(self, number: int) -> list[str]:
        """A document's title, text and margins."""
        query = Query.term_query(SCHEMA, "number", int(number))
        document = self.searcher.doc(self.searcher.search(query, 1, count=False).hits[0][1])
        return [document.get_first(name) or "" for name in ("title", "text", "margins")]
