"""A revisit finds its original in any file, whichever is imported first."""

import hashlib
from base64 import b32encode, b64encode

import pytest

from archiver.collection.layout import Collection
from support.archives import HEAD, body, warc
from support.captures import digest, harvest, index_entries, link_rows, page
from support.command import answered, printed
from support.imports import bodies, problems, put, run

pytestmark = pytest.mark.slow

URL, SHA1, SHA256 = "http://a.example/1", hashlib.sha1(body(1)).digest(), hashlib.sha256(body(1)).digest()
NOT_MODIFIED = "http://netpreserve.org/warc/1.0/revisit/server-not-modified"
ORIGINAL = warc(1, WARC_Payload_Digest=f"sha256:{SHA256.hex()}")
SIGNS = {
    "id": {"WARC_Refers_To": "<urn:id:1>"},
    "date": {"WARC_Refers_To_Target_URI": f"<{URL}>", "WARC_Refers_To_Date": "2008-04-30T20:48:25Z"},
    "sha1": {"WARC_Payload_Digest": digest(body(1))},
    "sha1 in hex": {"WARC_Payload_Digest": f"SHA-1:{SHA1.hex().upper()}"},
    "sha256 in base32": {"WARC_Payload_Digest": f"sha256:{b32encode(SHA256).decode().lower()}"},
    "sha256 in base64": {"WARC_Payload_Digest": f"sha-256:{b64encode(SHA256).decode()}"},
    "not modified": {"WARC_Profile": NOT_MODIFIED, "WARC_Payload_Digest": digest(b"")},
}


def revisit(head=b"", url=URL, **fields):
    return warc(9, head, "revisit", WARC_Target_URI=url, WARC_Date="2030-01-01T00:00:00Z", **fields)


@pytest.mark.parametrize("head", [b"", HEAD])
@pytest.mark.parametrize("sign", SIGNS)
def test_a_revisit_is_paired_when_its_original_comes(tmp_path, sign, head):
    root = tmp_path / "c"
    assert run(root, put(tmp_path / "late", revisit(head, **SIGNS[sign])))["revisits_without_original"] == 1
    assert "lacks the original of 1 imported revisit" in printed("verify", root)
    assert bodies(root) == [(URL, None)]
    assert run(root, put(tmp_path / "early", ORIGINAL, warc(2)))["revisits_without_original"] == 0
    assert bodies(root)[:2] == [(URL, body(1))] * 2
    assert [row["crawl_time"].year for row in link_rows(Collection(root)) if row["source_url"] == URL] == [
        2008,
        2030,
    ]
    assert problems(root) == []


def test_links_are_resolved_against_the_revisits_own_url(tmp_path):
    run(tmp_path / "c", put(tmp_path / "a", revisit(url="http://b.example/", **SIGNS["sha1"]), ORIGINAL))
    targets = {row["target_url"] for row in link_rows(Collection(tmp_path / "c"))}
    assert targets == {"http://a.example/to/1", "http://b.example/to/1"}


def test_not_modified_means_the_last_version_unless_its_etag_differs(tmp_path):
    def version(number, year):
        block = b'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nETag: "%d"\r\n\r\n' % number + body(number)
        return put(tmp_path / str(year), warc(number, block, WARC_Target_URI=URL, WARC_Date=f"{year}-01-01"))

    root, late = tmp_path / "c", put(tmp_path / "late", revisit(WARC_Profile=NOT_MODIFIED))
    run(root, late, version(1, 2010), version(3, 2031))
    assert bodies(root)[1] == (URL, body(1))
    run(root, version(2, 2020))
    assert bodies(root)[2] == (URL, body(2))
    tagged = put(tmp_path / "tagged", revisit(WARC_Profile=NOT_MODIFIED, WARC_Etag='"5"'))
    assert run(tmp_path / "d", tagged, version(1, 2010))["revisits_without_original"] == 1


def test_an_empty_answer_keeps_its_own_head_and_needs_no_original(tmp_path):
    moved = revisit(b"HTTP/1.1 301 Moved\r\nLocation: /new\r\n\r\n", WARC_Payload_Digest=digest(b""))
    result = run(tmp_path / "c", put(tmp_path / "a", warc(2, b"HTTP/1.1 204 None\r\n\r\n"), moved))
    assert result["revisits_without_original"] == 0
    assert index_entries(Collection(tmp_path / "c"))[0]["status"] == "301"
    assert [row["target_url"] for row in link_rows(Collection(tmp_path / "c"))] == ["http://a.example/new"]


def test_the_original_may_be_one_of_our_own_and_come_by_a_merge(tmp_path):
    harvest(Collection.create(tmp_path / "ours"), [ours := page(1)])
    run(tmp_path / "theirs", put(tmp_path / "a", revisit(WARC_Payload_Digest=ours.payload_digest)))
    printed("merge", tmp_path / "ours", tmp_path / "theirs", "--out", tmp_path / "c")
    (_, original), (_, repeated) = bodies(tmp_path / "c")
    assert original and repeated == original
    assert len(link_rows(Collection(tmp_path / "c"))) == 6
    assert (link_rows(Collection(tmp_path / "theirs")), problems(tmp_path / "theirs")) == ([], [])


def test_a_revisit_without_a_head_is_no_page_if_its_original_is_none(tmp_path):
    font = warc(1, b"HTTP/1.1 200 OK\r\nContent-Type: font/woff2\r\n\r\nwOF2")
    again = warc(
        *(1, b"", "revisit"),
        WARC_Record_ID="<urn:r>",
        WARC_Refers_To="<urn:id:1>",
        WARC_Date="2020-01-01T00:00:00Z",
    )
    run(tmp_path / "c", put(tmp_path / "a", font, warc(2)), put(tmp_path / "b", again))
    assert answered("changes", tmp_path / "c", "--json")["pages"] == 1
