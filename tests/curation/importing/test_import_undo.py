"""An imported harvest can be taken out again, unless something would be lost."""

import pytest

from archiver.collection.layout import Collection
from archiver.collection.times import parse_date
from archiver.collection.warc.records import Original, Revisit
from archiver.errors import ArchiverError
from support.archives import HEAD, body, packed, warc
from support.captures import digest, exchange, store, writer_for
from support.command import answered
from support.imports import bodies, problems, put, run

pytestmark = pytest.mark.slow

URL = "http://a.example/1"


def files_in(root):
    return {path for path in root.glob("*/**/*") if not path.name.startswith(".")}


@pytest.mark.parametrize("options", [[], ["--copy"]])
def test_undo_leaves_the_collection_as_it_was(tmp_path, options):
    root = tmp_path / "c"
    run(root, put(tmp_path / "kept", warc(9)))
    before, data = files_in(root), [warc(1), packed(warc(2) + warc(3))]
    sources = [put(tmp_path / str(number), each) for number, each in enumerate(data)]
    run(root, *sources, "--crawl", "wrong", *options)
    assert answered("search", root, "text", "--json")["total"] == 4
    assert run(root, "--undo", "wrong")["files"] == 2
    assert {path for path in files_in(root) if not {"search", "text"} & {*path.parts}} == before
    assert answered("search", root, "text", "--json")["total"] == 1
    assert not list(root.rglob("wrong*"))
    assert (problems(root), len(bodies(root))) == ([], 1)
    assert [path.read_bytes() for path in sources] == data
    assert list(run(root, *sources, "--crawl", "right")["harvests"]) == ["right"]


def test_imported_revisits_look_for_another_original(tmp_path):
    root, fields = (
        tmp_path / "c",
        {"WARC_Payload_Digest": digest(body(1)), "WARC_Date": "2020-01-01T00:00:00Z"},
    )
    run(root, put(tmp_path / "a", warc(1)), "--crawl", "a")
    run(root, put(tmp_path / "b", warc(2, HEAD + body(1))), "--crawl", "b")
    run(root, put(tmp_path / "r", warc(1, HEAD, "revisit", WARC_Record_ID="<urn:r>", **fields)))
    assert [run(root, "--undo", name)["revisits_without_original"] for name in "ab"] == [0, 1]
    assert problems(root) == []


def test_what_would_be_lost_stays(tmp_path):
    root, source = tmp_path / "c", put(tmp_path / "a", warc(1))
    run(root, source, "--crawl", "old", "--copy")
    source.unlink()
    with pytest.raises(ArchiverError, match="last copy"):
        run(root, "--undo", "old")
    put(source, warc(1))
    writer, capture = writer_for(Collection.open(root), "own"), exchange(URL, body(1), HEAD)
    original = Original(URL, parse_date("2008-04-30T20:48:25Z"), capture.payload_digest)
    position = store(writer, capture, revisit=Revisit(original, []))
    with pytest.raises(ArchiverError, match="a crawl may be using"):
        run(root, "--undo", "old")
    writer.close({position.warc: position.end})
    with pytest.raises(ArchiverError, match="the crawl own did not store"):
        run(root, "--undo", "old")
    with pytest.raises(ArchiverError, match="no imported harvest own"):
        run(root, "--undo", "own")
    assert problems(root) == []


def test_a_capture_that_another_harvest_has_too_is_still_known(tmp_path):
    run(root := tmp_path / "c", put(tmp_path / "a", warc(1)), "--crawl", "a")
    run(root, put(tmp_path / "b", warc(1), warc(2)), "--crawl", "b")
    run(root, "--undo", "a")
    assert len(bodies(root)) == 2
