import gzip
import json
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archiver.curation.integrity.repair import repair
from archiver.curation.integrity.verify import verify
from archiver.web.extract import EXTRACTOR
from archiver.web.link import Link
from support.captures import (
    contents,
    crash,
    flip,
    harvest,
    indexed_pages,
    leftovers,
    link_rows,
    page,
    records,
    store,
    writer_for,
)
from support.collection import unknown
from support.command import invoke


@pytest.fixture
def warc(collection):
    """Pages 0 to 2. Page 9 lies in a second WARC, which no test damages."""
    harvest(collection, [page(9)], crawl="z")
    return harvest(collection, map(page, range(3)))[0].warc


def test_a_sound_collection(collection, warc):
    before = contents(collection)
    size = sum(path.stat().st_size for path in collection.archive.iterdir())
    counts = {"warcs": 2, "bytes": size, "records": 14, "captures": 4, "links": 12}
    assert verify(collection) == (True, [], counts, [])
    assert repair(collection, unknown) == ([], [])
    assert contents(collection) == before


def edit_lines(change):
    return lambda path: path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))


def edit_rows(change, extractor=EXTRACTOR):
    def edit(path):
        table = pq.read_table(path)
        schema = table.schema.with_metadata(table.schema.metadata | {b"archiver.extractor": extractor})
        pq.write_table(pa.Table.from_pylist(change(table.to_pylist()), schema), path)

    return edit


@pytest.mark.parametrize(
    ("which", "harm", "cause"),
    [
        ("index_path", os.unlink, "missing"),
        ("index_path", edit_lines(lambda lines: []), "line is missing"),
        ("index_path", edit_lines(lambda lines: lines[1:]), "line is missing"),
        ("index_path", edit_lines(lambda lines: lines[::-1]), "not sorted"),
        ("index_path", edit_lines(lambda lines: [*lines, lines[-1]]), "matches no"),
        (
            "index_path",
            edit_lines(lambda lines: [x.replace(b't": "', b't": "9') for x in lines]),
            "matches no",
        ),
        ("index_path", edit_lines(lambda lines: [b"\xff\x1b\n"] * 500), "more problems"),
        ("links_path", os.unlink, "missing"),
        ("links_path", lambda path: os.truncate(path, 100), "cannot be read"),
        ("links_path", lambda path: flip(path, 50), "cannot be read"),
        ("links_path", lambda path: pq.write_table(pa.table({"a": [1]}), path), "columns"),
        ("links_path", edit_rows(lambda rows: rows[1:]), "WARC offset"),
        ("links_path", edit_rows(lambda rows: rows + rows[:1]), "a.example/0"),
        ("links_path", edit_rows(lambda rows: [{**r, "anchor_text": "x"} for r in rows]), "WARC offset"),
        ("links_path", edit_rows(lambda rows: [*rows, {"source_url": "http://x/"}]), "no readable capture"),
        ("links_path", edit_rows(lambda rows: rows[3:], "an older one"), "WARC offset"),
    ],
)
def test_a_wrong_index_or_link_file_is_found_and_rebuilt(collection, warc, which, harm, cause):
    before = contents(collection)
    path = getattr(collection, which)(warc)
    harm(path)
    result = verify(collection)
    assert not result.ok
    assert {collection.root / problem.file for problem in result.problems} == {path}
    assert any(cause in problem.cause for problem in result.problems)
    assert all(str(problem).isprintable() for problem in result.problems)
    assert repair(collection, unknown) == ([f"Rebuilt the index and link records of {warc}."], [])
    assert contents(collection) == before


def test_links_that_another_version_read_differently_are_no_damage(collection, warc):
    edit_rows(lambda rows: rows[1:], "an older one")(collection.links_path(warc))
    ok, _, _, notes = verify(collection)
    assert ok and "Another version made the link records of 1 capture" in notes[0]
    assert repair(collection, unknown) == ([], [])
    collection.links_path(warc).unlink()
    repair(collection, unknown)
    assert verify(collection)[::3] == (True, [])


@pytest.mark.parametrize("column", ["target_url", "anchor_text", "kind", "nofollow"])
def test_a_value_in_another_row_of_the_same_page_is_found(collection, column):
    def swap(rows):
        for one, other in zip(rows[::3], rows[2::3], strict=True):
            one[column], other[column] = other[column], one[column]
        return rows

    warc = harvest(collection, map(page, range(40)))[0].warc
    edit_rows(swap)(collection.links_path(warc))
    assert len(verify(collection).problems) == 40


def test_the_order_of_link_records_is_free(collection, warc):
    edit_rows(lambda rows: rows[::-1])(collection.links_path(warc))
    assert verify(collection).problems == []


def test_deleted_folders_are_rebuilt(collection, warc):
    before = contents(collection)
    shutil.rmtree(collection.indexes)
    shutil.rmtree(collection.links)
    assert len(verify(collection).problems) == 4
    assert repair(collection, unknown).remaining == []
    assert contents(collection) == before


def rewrite(old, new):
    def harm(path, record):
        data = path.read_bytes()
        plain = gzip.decompress(data[record.offset : record.end])
        assert old in plain
        path.write_bytes(
            data[: record.offset] + gzip.compress(plain.replace(old, new, 1)) + data[record.end :]
        )

    return harm


