import gzip
import hashlib
import json
import shutil
import zlib
from pathlib import Path
from zipfile import ZIP_STORED, ZipFile

import pytest

from archiver.collection.layout import Collection
from archiver.collection.warc.records import Original, Provenance, Revisit
from archiver.curation.export import exporter, wacz
from archiver.curation.integrity.repair import repair
from archiver.curation.integrity.verify import verify
from archiver.curation.merge.collections import merge
from archiver.errors import ArchiverError
from archiver.files import Draft
from archiver.web.extract import extract_links
from support.captures import HTML, NOON, contents, crash, digest, exchange, flip, page, writer_for
from support.curator import answer
from support.harvested import RecordedCrawl
from support.validators import assert_valid_bag, assert_valid_wacz

A, B = "http://a.example/", "http://b.example/"
HOME = (
    "<title>Één &lt;b></title><link rel=stylesheet href=//b.example/s.css><a href=//b.example/>B</a>".encode()
)
CSS = b"HTTP/1.1 200 OK\r\nContent-Type: text/css\r\n\r\n"
PNG = b"HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\n"


def moved(target):
    return f"HTTP/1.1 301 Moved\r\nLocation: {target}\r\n\r\n".encode()


def crawl(collection, name, day, visits, **terms):
    """Each visit is a seed, a URL, a head, a body, and for a revisit its original."""
    writer, places = writer_for(collection, name), {}
    for seed, url, head, body, *original in visits:
        capture = exchange(url, body, head, started=NOON + day * 86400)
        links = extract_links(url, capture.head, body).links
        provenance = Provenance(None, "" if url == seed else "L", seed, "page")
        position = writer.write(capture, provenance, Revisit(*original, links) if original else None)
        writer.add_links(position, capture, links)
    writer.close({position.warc: position.end})
    folder = collection.crawl_dir(name)
    folder.mkdir()
    job = {"spider": "seeds_deep", "store": "sqlite", **terms}
    (folder / "crawl.json").write_text(json.dumps({"format_version": 1, "job": job}))
    runs = [{"proxy": "http://me:hunter2@proxy.example/", "headers": {"X-Key": "hunter2"}}]
    (folder / "settings.json").write_text(json.dumps({"format_version": 1, "runs": runs}))
    for file in ("crawl.log", "seeds.txt", "frontier.sqlite", "lock"):
        (folder / file).touch()
    for entry in RecordedCrawl(collection.root).index:
        if entry["filename"] == position.warc:
            places[entry["url"]] = f"{position.warc} {entry['offset']}"
    return places


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    collection, noon = Collection.create(tmp_path_factory.mktemp("export") / "news"), int(NOON * 1e6)
    first = [
        (B, B, HTML, b"<title>B</title><img src=own.png>"),
        (B, B + "own.png", PNG, b"own"),
        (B, B + "s.css", CSS, b"p { background: url(old.png) }"),
        (B, B + "old.png", moved("/new.png"), b""),
        (B, B + "new.png", PNG, b"new"),
        (A, A, moved("/home/"), b""),
        (A, A + "home/", HTML, HOME),
        (A, A + "more", HTML, b"<title>More</title>"),
    ]
    places = crawl(collection, "one", 0, first)
    home = Original(A + "home/", noon, digest(HOME), places[A + "home/"])
    second = [
        (A, A, moved("/home/"), b""),
        (A, A + "home/", b"HTTP/1.1 304 Not Modified\r\n\r\n", b"", home),
        (A, A + "copy.png", PNG, b"own", Original(B + "own.png", noon, digest(b"own"))),
        (
            A,
            A + "far.png",
            PNG,
            b"far",
            Original("http://c.example/", noon, digest(b"far"), is_elsewhere=True),
        ),
    ]
    crawl(collection, "two", 1, second)
    crawl(collection, "mend", 2, [(A, A + "late", HTML, b"late")], patches="two")
    return collection


@pytest.fixture
def copy(source, tmp_path):
    return Collection.open(shutil.copytree(source.root, tmp_path / "copy"))


def export(collection, out, *words):
    return answer("export", collection.root, "--out", out, *words)


def urls(bag):
    return sorted(record.url for record in RecordedCrawl(bag / "data").responses)


def members(data):
    while data:
        inflater = zlib.decompressobj(31)
        inflater.decompress(data)
        yield data[: len(data) - len(inflater.unused_data)]
        data = inflater.unused_data


def pages(archive, name):
    return [(page["url"], page["title"]) for page in map(json.loads, archive.read(name).splitlines()[1:])]


