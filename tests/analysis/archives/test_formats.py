"""Sound files of other tools, and of our own."""

import gzip
import io
import zipfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pytest

from archiver.analysis.archives.extract import extract_file, is_archive
from archiver.collection.indexes.links import read_rows
from archiver.collection.warc.foreign.packings import zstd
from support.archives import HEAD, PACKINGS, arc, body, extract, intact, packed, warc
from support.web import links, redirect, response

SAMPLES = Path(__file__).parents[4] / "shared/data/warc"
CHUNKED = HEAD[:-2] + b"Transfer-Encoding: chunked\r\n\r\n"
GZIPPED = HEAD[:-2] + b"Content-Encoding: gzip\r\n\r\n"
QUIRKS = [
    arc(0, b"2 0 Library\nURL IP-address Archive-date\n", url="filedesc://x.arc", middle="text/plain"),
    arc(0, b'<a href="http://b.example/">no page</a>', url="dns:a.example"),
    arc(0),
    arc(1, middle="text/html 200 - - 151 x.arc"),
    arc(2, body(2), middle="text/html; charset=utf-8"),
    warc(3, version="0.17", WARC_Target_URI="<http://A.example:80/3>"),
    warc(4, CHUNKED + b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body(4)[:5], len(body(4)) - 5, body(4)[5:])),
    warc(5, CHUNKED + body(5), version="1.1"),
    warc(6, GZIPPED + gzip.compress(body(6))),
    warc(7, GZIPPED + body(7), version="0.18"),
    warc(8, body(8), kind="resource", Content_Type="text/html"),
    warc(9, HEAD + warc(40) + body(9)),  # a record inside a page is none
]


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_dialect_is_read_however_it_is_packed(tmp_path, packing):
    result, rows = extract(tmp_path, PACKINGS[packing](QUIRKS))
    assert (result.records, result.pages, result.damaged) == (12, 10, ())
    assert intact(rows) == list(range(10))
    assert result.links == result.anchors == len(rows) == 11
    assert {row["crawl_time"] for row in rows} == {datetime(2008, 4, 30, 20, 48, 25, tzinfo=UTC)}
    assert is_archive(tmp_path / "input")


def test_gzip_members_may_end_anywhere(tmp_path):
    data = b"".join(map(warc, range(5)))
    result, rows = extract(tmp_path, b"".join(packed(data[at : at + 99]) for at in range(0, len(data), 99)))
    assert (intact(rows), result.damaged) == ([0, 1, 2, 3, 4], ())


@pytest.mark.parametrize(("date", "month"), [("2014", 1), ("2014-12", 12), ("2014-12-01T00:00Z", 12)])
def test_a_date_may_be_coarse(tmp_path, date, month):
    result, [row] = extract(tmp_path, warc(0, version="1.1", WARC_Date=date))
    assert (row["crawl_time"], result.damaged) == (datetime(2014, month, 1, tzinfo=UTC), ())


def test_spaces_in_a_url_and_a_legacy_charset(tmp_path):
    page = '<meta charset="koi8-r"><a href="x">привет</a>'.encode("koi8-r")
    _, [row] = extract(tmp_path, arc(0, HEAD + page, url="http://a.example/a b/c d"))
    assert list(row.values())[:3] == ["http://a.example/a%20b/c%20d", "http://a.example/a%20b/x", "привет"]


def test_an_answer_that_is_no_success_gives_only_the_links_in_its_headers(tmp_path):
    moved = b"HTTP/1.1 301 Moved\r\nLocation: /new\r\n\r\n" + body(0)
    result, rows = extract(tmp_path, warc(0, moved) + warc(1, HEAD.replace(b"200", b"404") + body(1)))
    assert (result.pages, [row["kind"] for row in rows]) == (0, ["redirect"])


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_gives_the_links_of_all_its_warcs(tmp_path, method):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as package:
        package.writestr("datapackage.json", "{}")
        package.writestr("archive/a.warc.gz", packed(warc(0)) + packed(warc(1)))
        package.writestr("archive/b.warc", warc(2) + b"rubbish")
    result, rows = extract(tmp_path, data.getvalue())
    assert intact(rows) == [0, 1, 2]
    assert [(d.offset, d.cause[:17]) for d in result.damaged] == [(len(warc(2)), "in archive/b.warc")]
    assert is_archive(tmp_path / "input")
    if method == zipfile.ZIP_STORED:
        result, rows = extract(tmp_path, data.getvalue()[:-60])
        assert intact(rows)[:2] == [0, 1]
        assert "ZIP directory" in result.damaged[0].cause