@pytest.mark.parametrize(
    ("harm", "cause", "readable"),
    [
        (lambda path, record: flip(path, record.offset), "bad gzip data", [0, 2]),
        (lambda path, record: flip(path, record.offset + 200), "bad gzip data", [0, 2]),
        (lambda path, record: flip(path, record.end - 6), "data check", [0, 2]),
        (lambda path, record: os.truncate(path, record.end - 1), "ends inside a record", [0]),
        (lambda path, record: os.truncate(path, record.offset), "are lost", [0]),
        (rewrite(b"WARC/1.1", b"WORK/1.1"), "no WARC header", [0, 2]),
        (rewrite(b"WARC-Record-ID", b"X"), "no warc-record-id", [0, 2]),
        (rewrite(b"Date: 2025", b"Date: x"), "not a date", [0, 2]),
        (rewrite(b"Content-Length: ", b"Content-Length: 1"), "Content-Length", [0, 2]),
        (rewrite(b"png>\r\n\r\n", b"png>\n\n\n\n"), "Content-Length", [0, 2]),
        (rewrite(b"200 OK", b"200 ok"), "wrong block digest", [0, 1, 2]),
        (rewrite(b"Payload-Digest: sha1:", b"Payload-Digest: sha1:A"), "wrong payload digest", [0, 1, 2]),
    ],
)
def test_a_damaged_warc_is_named_and_keeps_its_readable_captures(collection, warc, harm, cause, readable):
    path = collection.warc_path(warc)
    sound, index, response = path.read_bytes(), collection.index_path(warc).read_bytes(), records(path)[5]
    harm(path, response)
    damaged = path.read_bytes()
    first = verify(collection).problems[0]
    assert (first.file, first.offset) == (f"archive/{warc}", response.offset)
    assert cause in first.cause

    remaining = repair(collection, unknown).remaining
    assert remaining[0] == first
    assert {problem.file for problem in remaining} == {first.file}
    assert path.read_bytes() == damaged
    assert indexed_pages(collection) == [*readable, 9]
    assert len(link_rows(collection)) == 3 * len([*readable, 9])
    assert index in contents(collection).values()
    assert repair(collection, unknown) == ([], remaining)
    assert verify(collection).problems == remaining

    path.write_bytes(sound)
    assert repair(collection, unknown).remaining == []
    assert indexed_pages(collection) == [0, 1, 2, 9]


def test_a_damaged_warcinfo_record_costs_no_capture(collection, warc):
    flip(collection.warc_path(warc), 100)
    assert [problem.offset for problem in repair(collection, unknown).remaining] == [0]
    assert indexed_pages(collection) == [0, 1, 2, 9]


def test_the_frontier_tells_of_a_lost_end_when_the_link_records_cannot(collection):
    first, last = harvest(collection, map(page, range(2)))
    os.truncate(collection.warc_path(last.warc), first.end)
    collection.links_path(last.warc).unlink()
    [problem] = repair(collection, lambda _: last.end).remaining
    assert "are lost" in problem.cause


def test_lost_warcs_and_stray_files_stay_problems(collection, warc):
    collection.warc_path(warc).unlink()
    (collection.indexes / "stray.cdxj").touch()
    before = contents(collection)
    problems = verify(collection).problems
    assert [problem.file for problem in problems] == ["indexes/stray.cdxj", f"archive/{warc}"]
    assert repair(collection, unknown) == ([], problems)
    assert contents(collection) == before


def test_an_open_warc_is_a_problem_once_its_crawl_is_gone(collection):
    writer = writer_for(collection)
    position = store(writer, page(0))
    running = verify(collection)
    assert running.ok and position.warc in running.notes[0]
    assert repair(collection, unknown) == ([], [])
    writer.abandon()
    assert [problem.file for problem in verify(collection).problems] == [f"archive/{position.warc}.open"]
    assert repair(collection, unknown) == ([f"Sealed {position.warc} with 1 capture."], [])
    assert leftovers(collection) == []


def test_an_open_warc_that_lost_committed_captures_is_sealed_and_stays_a_problem(collection):
    first, last = crash(collection, map(page, range(2)))
    os.truncate(collection.open_path(last.warc), first.end)
    [problem] = repair(collection, lambda _: last.end).remaining
    assert (problem.file, problem.offset) == (f"archive/{last.warc}", first.end)
    assert indexed_pages(collection) == [0]
    assert verify(collection).problems == [problem]


def test_an_open_copy_never_replaces_a_sealed_warc(collection, warc):
    collection.open_path(warc).touch()
    before = contents(collection)
    assert "move one of them" in repair(collection, unknown).remaining[0].cause
    assert contents(collection) == before


def test_links_that_the_warc_does_not_hold_are_found(collection):
    writer, capture = writer_for(collection), page(0)
    position = store(writer, capture)
    writer.add_links(position, capture, [Link("http://invented.example/", "a")])
    writer.close(dict([position]))
    assert [problem.file.partition("/")[0] for problem in verify(collection).problems] == ["links"]


def test_the_verify_command(collection, warc):
    result = invoke("verify", collection.root)
    assert (result.exit_code, result.output) == (0, "Checked 2 WARCs, 4 captures, 12 links. All is sound.\n")
    collection.index_path(warc).unlink()
    result = invoke("verify", collection.root, "--json")
    report = json.loads(result.output)
    assert (result.exit_code, report["ok"]) == (1, False)
    file = f"indexes/{collection.index_path(warc).name}"
    assert report["problems"] == [{"file": file, "offset": None, "cause": "the index is missing"}]


def test_the_repair_command(collection, warc):
    collection.index_path(warc).unlink()
    result = invoke("repair", collection.root)
    assert result.exit_code == 0
    assert "Rebuilt" in result.output
    collection.warc_path(warc).unlink()
    result = invoke("repair", collection.root, "--json")
    assert result.exit_code == 1
    assert json.loads(result.output)["remaining"][0]["file"] == f"archive/{warc}"
