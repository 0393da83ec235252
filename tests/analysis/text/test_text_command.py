import gzip
import json
import shutil
from base64 import b32decode

import pyarrow.parquet as pq
import pytest

from archiver.analysis.text.derived import update_text
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.web.link import Link
from archiver.web.rendering import PageRequest, Rendering
from support.archives import HEAD, PACKINGS, arc, warc
from support.captures import digest, exchange, harvest
from support.command import invoke, printed, result_in
from support.renderings import JSON, running

pytestmark = pytest.mark.slow

A = "http://a.example/"
PAGE = b'<title>Flood</title><p>The dike broke. <a href="more">Read on</a>'
TEXT = "The dike broke. Read on"
LATER = "2009-01-01T00:00:00Z"


def answered(*words):
    return result_in(printed(*words, "--json"))


def texts(out):
    rows = pq.read_table(out).to_pylist()
    found = {row["url"].removeprefix(A): row["text"] for row in rows}
    assert len(found) == len(rows)
    return found


def links(out):
    return sorted(
        (row["source_url"], row["target_url"], row["anchor_text"]) for row in pq.read_table(out).to_pylist()
    )


def write(path, *records):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"".join(records))
    return path


def revisit(number, block=HEAD, **fields):
    return warc(number, block, "revisit", WARC_Date=LATER, **fields)


@pytest.fixture
def revisits(tmp_path):
    """Each names the original in another way."""
    return write(
        tmp_path / "in/revisits.warc",
        revisit("x/1", WARC_Payload_Digest=digest(PAGE)),
        revisit(2, WARC_Payload_Digest="SHA-1:" + b32decode(digest(PAGE)[5:]).hex()),
        revisit(3, b"", WARC_Refers_To_Target_URI=A + "0", WARC_Refers_To_Date="2008-04-30T20:48:25Z"),
        revisit(4, WARC_Payload_Digest=digest(b"lost")),
    )


@pytest.mark.parametrize(("packing", "record"), [("plain", arc), ("whole", warc), ("by record", warc)])
def test_a_revisit_finds_its_original_in_another_file_of_a_later_run(tmp_path, revisits, packing, record):
    original = write(tmp_path / "in/original", PACKINGS[packing]([record(9), record(0, HEAD + PAGE)]))
    for command in ("text", "links"):
        out = tmp_path / command
        assert answered(command, revisits, "--out", out)["revisits_without_original"] == 4
        answered(command, original, "--out", out)
        assert answered(command, revisits, "--out", out)["revisits_without_original"] == 1
    assert [name for name, text in sorted(texts(tmp_path / "text").items()) if text == TEXT] == [
        "0",
        "2",
        "3",
        "x/1",
    ]
    assert [link[:2] for link in links(tmp_path / "links") if link[2] == "Read on"] == [
        *((A + name, A + "more") for name in "023"),
        (A + "x/1", A + "x/more"),
    ]


def test_each_payload_is_read_once_across_files_and_runs(tmp_path, revisits):
    write(tmp_path / "in/a.warc", warc(0, HEAD + PAGE), warc(5, HEAD + PAGE))
    write(tmp_path / "in/b.warc", warc(6, HEAD + PAGE))
    command = ("text", tmp_path / "in", "--out", tmp_path / "out", "--jobs", "1")
    assert answered(*command).items() >= {"texts": 6, "parsed": 1}.items()
    write(
        tmp_path / "in/c.warc",
        warc(7, HEAD + PAGE),
        warc(8, HEAD + b"Other", WARC_Payload_Digest=digest(PAGE)),
    )
    assert answered(*command).items() >= {"texts": 8, "parsed": 2, "skipped": 3}.items()
    assert texts(tmp_path / "out") == dict.fromkeys(["0", "x/1", *"23567"], TEXT) | {"8": "Other"}


def test_only_pages_get_a_row_and_a_failure_is_named(tmp_path):
    source = write(
        tmp_path / "a.warc",
        warc(0, HEAD + PAGE),
        warc(1, HEAD.replace(b"200 OK", b"404 Not Found") + b"Not here"),
        warc("robots.txt", HEAD.replace(b"html", b"plain") + b"Disallow: /"),
        warc(2, HEAD + b"Thanks for posting"),
        warc("r", b"POST /2 HTTP/1.1\r\n\r\n", "request", WARC_Concurrent_To="<urn:id:2>"),
        warc(3, HEAD.replace(b"text/html", b"application/pdf") + b"%PDF-1.4 cut"),
    )
    assert f"{A}3: the PDF is damaged" in printed("text", source, "--out", tmp_path / "out")
    (row,) = pq.read_table(tmp_path / "out").to_pylist()
    assert (
        row.items() >= {"url": A + "0", "mime": "text/html", "title": "Flood", "digest": digest(PAGE)}.items()
    )
    with pytest.raises(ArchiverError, match="holds the output of `archiver text`"):
        invoke("links", source, "--out", tmp_path / "out")


