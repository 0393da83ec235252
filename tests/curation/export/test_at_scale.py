"""What makes a large collection quick must change no result."""

import gzip
import json
import random
import shutil
import sqlite3
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from zipfile import ZipFile

import pytest

from archiver import cores
from archiver.collection.indexes.catalog import NAME, Catalog
from archiver.collection.layout import Collection
from archiver.collection.warc import members
from archiver.collection.warc.records import Original, Provenance, Revisit
from archiver.curation import stretches
from archiver.curation.export import pages
from archiver.curation.export.exporter import export
from archiver.curation.integrity.repair import repair
from archiver.curation.integrity.verify import verify
from archiver.errors import ArchiverError
from support.captures import BINARY, NOON, contents, digest, exchange, flip, harvest, page, store, writer_for
from support.curator import answer
from support.validators import assert_valid_bag

A, B = "http://a.example/", "http://b.example/"
HEADS = [
    "<title>Één &amp;\n twee</title>",
    "<!-- <title>no</title> --><title>yes</title>",
    "<script>'<title>no</title>'</script><TITLE>yes</TITLE>",
    "<svg><title>no</title></svg>",
    "<p>early<title>late</title>",
    "<title>a <p>b</title>",
    "<title></title><title>second</title>",
    "<template><title>no</title></template><title>yes</title>",
]


@pytest.fixture
def collection(tmp_path):
    """A needs three captures of B, and one of B's is a WARC itself."""
    inner, collection = Collection.create(tmp_path / "inner"), Collection.create(tmp_path / "news")
    rng = random.Random(0)
    harvest(inner, [exchange(f"http://c.example/{n}", rng.randbytes(900)) for n in range(40)])
    original = Original(B + "logo", int(NOON * 1e6), digest(b"logo"))
    visits = [
        (B, B + "logo", b"logo", None),
        (B, B + "frame", b"<img src=inner><img src=secret>", None),
        (B, B + "inner", b"inner", None),
        (B, B + "secret", b"secret", None),
        (B, B + "secret/other", b"other secret", None),
        (B, B + "old.warc.gz", next(inner.archive.iterdir()).read_bytes(), None),
        *((B, f"{B}{n}", f"{head}<a href=/{n}>text</a>".encode(), None) for n, head in enumerate(HEADS * 2)),
        (A, A, b"<title>A</title><iframe src=//b.example/frame></iframe>", None),
        (A, A + "logo", b"logo", Revisit(original, [])),
    ]
    writer = writer_for(collection)
    for seed, url, body, revisit in visits:
        more = {"head": BINARY} if url.endswith(".gz") else {}
        request = b"GET / HTTP/1.1\r\nAuthorization: Basic aHVudGVyMg==\r\n\r\n"
        capture = exchange(url, body, request=request, **more)
        position = store(writer, capture, provenance=Provenance(seed, "L", seed, "page"), revisit=revisit)
    writer.close({position.warc: position.end})
    (collection.root / "takedown.txt").write_text(B + "secret*\n")
    return collection


def catalogued(collection):
    with closing(Catalog(collection)) as catalog:
        catalog.catch_up()
    return collection


def exported(collection, out, **options):
    """Without what has the time of the export, or only has to be unique."""
    result = export(collection, out, **options)._replace(path="")
    if options.get("as_bag"):
        return result, contents(Collection(out / "data"))
    with ZipFile(out) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if "datapackage" not in name}
    for name in ("pages/pages.jsonl", "pages/extraPages.jsonl"):
        files[name] = [json.loads(line) | {"id": ""} for line in files[name].splitlines()]
    return result, files


def share_out(monkeypatch, stretch):
    monkeypatch.setattr(stretches, "STRETCH_SIZE", stretch)
    monkeypatch.setattr(stretches, "MAX_INFLATED", 1000)
    monkeypatch.setattr(cores, "BYTES_PER_WORKER", 1)


@pytest.mark.slow
@pytest.mark.parametrize("stretch", [333, 5000])
def test_workers_export_what_one_process_does(collection, tmp_path, monkeypatch, stretch):
    alone = [exported(collection, tmp_path / f"alone-{as_bag}", as_bag=as_bag) for as_bag in (False, True)]
    share_out(monkeypatch, stretch)
    assert alone == [exported(collection, tmp_path / f"{as_bag}", as_bag=as_bag) for as_bag in (False, True)]


@pytest.mark.slow
def test_workers_find_the_damage_that_one_process_does(collection, tmp_path, monkeypatch):
    other = Collection.create(tmp_path / "other")
    harvest(other, map(page, range(20)))
    answer("import", shutil.copytree(other.archive, tmp_path / "theirs"), "--into", collection.root)
    [path] = collection.archive.glob("test-*-0123abcd.warc.gz")
    for offset in (1000, 3000, 20_000, path.stat().st_size - 2000, path.stat().st_size - 5):
        flip(path, offset)
    alone = verify(collection)
    assert sum("unreadable" in problem.cause for problem in alone.problems) == 5
    assert alone.counts["warcs"] == 2
    share_out(monkeypatch, 333)
    with ThreadPoolExecutor() as threads:
        assert threads.submit(verify, collection).result() == alone