def test_a_whole_bag_is_the_collection_without_working_state_or_secrets(source, tmp_path):
    before, bag = contents(source), tmp_path / "bag"
    result = export(source, bag, "--description", "Two\nPayload-Oxum: 1.1", "--info", "Contact-Name=Zoë")
    assert_valid_bag(bag)
    payload = Collection.open(bag / "data")
    assert verify(payload).ok and contents(source) == before and result["captures"] == 13
    held = contents(payload)
    assert all(held[name] == before[name] for name in before if name.startswith(("archive", "checksums")))
    kept = {path.name for path in payload.crawl_dir("one").iterdir()}
    assert kept == {"crawl.json", "settings.json", "crawl.log", "seeds.txt"}
    assert b"hunter2" not in held["crawls/one/settings.json"]
    assert b"http://proxy.example/" in held["crawls/one/settings.json"]
    assert "Contact-Name: Zoë\n" in (bag / "bag-info.txt").read_text()


def test_a_seed_comes_with_the_embeds_and_redirects_of_other_seeds(source, tmp_path):
    export(source, tmp_path / "bag", "--crawl", "one", "--seed", "A.example")
    assert urls(tmp_path / "bag") == [A, A + "home/", A + "more", B + "new.png", B + "old.png", B + "s.css"]
    [extract], [whole] = tmp_path.glob("bag/data/archive/*"), source.archive.glob("one-*")
    for member in set(members(extract.read_bytes())) - set(members(whole.read_bytes())):
        record = zlib.decompress(member, 31)
        assert (
            b"Archiver-Withheld: " in record and b"WARC-Type: metadata" in record and b"seed: " not in record
        )
    assert extract.name != whole.name and verify(Collection.open(tmp_path / "bag/data")).ok


def test_a_harvest_comes_with_its_patches_and_originals(source, tmp_path):
    result = export(source, tmp_path / "bag", "--crawl", "two")
    assert (result["crawls"], result["captures"], result["originals"]) == (["mend", "two"], 7, 2)
    assert result["outside_revisits"] == 1
    assert (tmp_path / "bag/outside-originals.txt").read_text().startswith("http://c.example/ 2025-03-01")
    export(Collection.open(tmp_path / "bag/data"), tmp_path / "again", "--seed", A + "home/")
    merge([tmp_path / "bag/data"], tmp_path / "merged")
    for root in ("bag/data", "again/data", "merged"):  # in each, a 304 replays as its moved original
        collection = Collection.open(tmp_path / root)
        [stand_ins] = collection.indexes.glob("*.304.cdx")
        assert verify(collection).ok
        stand_ins.unlink()
        assert not repair(collection, lambda _: None).remaining
        offset, warc = stand_ins.read_text().split()[-2:]
        assert HOME in gzip.decompress(next(members(collection.warc_path(warc).read_bytes()[int(offset) :])))


def test_a_wacz_lists_pages_and_its_index_finds_every_record(source, tmp_path):
    export(source, tmp_path / "a.wacz", "--crawl", "two", "--title", "Nieuws")
    assert_valid_wacz(tmp_path / "a.wacz")
    with ZipFile(tmp_path / "a.wacz") as archive:
        assert json.loads(archive.read("datapackage.json"))["title"] == "Nieuws"
        assert pages(archive, "pages/pages.jsonl") == [(A + "home/", "Één <b>")]
        assert pages(archive, "pages/extraPages.jsonl") == [
            (A + "home/", "Één <b>"),
            (A + "late", A + "late"),
        ]
        assert all(info.extra for info in archive.infolist())  # or ReplayWeb.page misplaces their data
        lines = archive.read("indexes/index.cdx").splitlines()
        assert lines == sorted(lines) and len(lines) == 7
        for entry in (json.loads(line.split(b" ", 2)[2]) for line in lines):
            name, start = f"archive/{entry['filename']}", int(entry["offset"])
            record = gzip.decompress(archive.read(name)[start : start + int(entry["length"])])
            assert f"WARC-Target-URI: {entry['url']}\r\n".encode() in record and b"msgtype=response" in record
            assert archive.getinfo(name).compress_type == ZIP_STORED and entry["status"] != "304"


