from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from archiver.analysis.captures.period import Period
from archiver.collection.warc.reader import record_at
from archiver.errors import ArchiverError
from support.command import answered
from support.history import collection_of, head

PDF = (b"%PDF-1.4", head("Application/PDF"))


@pytest.fixture
def collection(tmp_path):
    old = {"http://www.a.co.uk:81/": "old", "http://b.nl/x.pdf": PDF}
    new = {"http://b.nl/x.pdf": PDF, "http://b.nl/gone": (b"no", head(status="404 Not Found"))}
    return collection_of(tmp_path / "c", {"old 2008-12-31T23:59:59.5": old, "new 2024-01-01": new})


def table(collection, *options):
    out = collection.root.parent / "out"
    result = answered("captures", collection.root, "--out", out, *options, "--json")
    rows = pq.read_table(out).to_pylist()
    assert result["captures"] == len(rows)
    return sorted(rows, key=lambda row: (row["crawl_time"], row["url"]))


def test_each_capture_has_a_row_that_leads_to_its_record(collection):
    rows = table(collection)
    names = ("host", "domain", "status", "mime", "is_revisit", "crawl")
    assert [tuple(map(row.get, names)) for row in rows] == [
        ("b.nl", "b.nl", 200, "application/pdf", False, "old"),
        ("www.a.co.uk", "a.co.uk", 200, "text/html", False, "old"),
        ("b.nl", "b.nl", 404, "text/html", False, "new"),
        ("b.nl", "b.nl", 200, "application/pdf", True, "new"),
    ]
    assert rows[0]["crawl_time"] == datetime(2008, 12, 31, 23, 59, 59, tzinfo=UTC)
    for row in rows:
        with collection.read_warc(row["warc"]) as file:
            record = record_at(file, row["offset"])
        found = record.url, record.fields["warc-payload-digest"], record.end - record.offset
        assert found == (row["url"], row["digest"], row["length"])


def test_a_period_or_a_harvest_keeps_its_own_and_still_knows_a_revisits_type(collection):
    everything = table(collection)
    assert table(collection, "--to", "2008") == table(collection, "--crawl", "old") == everything[:2]
    assert table(collection, "--from", "2009") == table(collection, "--crawl", "new") == everything[2:]
    assert table(collection, "--from", "2009", "--to", "2023-12") == []
    with pytest.raises(ArchiverError, match=r"no harvest older\. It has new, old"):
        table(collection, "--crawl", "older")


def test_a_takedown_leaves_the_table_at_the_next_run(collection):
    assert len(table(collection)) == 4
    (collection.root / "takedown.txt").write_text("http://b.nl/x.pdf\n")
    assert [row["url"] for row in table(collection)] == ["http://www.a.co.uk:81/", "http://b.nl/gone"]


def test_a_damaged_index_is_named_and_the_last_table_stays(collection, tmp_path):
    table(collection)
    collection.index_path(collection.sealed_warcs()[1]).write_text("nl,b)/ 2024 {}\n")
    with pytest.raises(ArchiverError, match=r"cdxj is missing or damaged"):
        table(collection)
    assert len(pq.read_table(tmp_path / "out")) == 4


def test_it_is_not_written_among_link_records(collection, tmp_path):
    (tmp_path / "other.parquet").touch()
    for out, cause in ((collection.links, "own files"), (tmp_path, "mixed up")):
        with pytest.raises(ArchiverError, match=cause):
            answered("captures", collection.root, "--out", out)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2008", "2008-01-01T00:00:00Z", "2008-12-31T23:59:59Z"),
        ("2008-02", "2008-02-01T00:00:00Z", "2008-02-29T23:59:59Z"),
        ("200812", "2008-12-01T00:00:00Z", "2008-12-31T23:59:59Z"),
        ("2008-04-30", "2008-04-30T00:00:00Z", "2008-04-30T23:59:59Z"),
        ("2008-04-30T20:48:25Z", "2008-04-30T20:48:25Z", "2008-04-30T20:48:25Z"),
        ("20080430204825", "2008-04-30T20:48:25Z", "2008-04-30T20:48:25Z"),
    ],
)
def test_a_date_counts_in_full(text, first, last):
    assert Period.parse(text, text).document() == {"from": first, "to": last, "crawls": []}


@pytest.mark.parametrize("text", ["", "last year", "2008-13", "30-04-2008", "0000", "2008-04-30T20:00+02:00"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(ArchiverError, match="is not a date"):
        Period.parse(text, None)
