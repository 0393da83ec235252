"""Every kind of file becomes captures that read like ours, and is never altered."""

import bz2
import json
import random
import shutil
import zipfile
from pathlib import Path

import pytest
from warcio import ArchiveIterator

from archiver.collection.layout import Collection
from archiver.collection.warc.foreign import records as scanning
from archiver.collection.warc.foreign.packings import zstd
from archiver.collection.warc.reader import record_at
from archiver.errors import ArchiverError
from support.archives import HEAD, PACKINGS, arc, body, extract, intact, packed, warc
from support.captures import digest, flip, harvest, index_entries, link_rows, page
from support.command import invoke, printed
from support.imports import bodies, outcomes, problems, put, run, wacz

REAL = Path(__file__).parents[4] / "shared/data/warc"
BY_RECORD = PACKINGS["by record"]
CONTAINERS = PACKINGS | {
    "zstd": lambda records: b"".join(map(zstd.compress, records)),
    "wacz": lambda records: wacz(BY_RECORD(records)),
    "wacz, plain": lambda records: wacz(b"".join(records)),
    "wacz, whole": lambda records: wacz(PACKINGS["whole"](records)),
    "wacz, deflated": lambda records: wacz(BY_RECORD(records), zipfile.ZIP_DEFLATED),
}
REPACKED = ("whole", "zstd", "wacz, whole", "wacz, deflated")
PAGES = [(f"http://a.example/{n}", body(n)) for n in range(3)]
THREE = [warc(n) for n in range(3)]


@pytest.mark.parametrize("make", [warc, arc])
@pytest.mark.parametrize("container", CONTAINERS)
def test_captures_are_indexed_and_read_from_any_container(tmp_path, container, make):
    source = put(tmp_path / "input", data := CONTAINERS[container]([make(n) for n in range(3)]))
    [file] = run(tmp_path / "c", source)["files"]
    collection = Collection(tmp_path / "c")
    assert (file["damage"], file["is_repacked"]) == ([], container in REPACKED)
    assert bodies(collection.root) == PAGES
    assert intact(link_rows(collection)) == [0, 1, 2]
    assert problems(collection.root) == []
    assert source.read_bytes() == data
    for line, (url, payload) in zip(index_entries(collection), PAGES, strict=True):
        assert (line["url"], line["status"], line["digest"]) == (url, "200", digest(payload)[5:])
        if make is warc:  # another reader finds it by the line
            stored = collection.warc_path(line["filename"]).read_bytes()[int(line["offset"]) :]
            cut = put(tmp_path / "cut", stored[: int(line["length"])])
            with cut.open("rb") as one:
                assert next(ArchiveIterator(one)).content_stream().read() == payload


@pytest.mark.parametrize("container", PACKINGS)
def test_a_block_too_large_for_memory_is_read_whole(tmp_path, monkeypatch, container):
    monkeypatch.setattr(scanning, "MAX_BLOCK", 100_000)
    video = random.Random(1).randbytes(900_000)
    run(tmp_path / "c", put(tmp_path / "v", PACKINGS[container]([warc(0, HEAD + video), warc(1)])))
    collection = Collection(tmp_path / "c")
    first, second = index_entries(collection)
    with collection.read_warc(first["filename"]) as file:
        assert record_at(file, int(first["offset"])).block.read() == HEAD + video
    assert [first["digest"], second["digest"]] == [digest(video)[5:], digest(body(1))[5:]]


def test_resources_posts_and_other_schemes(tmp_path):
    post = b"POST /1 HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\n\r\nq=kat"
    records = [
        warc(0, body(0), "resource", Content_Type="text/html", WARC_Target_URI="<http://A.example/0>"),
        warc("r", post, "request", WARC_Concurrent_To="<urn:id:1>"),
        warc(1),
        warc(2, b"192.0.2.1", WARC_Target_URI="dns:a.example"),
    ]
    [file] = run(tmp_path / "c", put(tmp_path / "a.warc", *records))["files"]
    assert (file["counts"]["captures"], file["counts"]["not_web"]) == (2, 1)
    assert bodies(tmp_path / "c") == PAGES[:1]
    assert [line.get("requestBody") for line in index_entries(Collection(tmp_path / "c"))] == [None, "q=kat"]