@pytest.mark.parametrize(
    "reference",
    [
        {"WARC_Refers_To": "<urn:id:0>"},
        {"WARC_Payload_Digest": "sha1:AAA"},
        {"WARC_Refers_To_Target_URI": "http://a.example/0", "WARC_Refers_To_Date": "2008-04-30T20:48:25Z"},
    ],
)
@pytest.mark.parametrize("block", [b"", HEAD, b"HTTP/1.1 304 Not Modified\r\n\r\n"])
def test_a_revisit_gives_its_originals_links_under_its_own_url_and_date(tmp_path, reference, block):
    again = {"WARC_Target_URI": "http://b.example/", "WARC_Date": "2009-01-01T00:00:00Z"}
    records = [
        warc(1, block, "revisit", **again, **reference),
        warc(0, WARC_Payload_Digest="sha1:AAA"),
        warc(2, block, "revisit", WARC_Payload_Digest="sha1:ELSEWHERE"),
    ]
    result, rows = extract(tmp_path, b"".join(records))
    assert (result.pages, result.revisits, result.revisits_without_original) == (1, 2, 1)
    assert [(row["source_url"], row["target_url"], row["crawl_time"].year) for row in rows] == [
        ("http://a.example/0", "http://a.example/to/0", 2008),
        ("http://b.example/", "http://b.example/to/0", 2009),
    ]


@pytest.mark.slow
def test_our_own_warcs_give_the_rows_of_their_collection(new_job, tmp_path):
    site = {
        "a.nl/robots.txt": response("Sitemap: http://a.nl/map", mime="text/plain"),
        "a.nl/map": response("http://a.nl/listed\n", mime="text/plain"),
        "a.nl/": links("moved", "gone", "style.css"),
        "a.nl/moved": redirect("/listed"),
        "a.nl/gone": response(links("/"), 404),
        "a.nl/style.css": response("p{background:url(listed)}", mime="text/css"),
        "a.nl/listed": links("/"),
    }
    job = new_job(site, ["http://a.nl/"])
    assert [job.run(crawl=name).code for name in ("first", "second")] == [0, 0]
    revisits, kinds = 0, set()
    for path in (job.collection / "archive").glob("*.warc.gz"):
        result = extract_file(str(path), str(tmp_path / "links.parquet"))
        expected = list(read_rows(job.collection / "links" / path.name.replace(".warc.gz", ".parquet")))
        assert (Counter(read_rows(tmp_path / "links.parquet")), result.damaged) == (Counter(expected), ())
        revisits += result.revisits
        kinds |= {row[3] for row in expected}
    assert revisits
    assert kinds == {"a", "redirect", "resource", "sitemap-entry"}


@pytest.mark.skipif(not SAMPLES.exists(), reason="no sample archives")
@pytest.mark.parametrize(
    ("name", "records", "revisits", "pages", "anchors"),
    [
        ("aut/example.warc.gz", 822, 0, 94, 37_794),
        ("aut/example.arc.gz", 300, 0, 94, 37_794),
        ("aut/issue-493.warc", 32, 5, 4, 5),
        ("aut/issue-514.warc", 8, 0, 1, 150),
        ("commoncrawl/whirlwind.warc.gz", 4, 0, 1, 207),
    ],
)
def test_published_samples_give_their_known_counts(tmp_path, name, records, revisits, pages, anchors):
    found = extract_file(str(SAMPLES / name), str(tmp_path / "links.parquet"))
    assert (found.records, found.revisits, found.pages, found.anchors) == (records, revisits, pages, anchors)
    assert not found.damaged


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return data.getvalue()


def frame(data, dictionary=None):
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}, zstd_dict=dictionary)


