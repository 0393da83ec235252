"""What a browser gets from a running crawl."""

import gzip

import pytest

from archiver.collection.warc.records import Original, Provenance, Revisit
from archiver.web.rendering import PageRequest
from support.captures import NOON, exchange
from support.renderings import SEED, post, running

GET = PageRequest(SEED, "navigation")
PACKED = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\nSet-Cookie: a=1\r\n\r\n"


def test_a_capture_is_held_from_its_write_on_and_for_others_from_its_commit(collection):
    with running(collection) as run, running(collection) as other:
        assert run.held.response(GET, 100) is None
        position = run.page(SEED, gzip.compress(b"Hello"), head=PACKED)
        assert other.held.response(GET, 100) is None
        assert other.held.read(position.warc, run.held.find(GET).offset, 100).body == b"Hello"
        for _ in range(3):
            status, headers, body = run.held.response(GET, 100)
            assert (status, body, len(run.held.visits(GET))) == (200, b"Hello", 1)
            assert ("set-cookie", "a=1") in headers
            run.commit()
        assert other.held.response(GET, 100).body == b"Hello"
        assert other.held.response(GET, 100, crawls={"another"}) is None


@pytest.mark.parametrize(
    "more", [{"body": b"x" * 3_000_000}, {"body": gzip.compress(b"x" * 1001), "head": PACKED}]
)
def test_a_body_over_the_limit_is_not_given(collection, more):
    with running(collection) as run:
        run.page(SEED, **more)
        assert run.held.response(GET, 1000) is None
        assert run.held.response(GET, 3_000_000).body.startswith(b"x" * 1001)


@pytest.mark.parametrize(
    "head", [PACKED.replace(b"a=1", b"a=2"), b"HTTP/1.1 304 Same\r\nSet-Cookie: a=2\r\n\r\n"]
)
def test_a_revisit_gives_the_page_with_its_new_cookie(collection, head):
    first = exchange(SEED, gzip.compress(b"Hello"), PACKED)
    with running(collection, "first") as run:
        run.write(first, Provenance(None, "", SEED, "page"))
    with running(collection) as run:
        revisit = Revisit(Original(SEED, round(NOON * 1e6), first.payload_digest), [])
        run.write(exchange(SEED, b"", head, started=NOON + 9), Provenance(None, "", SEED, "page"), revisit)
        status, headers, body = run.held.response(GET, 100, {"test"})
    assert (status, body, dict(headers)["content-type"]) == (200, b"Hello", "text/html")
    assert [value for name, value in headers if name == "set-cookie"] == ["a=2"]


def test_a_revisit_of_a_baseline_is_held_only_while_its_payload_is_at_hand(collection):
    capture = exchange(SEED, gzip.compress(b"Hello"), PACKED)
    revisit = Revisit(Original(SEED, 0, capture.payload_digest, is_elsewhere=True), [])
    with running(collection) as run:
        run.write(capture, Provenance(None, "", SEED, "page"), revisit)
        assert run.held.find(GET) is None
        run.held.spares.add(capture)
        assert run.held.response(GET, 100).body == b"Hello"
        for number in range(5):
            run.held.spares.add(exchange(SEED, b"%d" % number * 15_000_000))
        assert run.held.find(GET) is None


def test_requests_for_one_url_are_told_apart_by_method_and_body(collection):
    def multipart(boundary):
        body = f'--{boundary}\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--{boundary}--\r\n'
        return post(SEED, body.encode(), f"multipart/form-data; boundary={boundary}")

    bodies = (b'{"pageToken":"a"}', b'{"pageToken":"b"}', b"[1]", b"[2]", b"")
    requests = [GET, *(post(SEED, body) for body in bodies), post(SEED, b"", method="OPTIONS")]
    with running(collection) as run:
        for number, request in enumerate([*requests, multipart("one")]):
            run.answer(request, b"%d" % number, started=NOON + number)
        answers = [run.held.response(request, 100).body for request in [*requests, multipart("two")]]
        assert answers == [b"%d" % number for number in range(8)]
        assert run.held.response(post(SEED, b"[3]"), 100) is None


def test_several_captures_of_a_url_come_with_their_request_fields(collection):
    with running(collection) as run:
        for number, accept in enumerate(["text/html", "application/json"]):
            run.answer(GET._replace(headers={"Accept": accept}), b"", started=NOON + number)
        accepted = [run.held.request_fields(visit)["accept"] for visit in run.held.visits(GET)]
    assert accepted == ["application/json", "text/html"]