def test_a_large_index_is_compressed_in_blocks(source, tmp_path, monkeypatch):
    monkeypatch.setattr(wacz, "BLOCK_LINES", 3)
    export(source, tmp_path / "a.wacz")
    with ZipFile(tmp_path / "a.wacz") as archive:
        packed, lines = archive.read("indexes/index.cdx.gz"), []
        for line in archive.read("indexes/index.idx").splitlines()[1:]:
            key, time, place = line.split(b" ", 2)
            place = json.loads(place)
            block = packed[place["offset"] :][: place["length"]]
            assert place["digest"] == f"sha256:{hashlib.sha256(block).hexdigest()}"
            assert gzip.decompress(block).startswith(key + b" " + time)
            lines += gzip.decompress(block).splitlines()
    assert lines == sorted(lines) and len(lines) == 15  # two have a key for each reader
    assert lines[0].startswith(b"example,a)/ 20250301120000250 ")  # it has a later version
    assert any(line.startswith(b"example,a)/home/ ") for line in lines)  # ReplayWeb.page keeps the slash


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda c, warc: flip(c.warc_path(warc), 4), "has changed"),
        (lambda c, warc: c.warc_path(warc).unlink(), "missing|in no sealed WARC"),
        (lambda c, warc: (c.checksum_path(warc).unlink(), flip(c.warc_path(warc), 900)), "cannot export"),
    ],
)
@pytest.mark.parametrize("words", [(), ("--crawl", "two")])
def test_a_damaged_source_is_refused_and_nothing_is_left(copy, tmp_path, harm, cause, words):
    harm(copy, next(copy.archive.glob("one-*")).name)
    with pytest.raises(ArchiverError, match=cause):
        export(copy, tmp_path / "a.wacz", *words)
    assert list(tmp_path.iterdir()) == [copy.root]


def test_open_warcs_and_missing_checksums_are_named(copy, tmp_path):
    shutil.rmtree(copy.checksums)
    [position] = crash(copy, [page(1)])
    result = export(copy, tmp_path / "bag")
    assert result["left_out"] == [position.warc + ".open"] and result["captures"] == 13
    assert f"Incomplete: Left out archive/{position.warc}.open" in (tmp_path / "bag/bag-info.txt").read_text()
    assert position.warc in (tmp_path / "bag/left-out.txt").read_text()
    assert "No checksum is recorded for 3 WARCs" in result["notes"][-1]


def test_what_appears_at_the_path_meanwhile_is_kept(source, tmp_path, monkeypatch):
    out, plan = tmp_path / "a.wacz", exporter.plan_parts
    monkeypatch.setattr(exporter, "plan_parts", lambda *given: (out.write_text("mine"), plan(*given))[1])
    with pytest.raises(ArchiverError, match="will not be overwritten"):
        export(source, out)
    assert out.read_text() == "mine" and list(tmp_path.iterdir()) == [out]


def test_the_remains_of_a_killed_export_are_removed(source, tmp_path):
    for name in ("a.wacz", "other"):
        killed = Draft(tmp_path / name)
        killed.new_path().touch()
        killed.file.close()
    others = set(tmp_path.glob(".other.*"))
    export(source, tmp_path / "a.wacz")
    assert set(tmp_path.iterdir()) == {tmp_path / "a.wacz", *others}


@pytest.mark.parametrize(
    ("out", "words", "cause"),
    [
        ("bag", ["--crawl", "../x"], "It has: mend, one, two"),
        ("bag", ["--seed", "http://z.example/"], "nothing was captured"),
        ("bag", ["--seed", "://"], "nothing was captured"),
        ("bag", ["--info", "no value"], "LABEL=VALUE"),
        ("bag", ["--info", "payload-oxum=1.1"], "itself"),
        ("a.wacz", ["--info", "A=b"], "only --format bagit"),
        ("copy/bag", [], "lies in the collection"),
        (Path(), [], "will not be overwritten"),
    ],
)
def test_bad_input_is_named(copy, tmp_path, out, words, cause):
    with pytest.raises(ArchiverError, match=cause):
        export(copy, tmp_path / out, *words)
    assert list(tmp_path.iterdir()) == [copy.root]


def test_given_captures_come_with_what_they_need_and_nothing_else(copy, tmp_path):
    index = RecordedCrawl(copy.root).index
    [hit] = [(e["filename"], int(e["offset"])) for e in index if e["status"] == "304"]

    def exported(name):
        result = exporter.export(copy, tmp_path / name, captures=[hit])
        assert_valid_wacz(tmp_path / name)
        with ZipFile(tmp_path / name) as package:
            lines = package.read("indexes/index.cdx").splitlines()
            pages = package.read("pages/pages.jsonl").splitlines()[1:]
        assert [json.loads(line)["url"] for line in pages] == [A + "home/"]
        return result, {json.loads(line.split(b" ", 2)[2])["url"] for line in lines}

    result, held = exported("all.wacz")
    assert held == {A + "home/", B + "s.css", B + "old.png", B + "new.png"}
    assert (result.captures, result.originals) == (5, 1)
    (copy.root / "takedown.txt").write_text(B + "s.css\n")
    assert exported("less.wacz")[1] == {A + "home/"}
    with pytest.raises(ArchiverError, match="no capture to export"):
        exporter.export(copy, tmp_path / "none.wacz", captures=[])
