"""Renderings and POSTs, in everything that reads a collection."""

import gzip
import json
from contextlib import closing
from zipfile import ZipFile

import pyarrow.parquet as pq
import pytest
from warcio.archiveiterator import ArchiveIterator

from archiver.collection.indexes.catalog import Catalog
from archiver.collection.indexes.search import indexed
from archiver.collection.layout import Collection
from archiver.collection.renderings.stored import renderings_of
from archiver.collection.writing.recovery import recover
from archiver.collection.writing.writer import Provenance
from archiver.curation.export.exporter import export
from archiver.curation.replay.captures import Captures
from archiver.web.link import Link
from archiver.web.rendering import PageRequest, Rendering
from support.captures import NOON, contents, exchange, index_entries, link_rows
from support.command import answered, printed
from support.renderings import SEED, post, running
from support.validators import assert_valid_bag, assert_valid_wacz

A, B = SEED, "http://b.example/"
PHOTO = PageRequest(A + "photo", "image")
OWN, SHARED = post(A + "api", b'{"id":"home"}'), post(A + "api", b'{"id":"shared"}')
LINKS = [Link(A + "plain", "a", "Plain"), Link(A + "added", "a", "Added \ud83d")]
HOME = Rendering(A, "Built title", "Built text", b"\x89PNG home", LINKS, failed=[A + "gone"])
ROUTE = Rendering(A + "#/about", "About", "Route text", b"\x89PNG route", [*LINKS, Link(A + "more", "a")])


def write(run, day=0):
    start = NOON + day * 86400
    run.page(A, b"<title>Shell</title><a href=/plain>Plain</a>", started=start)
    run.answer(OWN, b"home data", started=start + 1)
    run.answer(
        post(A, b"a=1"),
        b"posted",
        head=b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n",
        started=start + 2,
    )
    run.page(B, b"<p>B", seed=B, started=start + 3)
    run.answer(SHARED, b"shared data", B, B, started=start + 4)
    run.answer(post(A + "api", b'{"token":"b"}'), b"only for b", B, B, started=start + 5)
    run.answer(PHOTO, b"photo", B, B, started=start + 6)
    run.render(HOME, [OWN, SHARED, PageRequest(A + "gone", "script")])
    run.render(ROUTE, [PHOTO])
    return run.render(Rendering(B, "B", "Text of B", b"\x89PNG b"), seed=B)


@pytest.fixture
def collection(tmp_path):
    collection = Collection.create(tmp_path / "site")
    for day, crawl in enumerate(["first", "second"]):
        with running(collection, crawl) as run:
            write(run, day)
    return collection


def exported(collection, *more):
    """The index entries, the pages and all the bytes of a WACZ."""
    path = collection.root.parent / "a.wacz"
    answer = answered("export", collection.root, "--out", path, "--json", *more)
    assert not [note for note in answer["notes"] if "keys" in note]
    with ZipFile(path) as wacz:
        files = {name: wacz.read(name) for name in wacz.namelist()}
    entries = [json.loads(line.split(b" ", 2)[2]) for line in files["indexes/index.cdx"].splitlines()]
    pages = [json.loads(line) for name in files if "pages/" in name for line in files[name].splitlines()[1:]]
    whole = b"".join(gzip.decompress(data) if name.endswith(".gz") else data for name, data in files.items())
    assert answer["captures"] == sum(entry["url"].startswith("http") for entry in entries)
    return entries, {(page["url"], page["title"]) for page in pages}, whole


def test_the_records_follow_browsertrix_and_an_unchanged_screenshot_is_a_revisit(collection):
    found = []
    for warc in collection.sealed_warcs():
        with collection.read_warc(warc) as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                name = record.rec_headers["WARC-Target-URI"] or ""
                if name.startswith("urn:") and name.endswith(A) and record.rec_type != "metadata":
                    found.append((record.rec_type, name.removesuffix(A), record.content_stream().read()))
    assert found[:2] == [("resource", "urn:view:", HOME.screenshot), ("resource", "urn:text:", b"Built text")]
    assert found[3] == ("revisit", "urn:view:", b"")
    info = json.loads(found[2][2])
    assert (found[2][1], info["url"], info["ts"]) == ("urn:pageinfo:", A, "2025-03-01T12:00:00.250Z")
    assert {url: each["status"] for url, each in info["urls"].items()} == {
        A + "api?__wb_method=POST&id=home": 200,
        A + "api?__wb_method=POST&id=shared": 200,
        A + "gone": 0,
    }