def skippable(first, data):
    return bytes([first]) + b"\x2a\x4d\x18" + len(data).to_bytes(4, "little") + data


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_may_hold_others(tmp_path, method):
    first = zipped({"archive/a.warc.gz": packed(warc(0)), "archive/b.warc.zst": frame(warc(1))})
    second = zipped({"c.wacz": zipped({"archive/c.warc": warc(2)}, method)}, method)
    members = {"a.wacz": first, "__MACOSX/._a.wacz": b"\0\5\26\7", "b.wacz": second}
    result, rows = extract(tmp_path, zipped(members, method))
    assert (intact(rows), result.damaged) == ([0, 1, 2], ())


def test_nesting_is_bounded_in_depth_and_growth(tmp_path):
    deep = warc(0)
    for _ in range(5):
        deep = zipped({"a.wacz": deep})
    large = zipped({"a.warc": bytes(20_000_000)}, zipfile.ZIP_DEFLATED)
    causes = [extract(tmp_path, data)[0].damaged[0].cause for data in (deep, zipped({"a.wacz": large}, 8))]
    assert "more than 4 ZIP files" in causes[0]
    assert "grows more than 1,100 times" in causes[1]


@pytest.mark.parametrize("dictionary", [None, bytes, frame], ids=["none", "plain", "compressed"])
def test_zstandard_as_its_specification_allows(tmp_path, dictionary):
    trained = dictionary and zstd.train_dict([warc(n) for n in range(200)], 2000)
    start = skippable(0x5D, dictionary(trained.dict_content)) if trained else frame(b"")
    large = warc(2, HEAD + body(2) + b" " * 1_000_000)
    parts = [frame(part, trained) for part in (warc(0), warc(1)[:50], warc(1)[50:], large, warc(3))]
    result, rows = extract(tmp_path, start + skippable(0x50, b"padding").join(parts) + skippable(0x5F, b""))
    assert (intact(rows), result.records, result.damaged) == ([0, 1, 2, 3], 4, ())
    assert is_archive(tmp_path / "input")


def test_a_damaged_zstandard_frame_costs_only_its_record(tmp_path):
    frames = [frame(warc(n)) for n in range(4)]
    frames[1] = frames[1][:40] + bytes(8) + frames[1][48:]
    result, rows = extract(tmp_path, b"".join(frames)[:-30])
    assert intact(rows) == [0, 2]
    assert [(damage.offset, damage.cause) for damage in result.damaged] == [
        (len(frames[0]), "the Zstandard data is corrupt"),
        (sum(map(len, frames[:3])), "the file ends inside its Zstandard data"),
    ]


@pytest.mark.parametrize(
    ("date", "header", "moment"),
    [
        ("2009-03-65T08:43:19-0800", b"", (2009, 3, 6, 16, 43, 19)),
        ("2009-02-30T08:43:19Z", b"", (2009, 2, 1)),
        ("2016-12-31T23:59:60Z", b"", (2016, 12, 31)),
        ("20090230084319", b"", (2009, 2, 1)),
        ("0000-00-00T00:00:00Z", b"Date: Fri, 06 Mar 2009 16:43:19 GMT\r\n", (2009, 3, 6, 16, 43, 19)),
        ("unknown", b"Date: soon\r\n", (1970, 1, 1)),
    ],
)
def test_a_date_that_does_not_exist_costs_no_link(tmp_path, date, header, moment):
    result, [row] = extract(tmp_path, warc(0, HEAD[:-2] + header + b"\r\n" + body(0), WARC_Date=date))
    assert row["crawl_time"] == datetime(*moment, tzinfo=UTC)
    assert "no valid date" in result.damaged[0].cause


def test_an_image_has_one_row_with_its_alt_text(tmp_path):
    page = b'<img src=a><img src=a alt=" The\n dike "><img data-src=/b.png srcset="c 2x" alt=Mill>'
    _, rows = extract(tmp_path, warc(0, HEAD + page))
    found = sorted((row["target_url"].rpartition("/")[2], row["anchor_text"]) for row in rows)
    assert found == [("a", "The dike"), ("b.png", "Mill"), ("c", "Mill")]