def test_the_links_are_those_that_the_links_command_finds(tmp_path):
    lost = b"HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\n\r\n" + body(4)
    _, rows = extract(
        tmp_path, b"".join([*THREE, warc(4, lost), warc(5, b"", "revisit", WARC_Refers_To="<urn:id:4>")])
    )
    run(tmp_path / "c", tmp_path / "input")
    assert rows and link_rows(Collection(tmp_path / "c")) == rows


def test_a_collection_of_the_release_takes_imports(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "released/6d60a64/sqlite.tar.xz", tmp_path)
    before = bodies(root := tmp_path / "collection")
    run(root, put(tmp_path / "a.warc", *THREE))
    assert before and (set(bodies(root)), problems(root)) == ({*before, *PAGES}, [])


def test_wat_gives_links_and_wet_is_kept(tmp_path):
    page = {"HTML-Metadata": {"Links": [{"path": "A@/href", "url": "/to/0", "text": "link 0"}]}}
    described = json.dumps({"Envelope": {"Payload-Metadata": {"HTTP-Response-Metadata": page}}}).encode()
    put(tmp_path / "in/a.warc.wat", warc(0, described, "metadata", Content_Type="application/json"))
    put(tmp_path / "in/a.warc.wet", warc(0, b"Some text", "conversion", Content_Type="text/plain"))
    assert outcomes(run(tmp_path / "c", tmp_path / "in")) == ["imported"] * 2
    assert (intact(link_rows(Collection(tmp_path / "c"))), problems(tmp_path / "c")) == ([0], [])


def test_damage_is_named_and_the_records_around_it_are_kept(tmp_path):
    flip(put(tmp_path / "in/flipped.warc.gz", BY_RECORD(THREE)), len(packed(THREE[0])) + 60)
    put(tmp_path / "in/cut.warc", warc(3), warc(4, WARC_Block_Digest=digest(b"other")), warc(5)[:-20])
    put(tmp_path / "in/letter.warc", b"Dear curator,\n")
    put(tmp_path / "in/empty.arc.gz")
    put(tmp_path / "in/notes.txt", b"no archive")
    result = run(tmp_path / "c", tmp_path / "in", code=1)
    found = {Path(file["path"]).name: (file["outcome"], file["damage"]) for file in result["files"]}
    assert found["flipped.warc.gz"][1][0]["offset"] == len(packed(THREE[0]))
    assert [place["offset"] for place in found["cut.warc"][1]] == [len(warc(3)), len(warc(3)) * 2 + 58]
    assert [found[name][0] for name in ("letter.warc", "empty.arc.gz")] == ["refused"] * 2
    assert [Path(entry["file"]).name for entry in result["passed_over"]] == ["notes.txt"]
    assert [url[-1] for url, _ in bodies(tmp_path / "c")] == list("02345")
    assert "cut.warc was imported with 2 damaged places" in printed("verify", tmp_path / "c")


def test_without_archives_no_collection_is_made(tmp_path):
    with pytest.raises(ArchiverError, match="found no ARC"):
        run(tmp_path / "c", put(tmp_path / "in/notes.txt", b"text").parent)
    assert not (tmp_path / "c").exists()


def test_files_are_known_by_their_content(tmp_path):
    for folder, data in enumerate([*THREE, THREE[0], packed(THREE[1])]):
        put(tmp_path / f"in/{folder}/data.warc", data)
    assert outcomes(run(tmp_path / "c", tmp_path / "in")) == ["imported"] * 3 + ["present"] * 2
    assert outcomes(run(tmp_path / "c", tmp_path / "in")) == ["present"] * 5
    assert len(index_entries(Collection(tmp_path / "c"))) == 3


@pytest.mark.parametrize("container", ["by record", "whole"])
def test_a_moved_file_is_named_and_can_be_found_again_and_copied(tmp_path, container):
    source, root = put(tmp_path / "old/a.warc.gz", PACKINGS[container](THREE)), tmp_path / "c"
    run(root, source)
    source.parent.rename(tmp_path / "new")
    for command in ("verify", "repair"):
        [cause] = problems(root, command)
        assert f"{source}, which is gone" in cause
    assert outcomes(run(root, tmp_path / "new")) == ["relinked"]
    assert problems(root) == []
    assert outcomes(run(root, tmp_path / "new", "--copy")) == ["copied"]
    shutil.rmtree(tmp_path / "new")
    assert (problems(root), bodies(root)) == ([], PAGES)