def test_a_crawls_renderings_are_read_back(collection):
    home, route, _ = renderings_of(collection, ["second"])
    assert (home.screenshot(), home.text(), home.info.failed) == (HOME.screenshot, HOME.text, HOME.failed)
    assert (route.info.url, route.info.seed, route.screenshot()) == (ROUTE.url, A, ROUTE.screenshot)
    assert route.info.captured == (NOON + 86400) * 1e6


def test_added_links_belong_to_the_page_once_and_are_found_again(collection, tmp_path):
    rows = link_rows(collection)
    assert [(row["source_url"], row["target_url"], row["crawl_time"].timestamp()) for row in rows] == [
        (A, A + name, time) for time in (NOON, NOON + 86400) for name in ("plain", "added", "more")
    ]
    printed("links", collection.archive, "--out", tmp_path / "links")
    assert sorted(map(str, pq.read_table(tmp_path / "links").to_pylist())) == sorted(map(str, rows))


def test_repair_and_recovery_rebuild_what_was_written(collection):
    before = {name: data for name, data in contents(collection).items() if name.endswith(".cdxj")}
    rows, (first, second) = link_rows(collection), collection.sealed_warcs()
    assert answered("verify", collection.root, "--json")["counts"]["captures"] == 14
    for path in (*collection.derived_paths(first)[1:], *collection.derived_paths(second)):
        path.unlink(missing_ok=True)
    size = collection.warc_path(second).stat().st_size
    collection.warc_path(second).rename(collection.open_path(second))
    assert "7 captures" in recover(collection, lambda _: size)[0]
    printed("repair", collection.root)
    assert before.items() <= contents(collection).items() and link_rows(collection) == rows


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_the_catalog_has_only_gets_as_versions_and_originals(collection, is_rebuilt):
    if is_rebuilt:
        (collection.root / "catalog.sqlite").unlink()
    with closing(Catalog(collection)) as catalog:
        catalog.catch_up()
        assert [visit.url for visit in catalog.visits()] == [A, A, PHOTO.url, PHOTO.url, B, B]
        assert [visit.micros for visit in catalog.recent(A, 9)] == [(NOON + 86400) * 1e6, NOON * 1e6]
        others = (entry for entry in index_entries(collection) if "method" in entry or "urn:" in entry["url"])
        assert {catalog.original(f"sha1:{entry['digest']}") for entry in others} == {None}


def test_a_merge_counts_no_rendering_and_no_post_as_a_duplicate(collection, tmp_path):
    merged = answered("merge", collection.root, "--out", tmp_path / "all", "--json")
    assert (merged["captures"], merged["duplicate_urls"]) == (14, 0)


def test_a_graph_has_only_pages(collection, tmp_path):
    printed("graph", "export", collection.root, "--level", "page", "--out", tmp_path / "g.graphml")
    graph = (tmp_path / "g.graphml").read_text()
    assert A + "added" in graph and "urn:view" not in graph and A + "api" not in graph


def test_a_wacz_lists_rendered_titles_and_routes(collection):
    entries, pages, _ = exported(collection)
    assert pages == {(A, "Built title"), (ROUTE.url, "About"), (B, "B")}
    assert {entry.get("requestBody") for entry in entries if entry["url"] == A + "api"} == {
        "id=home",
        "id=shared",
        "token=b",
    }
    assert_valid_wacz(collection.root.parent / "a.wacz")


