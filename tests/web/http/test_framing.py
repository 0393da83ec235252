import io
import random

import pytest
from fastwarc.warc import ArchiveIterator

from archiver.web.http.chunks import MAX_SIZE_LINE
from archiver.web.http.framing import (
    MAX_HEAD,
    BadResponse,
    BodyParser,
    HeadParser,
    iter_payload,
    parse_head,
    read_head,
)
from archiver.web.http.head import Head
from support.odd_responses import CASES, CHUNKED, FIVE, INTERIM, OK, sha1


def parse(pieces):
    """The head, the stored bytes, the payload, how the response ends, and the notes."""
    heads, head, stored, payload = HeadParser(), None, b"", b""
    for piece in pieces:
        if head is None:
            if (head := heads.feed(piece)) is None:
                continue
            body, stored, piece = BodyParser(head), heads.data[: head.size], bytes(heads.data[head.size :])
        stored += piece
        payload += body.feed(piece)
    if head is None:
        return None
    end = "reuse" if body.reusable else "done" if body.done else "close" if body.may_close else "cut"
    return head, bytes(stored), payload, end, tuple(body.notes)


def split(data, rng):
    cuts = sorted(rng.randrange(len(data) + 1) for _ in range(rng.randrange(12)))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True)]


def stored_payload(stored):
    file = io.BytesIO(stored)
    return b"".join(iter_payload(file, read_head(file)))


@pytest.mark.parametrize("step", [1, MAX_HEAD], ids=["byte by byte", "whole"])
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_odd_responses(case, step):
    head, *rest = parse(case.sent[at : at + step] for at in range(0, len(case.sent), step))
    assert (head.status, *rest) == (case.status, case.stored, case.payload, case.end, case.notes)
    assert parse_head(case.stored) == read_head(io.BytesIO(case.stored)) == head
    assert stored_payload(case.stored) == case.payload


@pytest.mark.parametrize("seed", range(5))
def test_damaged_responses_read_the_same_however_they_are_split(seed):
    rng = random.Random(seed)
    samples = [case.sent for case in CASES.values() if len(case.sent) < 500]

    def outcome(pieces):
        try:
            return parse(pieces)
        except BadResponse:
            return None

    for attempt in range(1000):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.randrange(4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.randrange(3)] = rng.choices(b"\r\n\r\n0015af; :\t\0H", k=rng.randrange(4))
        data = bytes(data)
        whole = outcome([data])
        assert outcome(split(data, rng)) == whole, data
        if not attempt % 10:
            assert outcome(data[at : at + 1] for at in range(len(data))) == whole, data
        if whole:
            assert data.endswith(whole[1])
            assert stored_payload(whole[1]) == whole[2], data


def test_any_chunking_gives_the_payload_and_any_cut_a_prefix_of_it():
    rng = random.Random(0)
    for _ in range(500):
        payload = bytes(rng.choices(b"0\r\n\r\nab;", k=rng.randrange(200)))
        chunks = [b"%X\r\n%s\r\n" % (len(piece), piece) for piece in split(payload, rng) if piece]
        sent = CHUNKED + b"".join(chunks) + b"0\r\n\r\n"
        assert parse(split(sent, rng))[2:4] == (payload, "reuse")
        assert payload.startswith(stored_payload(sent[: rng.randrange(len(CHUNKED), len(sent))]))


# FastWARC finds a head's end only at the first CRLF CRLF, and reads only chunks that are whole and flawless.
FASTWARC_DIFFERS = {
    "bare LF",
    "mixed line ends",
    "blank lines first",
    "no status line",
    "304 with chunks",
    "chunks, loose",
    "chunks without the last line",
    "chunks cut in data",
    "chunks cut in a size",
    "chunks miscounted",
    "chunks, then none",
    "not chunked",
    "not chunked, with a length",
}


@pytest.mark.parametrize("name", [name for name in CASES if name not in FASTWARC_DIFFERS])
def test_fastwarc_finds_the_same_payload(name):
    block = CASES[name].stored
    fields = (
        "WARC/1.1\r\nWARC-Type: response\r\nContent-Type: application/http; msgtype=response\r\n"
        f"WARC-Payload-Digest: {sha1(stored_payload(block))}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    record = next(ArchiveIterator(io.BytesIO(fields.encode() + block + b"\r\n\r\n"), parse_http=False))
    record.parse_http(auto_decode="transfer")
    assert record.verify_payload_digest()


def test_fields():
    head = parse_head(OK + b"B: 1\r\nA :\t x\xa0 \r\nnonsense\r\n: 0\r\nb: 2,\r\n   3\r\nC:\r\n\r\nD: body")
    assert head.fields == {"b": ["1", "2, 3"], "a": ["x\xa0"], "c": [""]}
    assert (head.get("b"), head.get("d"), head.get_list("b")) == ("1", "", ["1", "2", "3"])


def test_a_head_without_its_end():
    assert parse_head(OK + b"A: 1").fields == {"a": ["1"]}
    assert read_head(io.BytesIO(OK + b"A: 1")) is None
    assert read_head(io.BytesIO(b"")) is None


def test_interim_responses_that_another_tool_stored_are_passed_over():
    assert stored_payload(INTERIM + OK + FIVE) == b"hello"


def test_the_response_to_head_has_no_body():
    assert BodyParser(parse_head(OK + FIVE), "HEAD").reusable
    assert BodyParser(parse_head(CHUNKED), "HEAD").reusable


def test_a_head_may_be_as_large_as_the_limit():
    largest = (OK + b"X: " + b"\n y" * 300_000).ljust(MAX_HEAD - 4, b"y") + b"\r\n\r\n"
    assert HeadParser().feed(largest).size == MAX_HEAD
    with pytest.raises(BadResponse, match="1 MiB"):
        HeadParser().feed(b"\n" + largest)


@pytest.mark.parametrize(
    "data", [b"\x15\x03\x01\x00\x02\x02\x46\0\0", INTERIM * 51, INTERIM + b"<p>hello</p>"]
)
def test_what_is_no_response(data):
    with pytest.raises(BadResponse):
        HeadParser().feed(data)
    assert read_head(io.BytesIO(data)) is None


def test_an_endless_size_line_is_not_held_back():
    line = b"1;" + b"x" * MAX_SIZE_LINE
    assert parse([CHUNKED, line[:9], line[9:]])[2:] == (line, "close", ("not-chunked",))


@pytest.mark.parametrize(
    ("values", "mime"),
    [
        ([], ""),
        (["Text/HTML; charset=utf-8"], "text/html"),
        (["text/html charset=utf-8"], "text/html"),
        (["text/plain", "image/svg+xml"], "image/svg+xml"),
        (["text/plain;a=b, text/html"], "text/html"),
        (["text/html", "*/*", "", "nonsense"], "text/html"),
        (['text/html; a="\\", text/plain;"'], "text/html"),
        (["html"], ""),
        (["text/h\xe9ml"], ""),
        (["text/html\x1b[2J"], ""),
        (["a/" + "b" * 1000], ""),
    ],
)
def test_mime(values, mime):
    assert Head(200, {"content-type": values}).mime == mime