def test_a_seed_found_by_the_catalog_is_the_seed_found_by_reading_all(collection, tmp_path):
    whole = exported(collection, tmp_path / "whole.wacz", seeds=[A])
    assert (whole[0].captures, whole[0].originals, whole[0].taken_down) == (5, 1, 1)
    before = contents(catalogued(collection)).keys()
    [path] = collection.archive.iterdir()
    flip(path, 20_000)  # in a capture that is not needed, and so not read
    assert exported(collection, tmp_path / "part.wacz", seeds=[A]) == whole
    assert contents(collection).keys() == before
    flip(path, path.stat().st_size - 30)
    with pytest.raises(ArchiverError, match="bad gzip data"):
        export(collection, tmp_path / "damaged.wacz", seeds=[A])


@pytest.mark.parametrize("harm", ["DELETE FROM visits WHERE url LIKE '%inner'", "DROP TABLE visits"])
def test_a_catalog_that_lacks_captures_costs_a_seed_none(collection, tmp_path, harm):
    with closing(sqlite3.connect(catalogued(collection).root / NAME)) as db:
        db.executescript(harm)
    assert export(collection, tmp_path / "a.wacz", seeds=[A]).captures == 5


def restored_after_repair(collection, warc):
    flip(collection.warc_path(warc), size := collection.warc_path(warc).stat().st_size - 2000)
    repair(collection, {})
    flip(collection.warc_path(warc), size)


def restored_with_its_index(collection, warc):
    index = collection.index_path(warc).read_bytes()
    restored_after_repair(collection, warc)
    collection.index_path(warc).write_bytes(index)


def reverse_lines(path):
    path.write_bytes(b"".join(reversed(path.read_bytes().splitlines(keepends=True))))


@pytest.mark.parametrize(
    "harm",
    [
        lambda collection, warc: flip(collection.index_path(warc), 60),
        lambda collection, warc: reverse_lines(collection.index_path(warc)),
        lambda collection, warc: collection.index_path(warc).unlink(),
        lambda collection, warc: flip(collection.links_path(warc), 100),
        lambda collection, warc: collection.links_path(warc).unlink(),
        restored_after_repair,
        restored_with_its_index,
    ],
)
def test_a_bag_has_sound_indexes_and_link_records_when_its_source_has_not(tmp_path, harm):
    collection = Collection.create(tmp_path / "news")
    harvest(collection, map(page, range(20)))
    [warc] = collection.sealed_warcs()
    harm(collection, warc)
    assert not verify(collection).ok
    export(collection, tmp_path / "bag", as_bag=True)
    assert verify(Collection(tmp_path / "bag/data")).problems == []


@pytest.mark.slow
@pytest.mark.parametrize("path_of", [Collection.index_path, Collection.links_path])
def test_so_has_an_imported_file_in_a_bag(tmp_path, path_of):
    other, collection = Collection.create(tmp_path / "other"), Collection.create(tmp_path / "news")
    harvest(other, map(page, range(20)))
    answer("import", shutil.copytree(other.archive, tmp_path / "theirs"), "--into", collection.root)
    flip(path_of(collection, *collection.sealed_warcs()), 60)
    assert not verify(collection).ok
    export(collection, tmp_path / "bag", as_bag=True)
    assert_valid_bag(tmp_path / "bag")
    assert verify(Collection(tmp_path / "bag/data")).problems == []


def test_the_records_of_an_archived_warc_are_only_a_payload(tmp_path, monkeypatch):
    def record(kind, fields, block):
        head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <{kind}>\r\n{fields}\r\n"
        head += f"WARC-Date: 2020-01-01T00:00:00Z\r\nContent-Length: {len(block)}\r\n\r\n"
        return gzip.compress(head.encode() + block + b"\r\n\r\n")

    rng, collection = random.Random(0), Collection.create(tmp_path / "news")
    theirs = b"".join(
        record("response", f"WARC-Target-URI: {B}", BINARY + rng.randbytes(6000))
        + record("metadata", "WARC-Concurrent-To: <response>", b"call: us\r\n")  # a field that we use too
        for _ in range(60)
    )
    monkeypatch.setattr(members, "isal_zlib", zlib)  # isal does so only now and then: store it as it is
    monkeypatch.setattr(members, "_LEVEL", 0)
    harvest(collection, [exchange(A + "theirs.warc.gz", theirs, BINARY), page(1)])
    assert theirs[:20_000] in next(collection.archive.iterdir()).read_bytes()
    monkeypatch.setattr(stretches, "STRETCH_SIZE", 100_000)
    assert verify(collection).ok
    assert export(collection, tmp_path / "a.wacz").captures == 2


def test_pages_have_the_same_titles_when_there_is_no_room_for_text(collection, tmp_path, monkeypatch):
    def titles(name):
        header, *listed = exported(collection, tmp_path / name)[1]["pages/extraPages.jsonl"]
        return header["hasText"], [entry["title"] for entry in listed]

    has_text, expected = titles("with.wacz")
    monkeypatch.setattr(pages, "SEARCHED_BYTES", 0)
    assert has_text and "Één & twee" in expected
    assert titles("without.wacz") == (False, expected)