def test_a_seed_comes_with_what_its_scripts_asked_for_and_no_more(collection, tmp_path):
    _, _, whole = exported(collection, "--seed", A, "--crawl", "second")
    assert all(data in whole for data in (b"shared data", b"\r\n\r\nphoto", HOME.screenshot, b"Route text"))
    assert not any(data in whole for data in (b"only for b", b"Text of B", B.encode()))
    printed(
        "export", collection.root, "--format=bagit", "--seed", A, "--crawl=second", "--out", tmp_path / "bag"
    )
    assert_valid_bag(tmp_path / "bag")
    printed("verify", tmp_path / "bag/data")
    copied = renderings_of(Collection.open(tmp_path / "bag/data"))
    assert [each.screenshot() for each in copied] == [HOME.screenshot, ROUTE.screenshot]


def test_a_given_capture_comes_with_what_its_scripts_asked_for(collection, tmp_path):
    page = indexed(collection, A)[-1]
    export(collection, tmp_path / "hit.wacz", captures=[(page.warc, page.offset)])
    with ZipFile(tmp_path / "hit.wacz") as package:
        whole = b"".join(gzip.decompress(package.read(name)) for name in package.namelist() if ".gz" in name)
    assert all(data in whole for data in (b"shared data", b"home data"))
    assert not any(data in whole for data in (b"only for b", b"Text of B"))


@pytest.mark.parametrize(
    ("entry", "hidden", "left"),
    [
        (A + "$", [b"PNG home", b"Built t", b"Route text", b"#/about", b"home data", b"posted"], {B}),
        (PHOTO.url, [b"PNG route", b"Route text"], {A, B}),
        (A + "api", [b"PNG home", b"Built t", b"home data", b"shared data"], {ROUTE.url, B}),
    ],
)
def test_a_takedown_hides_what_shows_the_page(collection, entry, hidden, left):
    (collection.root / "takedown.txt").write_text(entry)
    _, _, whole = exported(collection)
    assert [data for data in hidden if data in whole] == [] and b"Text of B" in whole
    assert {each.info.url for each in renderings_of(collection)} == left
    captures = Captures(collection, print)
    posted = captures.answer(OWN.url, "2025", "example,a)/api?__wb_method=post&id=home")
    assert bool(posted) == (b"home data" not in hidden)
    assert not captures.answer("urn:view:" + A, "2025") and not captures.answer(
        "urn:text:" + ROUTE.url, "2025"
    )


def test_a_guess_gives_way_to_a_scripts_request_and_that_to_the_page(tmp_path):
    collection = Collection.create(tmp_path / "site")
    with running(collection) as run:
        run.answer(PageRequest(A + "api", "resource"), b"guessed", path="X")
        run.answer(PageRequest(A + "api", "resource"), b"asked for", started=NOON + 60)
        run.answer(PageRequest(A, "resource"), b"as JSON")
        run.page(A, b"as a page", started=NOON + 60)
    captures = Captures(collection, print)
    shown = [captures.answer(url, "20250301120000").capture for url in (A, A + "api")]
    assert [each.timestamp for each in shown] == ["20250301120100"] * 2
    path = tmp_path / "a.wacz"
    printed("export", collection.root, "--out", path)
    assert [line.split()[1] for line in ZipFile(path).read("indexes/index.cdx").splitlines()] == [
        b"20250301120100"
    ] * 2


def test_a_spiders_password_is_in_no_index(tmp_path):
    collection = Collection.create(tmp_path / "site")
    sent = b"POST / HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\n\r\nuser=a&password=geheim"
    with running(collection) as run:
        run.write(exchange(A, b"Welcome", request=sent), Provenance(None, "", A, "page"))
    files = [
        gzip.decompress(data) if name.endswith(".gz") else data for name, data in contents(collection).items()
    ]
    assert index_entries(collection)[0]["requestBody"] == "user=a&password=******"
    assert not any(b"geheim" in data for data in files)


def test_a_collection_of_version_1_is_read_as_it_is_and_raised_by_a_write(tmp_path):
    (marker := tmp_path / "collection.json").write_text('{"format_version": 1}')
    Collection.open(tmp_path)
    assert json.loads(marker.read_text()) == {"format_version": 1}
    Collection.create(tmp_path)
    assert json.loads(marker.read_text()) == {"format_version": 2}
