import gzip
import os
import random
import subprocess
import sys
import threading
import tracemalloc
import uuid
from datetime import UTC, datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from warcio.archiveiterator import ArchiveIterator

from archiver.collection.indexes import links, sorting
from archiver.collection.warc.reader import parse_fields
from archiver.collection.writing.recovery import recover
from archiver.collection.writing.writer import ArchiveWriter, Provenance
from archiver.curation.integrity.verify import verify
from archiver.errors import ArchiverError
from support.captures import (
    BINARY,
    HTML,
    exchange,
    harvest,
    index_entries,
    indexed_pages,
    leftovers,
    link_rows,
    page,
    records,
    store,
    writer_for,
)
from support.collection import full_disk

CHUNKED = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"
GZIPPED = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n"


def unusual():
    return [
        exchange("http://a.example/latin", b"x", b"HTTP/1.0 200 Ok\xe9\r\nX-naam:  caf\xe9 \xc3\xa9\r\n\r\n"),
        exchange("http://a.example/chunks", b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n", CHUNKED, payload=b"abc"),
        exchange("http://a.example/gzip", gzip.compress(b"<a href=/in>in</a>"), GZIPPED),
        exchange("http://a.example/cut", b"<a href=/a>a</a><a hr", truncated="length"),
        exchange("http://a.example/empty", b"", b"HTTP/1.1 302 Found\r\nLocation: /there\r\n\r\n"),
        exchange("http://a.example/large", random.randbytes(700_000), BINARY),
    ]


def malformed():
    return [
        exchange("http://a.example/lf", b"<a href=/a>a</a>", b"HTTP/1.1 200\nContent-Type: text/html\n\n"),
        exchange("http://a.example/half-chunk", b"9\r\nabc", CHUNKED, payload=b"abc", truncated="time"),
        exchange("http://a.example/half-head", b"", b"HTTP/1.1 404 No\r\nConte", truncated="disconnect"),
        exchange("http://a.example/no-head", b"<html><a href=/a>a</a>", b""),
        exchange("http://a.example/surrogate", b"<a href=/&#xD800;>&#xD800; \xed\xa0\x80</a>"),
        exchange("http://a.example/utf-16", "<a href=/a>\ud800</a>".encode("utf-16", "surrogatepass")),
        exchange("http://a.example/mime", b"x", b'HTTP/1.1 200 OK\r\nContent-Type: "\\\x00\xff\r\n\r\n'),
    ]


def test_the_records_of_a_capture(collection):
    capture = exchange("http://a.example/", b"hi", truncated="time", notes=("old-tls", "slow"))
    [position] = harvest(collection, [capture])
    found = info, request, response, metadata = records(collection.warc_path(position.warc))

    assert [record.kind for record in found] == ["warcinfo", "request", "response", "metadata"]
    assert position.end == metadata.end
    assert info.fields["warc-filename"] == position.warc
    assert list(parse_fields(info.block.read().decode())) == ["software", "format", "conformsto", "operator"]
    assert request.block.read() == capture.request
    assert response.fields == {
        "warc-type": "response",
        "warc-record-id": request.fields["warc-concurrent-to"],
        "warc-concurrent-to": request.fields["warc-record-id"],
        "warc-warcinfo-id": info.fields["warc-record-id"],
        "warc-target-uri": "http://a.example/",
        "warc-date": "2025-03-01T12:00:00.250000Z",
        "warc-ip-address": "192.0.2.1",
        "warc-truncated": "time",
        "warc-payload-digest": capture.payload_digest,
        "warc-block-digest": capture.block_digest,
        "content-type": "application/http; msgtype=response",
        "content-length": str(capture.size),
    }
    assert metadata.fields["warc-concurrent-to"] == response.fields["warc-record-id"]
    assert metadata.block.read() == (
        b"via: http://a.example/via\r\nhopsFromSeed: LL\r\nseed: http://a.example/\r\nrole: page\r\n"
        b"fetchTimeMs: 125\r\nannotations: old-tls,slow\r\n"
    )
    ids = {uuid.UUID(record.fields["warc-record-id"].strip("<>")) for record in found}
    assert [record_id.version for record_id in ids] == [4] * 4
    assert leftovers(collection) == []


def test_responses_are_stored_byte_for_byte_where_the_index_says(collection):
    captures = {capture.url: capture for capture in unusual() + malformed()}
    harvest(collection, captures.values())
    for entry in index_entries(collection):
        with collection.warc_path(entry["filename"]).open("rb") as file:
            file.seek(int(entry["offset"]))
            reader = ArchiveIterator(file, no_record_parse=True)
            assert next(reader).raw_stream.read() == captures.pop(entry["url"]).response.getvalue()
            assert reader.get_record_length() == int(entry["length"])
    assert not captures
    assert verify(collection).problems == []


def test_fastwarc_accepts_the_digests(collection):
    warc = collection.warc_path(harvest(collection, unusual())[0].warc)
    command = [Path(sys.executable).with_name("fastwarc"), "check", "-p", warc]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "19 records were verified successfully" in result.stdout


def test_text_cannot_add_a_field(collection):
    evil = "x\r\nEvil: 1\r\n\r\n"
    writer = ArchiveWriter(collection, "test", "0123abcd", {"operator": evil, evil: "é"})
    capture = exchange("http://a.example/ " + evil, b"", address=evil, notes=(evil,))
    position = writer.write(capture, Provenance(evil, evil, evil, "page"))
    writer.close(dict([position]))
    assert b"\nEvil" not in gzip.decompress(collection.warc_path(position.warc).read_bytes())
    assert verify(collection).problems == []


def test_an_index_line_and_link_records(collection):
    capture = page(0)
    capture.url = "https://www.a.example/Map/?b=1&a=2"
    [position] = harvest(collection, [capture])
    response = records(collection.warc_path(position.warc))[2]
    assert collection.index_path(position.warc).read_text() == (
        f'example,a)/map?a=2&b=1 20250301120000 {{"url": "{capture.url}", "mime": "text/html", '
        f'"status": "200", "digest": "{capture.payload_digest[5:]}", '
        f'"length": "{response.end - response.offset}", "offset": "{response.offset}", '
        f'"filename": "{position.warc}"}}\n'
    )
    rows = {row.pop("target_url"): row for row in link_rows(collection)}
    assert rows["https://www.a.example/1"] == {
        "source_url": capture.url,
        "anchor_text": "Verder é",
        "kind": "a",
        "crawl_time": datetime(2025, 3, 1, 12, 0, 0, 250000, UTC),
        "nofollow": False,
    }
    assert rows["https://b.example/"]["nofollow"]
    assert pq.read_schema(collection.links_path(position.warc)).metadata[b"archiver.format_version"] == b"1"


def test_a_warc_without_links_has_link_records_too(collection):
    [position] = harvest(collection, [exchange("http://a.example/", b"x", BINARY)])
    assert pq.read_table(collection.links_path(position.warc)).shape == (0, 6)


@pytest.mark.parametrize(("limit", "value"), [("ROW_GROUP_SIZE", 30), ("ROW_GROUP_TEXT", 1150)])
def test_the_index_and_links_spill_to_disk(collection, monkeypatch, limit, value):
    monkeypatch.setattr(sorting, "RUN_SIZE", 2000)
    monkeypatch.setattr(links, limit, value)
    warc = harvest(collection, map(page, random.sample(range(100), 100)))[0].warc
    lines = collection.index_path(warc).read_bytes().splitlines()
    assert lines == sorted(lines)
    assert indexed_pages(collection) == list(range(100))
    assert pq.read_metadata(collection.links_path(warc)).num_row_groups >= 10
    assert verify(collection).problems == leftovers(collection) == []


def test_a_large_body_is_written_and_verified_in_flat_memory(collection):
    harvest(collection, [page(0)])
    captures = [
        exchange("http://a.example/1", bytes(40 << 20), BINARY),
        exchange("http://a.example/2", random.randbytes(20 << 20), BINARY),
    ]
    tracemalloc.start()
    try:
        harvest(collection, captures)
        assert verify(collection).problems == []
        assert tracemalloc.get_traced_memory()[1] < 12 << 20
    finally:
        tracemalloc.stop()


def test_a_full_warc_stays_open_until_it_is_committed(collection):
    writer = writer_for(collection, max_size=1)
    assert collection.open_warcs() == []
    first, second, third = (store(writer, page(number)) for number in range(3))
    writer.seal({})
    assert collection.open_warcs() == [first.warc, second.warc, third.warc]
    writer.seal(dict([first, third]))
    assert collection.sealed_warcs() == [first.warc]
    writer.close(dict([second]))
    assert indexed_pages(collection) == [0, 1, 2]
    assert verify(collection).problems == leftovers(collection) == []


@pytest.mark.parametrize("max_size", [1, 10**9])
@pytest.mark.parametrize("kept", [0, 2])
def test_close_drops_what_was_not_committed(collection, kept, max_size):
    writer = writer_for(collection, max_size=max_size)
    positions = [store(writer, page(number)) for number in range(4)]
    writer.close(dict(positions[:kept]))
    assert indexed_pages(collection) == list(range(kept))
    assert len(link_rows(collection)) == 3 * kept
    assert verify(collection).problems == leftovers(collection) == []
    with pytest.raises(ArchiverError, match="closed"):
        store(writer, page(5))


def test_commits_run_beside_writes(collection):
    writer, written, finished = writer_for(collection, max_size=30_000), {}, threading.Event()

    def commit():
        while not finished.wait(0.001):
            committed = written.copy()
            writer.sync()
            writer.seal(committed)

    committer = threading.Thread(target=commit)
    committer.start()
    written.update(store(writer, page(number)) for number in range(300))
    finished.set()
    committer.join()
    writer.close(written)
    assert indexed_pages(collection) == list(range(300))
    assert verify(collection).problems == []


def test_sync_covers_full_warcs_and_their_folder(collection, monkeypatch):
    writer, synced = writer_for(collection, max_size=1), set()
    paths = [collection.open_path(store(writer, page(number)).warc) for number in range(2)]
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    writer.sync()
    writer.abandon()
    assert synced == {path.stat().st_ino for path in (*paths, collection.archive)}


def test_a_failed_sync_is_not_followed_by_a_good_one(collection, monkeypatch):
    def fail(_):
        raise OSError("Input/output error")

    writer = writer_for(collection)
    store(writer, page(0))
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(os, "fsync", fail)
        writer.sync()
    with pytest.raises(ArchiverError, match="sync failed"):
        writer.sync()
    writer.abandon()


def test_a_full_disk_stops_the_writer_and_keeps_earlier_captures(collection):
    writer = writer_for(collection)
    position = store(writer, page(0))
    with full_disk(50_000), pytest.raises(OSError):
        store(writer, exchange("http://a.example/1", random.randbytes(90_000), BINARY))
    with pytest.raises(ArchiverError, match="earlier write failed"):
        store(writer, page(2))
    writer.sync()
    writer.close(dict([position]))
    assert indexed_pages(collection) == [0]
    assert verify(collection).problems == leftovers(collection) == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("room", [100, 5000])  # not enough for the index, or for the link records
def test_a_full_disk_while_closing_leaves_the_warc_for_recovery(collection, room):
    writer = writer_for(collection)
    body = "".join(f"<a href=/{uuid.uuid4()}>a</a>" for _ in range(1000))
    position = store(writer, exchange("http://a.example/0", body.encode(), HTML))
    with full_disk(room), pytest.raises(OSError):
        writer.close(dict([position]))
    assert leftovers(collection) == [f"archive/{position.warc}.open"]
    recover(collection, dict([position]).get)
    assert len(link_rows(collection)) == 1000
    assert verify(collection).problems == []
