import gzip
import random
import tracemalloc
import zlib
from io import BytesIO

import brotli
import pytest

from archiver.web.http.codings import zstd
from archiver.web.http.content import MAX_BODY_BYTES, MAX_SITEMAP_BYTES, read_body
from archiver.web.http.framing import parse_head

PAGE = b"\n<html>" + random.Random(1).randbytes(200_000).hex().encode()
PACKERS = {
    "gzip": lambda data: gzip.compress(data, 1),
    "deflate": lambda data: zlib.compress(data, 1),
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
}


def respond(payload, coding="", content_type="text/html"):
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\nContent-Encoding: {coding}\r\n\r\n".encode()
    return parse_head(head), BytesIO(head + payload)


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        *PACKERS.items(),
        ("identity", bytes),
        ("utf-8", bytes),
        ("X-Gzip", gzip.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("deflate", gzip.compress),
        (
            "gzip",
            lambda data: gzip.compress(data[:9]) + gzip.compress(b"") + gzip.compress(data[9:]) + b"\0\n",
        ),
        ("zstd", lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:])),
        ("gzip, br", lambda data: PACKERS["br"](gzip.compress(data))),
    ],
)
@pytest.mark.parametrize("page", [PAGE, PAGE[:50], PAGE[:20] * 200_000], ids=["large", "small", "repetitive"])
def test_codings_are_undone(coding, pack, page):
    assert read_body(*respond(pack(page), coding)) == (page, ())


@pytest.mark.parametrize("coding", PACKERS)
def test_a_truncated_stream_gives_its_start(coding):
    data, notes = read_body(*respond(PACKERS[coding](PAGE)[:-20_000], coding))
    assert len(data) > 200_000 and PAGE.startswith(data) and notes == ("coding-damaged",)


def test_a_wrong_checksum_loses_nothing():
    assert read_body(*respond(gzip.compress(PAGE[:900])[:-8] + bytes(8), "gzip")) == (
        PAGE[:900],
        ("coding-damaged",),
    )


def test_a_corrupt_stream_gives_what_came_before():
    packer = zlib.compressobj(wbits=31)
    stream = packer.compress(PAGE[:900]) + packer.flush(zlib.Z_FULL_FLUSH) + b"\xff" * 50
    assert read_body(*respond(stream, "gzip")) == (PAGE[:900], ("coding-damaged",))


@pytest.mark.parametrize("coding", PACKERS)
@pytest.mark.parametrize("start", [b"", b"<!doctype html>", b"; ", b"3", b"\xef\xbb\xbf"])
def test_a_coding_that_was_never_applied(coding, start):
    assert read_body(*respond(start + PAGE, coding)) == (start + PAGE, ("coding-absent",))


@pytest.mark.parametrize("coding", PACKERS)
def test_a_bomb_is_cut_within_bounded_memory(coding):
    response = respond(PACKERS[coding](bytes(3 * MAX_BODY_BYTES)), coding)
    tracemalloc.start()
    data, notes = read_body(*response)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(data), notes) == (MAX_BODY_BYTES, ("body-limit",))
    assert peak < 1.4 * MAX_BODY_BYTES


@pytest.mark.parametrize("content_type", ["text/html", "text/css", "application/octet-stream", ""])
@pytest.mark.parametrize("coding", PACKERS)
def test_too_many_codings_are_noted(coding, content_type):
    packed = [PAGE[:900]]
    for _ in range(5):
        packed.append(PACKERS[coding](packed[-1]))
    assert read_body(*respond(packed[4], ",".join([coding] * 4), content_type)) == (PAGE[:900], ())
    assert read_body(*respond(packed[5], ",".join([coding] * 5), content_type)).notes == ("body-limit",)


def test_a_coding_that_is_only_named_too_often_is_no_limit():
    assert read_body(*respond(gzip.compress(PAGE), "gzip," * 6)) == (PAGE, ("coding-absent",))


def test_a_sitemap_may_be_larger():
    response = respond(zstd.compress(bytes(2 * MAX_BODY_BYTES)), "zstd")
    assert len(read_body(*response, always=True).data) == MAX_SITEMAP_BYTES


@pytest.mark.parametrize("content_type", ["video/mp4", "application/octet-stream", ""])
def test_a_large_binary_body_is_not_read(content_type):
    head, response = respond(bytes(8 << 20), "", content_type)
    assert read_body(head, response) == (b"", ())
    assert response.tell() < 2 << 20
    assert len(read_body(head, response, always=True).data) == 8 << 20


@pytest.mark.parametrize("coding", PACKERS)
def test_html_without_a_type_is_recognised_under_its_coding(coding):
    assert read_body(*respond(PACKERS[coding](PAGE), coding, "")) == (PAGE, ())


def test_a_gzip_file_is_read_only_if_it_holds_xml():
    sitemap, other = gzip.compress(b"<urlset>" + PAGE), gzip.compress(bytes(99))
    assert read_body(*respond(sitemap, "", "application/gzip")).data == sitemap
    assert read_body(*respond(other, "", "application/gzip")).data == b""