def test_wat_and_wet_files_give_links_and_text_unless_their_warc_is_there(tmp_path):
    page = {
        "Head": {"Base": A + "dir/", "Link": [{"path": "LINK@/href", "url": "s.css", "rel": "stylesheet"}]},
        "Links": [
            {"path": "A@/href", "url": "to", "text": "<On>"},
            {"path": "IMG@/src", "url": "i", "alt": "Dike"},
        ],
    }
    response = {"Response-Message": {"Status": "200"}, "Headers": {}, "HTML-Metadata": page}
    envelope = {
        "WARC-Header-Metadata": {"WARC-Type": "response", "WARC-Date": LATER},
        "Payload-Metadata": {"HTTP-Response-Metadata": response},
    }
    blocks = [json.dumps({"Envelope": envelope}).encode(), b'{"Envelope": {}}', b'{"Envelope": ']
    wat = [warc(0, block, "metadata", Content_Type="application/json") for block in blocks]
    write(tmp_path / "in/a.warc.wat.gz", *map(gzip.compress, wat))
    write(tmp_path / "in/a.warc.wet", warc(0, b"Flood\nWater", "conversion", Content_Type="text/plain"))
    said = printed("links", tmp_path / "in", "--out", tmp_path / "links")
    assert "No links from 2 WAT records" in said and "JSON of this WAT record cannot be read" in said
    assert [link[1:] for link in links(tmp_path / "links")] == [
        (A + "dir/i", "Dike"),
        (A + "dir/s.css", ""),
        (A + "dir/to", "<On>"),
    ]
    assert {time.year for time in pq.read_table(tmp_path / "links")["crawl_time"].to_pylist()} == {2009}
    answered("text", tmp_path / "in", "--out", tmp_path / "text")
    assert texts(tmp_path / "text") == {"0": "Water"}
    write(tmp_path / "in/a.warc", warc(0, HEAD + PAGE))
    answered("text", tmp_path / "in", "--out", tmp_path / "both")
    assert texts(tmp_path / "both") == {"0": TEXT}


def test_a_takedown_holds_at_each_run_and_spares_a_copy_elsewhere(tmp_path):
    collection, out = Collection.create(tmp_path / "c"), tmp_path / "out"
    harvest(collection, [exchange(A + "one", PAGE), exchange(A + "two", b"Complaint")])
    answered("text", collection.root, "--out", out)
    (collection.root / "takedown.txt").write_text(f"{A}one\n{A}two\n")
    other = write(tmp_path / "other.warc", revisit("copy", WARC_Payload_Digest=digest(PAGE)))
    answered("text", other, "--out", out)
    assert texts(out) == {"copy": TEXT}
    (own,) = update_text(collection)
    assert texts(own.path) == {"one": TEXT, "two": "Complaint"}
    (collection.root / "takedown.txt").write_text(f"{A}two\n")
    assert answered("text", collection.root, "--out", out)["taken_down"] == 1
    assert texts(out) == {"copy": TEXT, "one": TEXT}


def test_a_rendered_page_has_the_text_that_it_showed(tmp_path):
    collection, out = Collection.create(tmp_path / "c"), tmp_path / "out"
    with running(collection) as run:
        run.page(A, b"<title>App</title><nav><a href=/a>Home</a><a href=/b>News</a></nav><div>Loading</div>")
        run.answer(data := PageRequest(A + "data", "resource", "GET", {}, b""), b"{}", head=JSON)
        run.commit()
    with running(collection, "later") as run:  # so in another WARC
        added = [Link(A + name, "a", name) for name in ("Log", "Shop", "Help")]
        story = "The dike broke in the night, and the water stood in all the streets of the village."
        run.render(
            Rendering(A, title="Flood", text=f"HOME NEWS\nLog\nShop\nHelp\n{story}", links=added), [data]
        )
        run.render(Rendering(A + "#/about", title="About", text="Who we are"))
    for _ in range(2):
        assert answered("text", collection.root, "--out", out)["texts"] == 2
        assert texts(out) == {"": story, "#/about": "Who we are"}
    assert sorted(pq.read_table(out)["title"].to_pylist()) == ["About", "Flood"]
    (collection.root / "takedown.txt").write_text(A + "data")
    answered("text", collection.root, "--out", out)
    assert texts(out) == {"#/about": "Who we are"}


def test_the_text_that_browsertrix_stored_counts(tmp_path):
    shown = {"kind": "resource", "Content_Type": "text/plain", "WARC_Date": "2008-04-30T20:48:40Z"}
    write(tmp_path / "in/text.warc", warc(1, b"Shown", WARC_Target_URI=f"urn:textFinal:{A}0", **shown))
    write(tmp_path / "in/pages.warc", warc(0, HEAD + b"Loading"))
    answered("text", tmp_path / "in", "--out", tmp_path / "out")
    assert texts(tmp_path / "out") == {"0": "Shown"}


def test_a_collection_keeps_its_own_text_up_to_date(tmp_path):
    collection = Collection.create(tmp_path / "c")
    assert update_text(collection) == []
    with pytest.raises(ArchiverError, match="keeps its text for search"):
        invoke("text", write(tmp_path / "a.warc", warc(0)), "--out", collection.root / "text")
    harvest(collection, [exchange(A + "one", PAGE)])
    (first,) = update_text(collection)
    harvest(collection, [exchange(A + "two", b"New")], crawl="zz")
    same, second = update_text(collection)
    assert same == first and texts(second.path) == {"two": "New"}
    copy = Collection.open(shutil.copytree(collection.root, tmp_path / "copy"))
    copy.warc_path(second.warc).unlink()
    update_text(copy)
    assert texts(copy.root / "text") == {"one": TEXT}


def test_damaged_bookkeeping_is_made_again(tmp_path, revisits):
    write(tmp_path / "in/a.warc", warc(0, HEAD + PAGE))
    out = tmp_path / "out"
    answered("text", tmp_path / "in", "--out", out)
    for path in out.rglob("*.sqlite"):
        path.write_bytes(b"damaged" * 1000)
    write(tmp_path / "in/b.warc", revisit(5, WARC_Payload_Digest=digest(PAGE)))
    answered("text", tmp_path / "in", "--out", out)
    assert texts(out) == dict.fromkeys(["0", "x/1", *"235"], TEXT)