def test_a_changed_file_is_named_and_left_alone(tmp_path):
    source, root = put(tmp_path / "a.warc", *THREE), tmp_path / "c"
    run(root, source)
    lines, changed = index_entries(Collection(root)), put(source, warc(7), *THREE).read_bytes()
    for command in ("verify", "repair"):
        [cause] = problems(root, command)
        assert "it has changed" in cause and str(source) in cause
    assert (source.read_bytes(), index_entries(Collection(root))) == (changed, lines)
    assert bodies(root) == [(url, None) for url, _ in PAGES]  # and not the page that now lies there
    [file] = run(root, source, code=1)["files"]
    for path in root.rglob(f"*{file['damage'][0]['cause'].split()[-4]}*"):
        path.unlink()
    assert (outcomes(run(root, source)), problems(root), len(bodies(root))) == (["imported"], [], 4)


@pytest.mark.parametrize("lost", ["imports/*.sqlite", "indexes/*.cdxj", "links/*.parquet"])
@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"x" * 5000)])
def test_repair_makes_derived_files_again_from_a_read_only_source(tmp_path, lost, spoil):
    source, root = put(tmp_path / "a.warc", *THREE), tmp_path / "c"
    source.chmod(0o444)
    before = source.stat().st_ctime_ns
    run(root, source)
    spoil(next(root.glob(lost)))
    assert problems(root)
    assert (problems(root, "repair"), problems(root), bodies(root)) == ([], [], PAGES)
    assert source.stat().st_ctime_ns == before


def test_merge_keeps_links_and_takes_a_file_once(tmp_path):
    shared, other = put(tmp_path / "a.warc", *THREE[:2]), put(tmp_path / "b.gz", packed(THREE[2] + warc(3)))
    run(tmp_path / "one", shared)
    run(tmp_path / "two", shared, other, "--crawl", "old")
    for _ in range(2):
        printed("merge", tmp_path / "one", tmp_path / "two", "--out", tmp_path / "out")
    out = Collection(tmp_path / "out")
    assert (problems(out.root), len(index_entries(out)), bodies(out.root)[:3]) == ([], 4, PAGES)
    assert out.warc_path(out.sealed_warcs()[0]).readlink() == shared
    assert sorted(path.name for path in out.crawls.iterdir()) == ["imported-20080430", "old"]


def test_another_collection_is_for_merge(tmp_path):
    harvest(Collection.create(tmp_path / "ours"), [page(1)])
    with pytest.raises(ArchiverError, match="archiver merge"):
        invoke("import", tmp_path / "ours", "--into", tmp_path / "c")


@pytest.mark.slow
@pytest.mark.skipif(not REAL.is_dir(), reason="needs the shared data")
def test_real_files_import(tmp_path):
    result = run(tmp_path / "c", REAL)
    assert {entry["reason"].split()[0] for entry in result["passed_over"]} == {"index", "WAT", "WET"}
    assert (result["revisits_without_original"], problems(tmp_path / "c")) == (0, [])


def test_a_post_stays_one_when_its_export_is_imported_again(tmp_path):
    post = b'POST /1 HTTP/1.1\r\nContent-Type: text/plain\r\n\r\na  "b"'
    request = warc(2, post, "request", WARC_Concurrent_To="<urn:id:1>")
    odd = warc(4, b"call: [1\r\n", "metadata", WARC_Concurrent_To="<urn:id:3>")
    run(tmp_path / "c", put(tmp_path / "a", warc(1), request, warc(3), odd))
    assert invoke("export", tmp_path / "c", "--out", tmp_path / "c.wacz").exit_code == 0
    run(tmp_path / "again", tmp_path / "c.wacz")
    assert [url for url, _ in bodies(tmp_path / "again")] == ["http://a.example/3"]


def test_an_archive_that_is_passed_over_is_named(tmp_path):
    for number in range(9):
        put(tmp_path / f"in/{number}.txt", b"notes")
    put(tmp_path / "in/a.warc", warc(1))
    missed = put(tmp_path / "in/b.warc.bz2", bz2.compress(warc(2)))
    assert str(missed) in printed("import", tmp_path / "in", "--into", tmp_path / "c")
