import gzip
import itertools
import os
import random
import shutil
import signal

import pytest

from archiver.collection.layout import Collection
from archiver.collection.writing.recovery import DamagedWarc, recover
from archiver.curation.integrity.verify import verify
from archiver.files import WholeWrites
from support.captures import (
    BINARY,
    contents,
    crash,
    exchange,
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


def test_a_warc_is_cut_to_its_committed_length(collection):
    positions = crash(collection, map(page, range(4)))
    flip(collection.open_path(positions[0].warc), positions[1].end + 50)
    [sentence] = recover(collection, lambda _: positions[1].end)
    assert "2 captures" in sentence
    assert indexed_pages(collection) == [0, 1]
    assert verify(collection).problems == leftovers(collection) == []
    before = contents(collection)
    assert recover(collection, lambda _: 0) == []
    assert contents(collection) == before


def test_without_a_committed_length_only_a_torn_tail_is_cut(collection):
    first, second = crash(collection, map(page, range(2)))
    path = collection.open_path(first.warc)
    whole, ends = path.read_bytes(), [0, *(record.end for record in records(path))]
    for cut in sorted({max(0, end + step) for end in ends for step in (-100, -1, 0, 1)}):
        for tail in (b"", b"\x01" * 300):
            path.write_bytes(whole[:cut] + tail)
            recover(collection, unknown)
            assert indexed_pages(collection) == [n for n, p in enumerate((first, second)) if p.end <= cut]
            assert verify(collection).problems == leftovers(collection) == []
            collection.warc_path(first.warc).unlink(missing_ok=True)


def test_an_archived_warc_inside_a_torn_record_is_not_taken_for_ours(collection, tmp_path):
    other = Collection.create(tmp_path / "other")
    inner = other.warc_path(harvest(other, [page(7)])[0].warc).read_bytes()
    [position] = crash(collection, [page(0)])
    with collection.open_path(position.warc).open("ab") as file:
        file.write(gzip.compress(b"WARC/1.1\r\n" + inner + bytes(100), compresslevel=0)[:-50])
    recover(collection, unknown)
    assert indexed_pages(collection) == [0]
    assert verify(collection).problems == []


def test_recovery_gives_the_same_index_and_links_as_the_crawl(collection):
    text = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n"
    writer = writer_for(collection)
    store(writer, page(0))
    store(writer, exchange("http://a.example/robots.txt", b"<a href=/no>no</a>"), "robots")
    store(writer, exchange("http://a.example/map", b"http://a.example/listed\n", text), "sitemap")
    store(writer, exchange("http://a.example/text", b"http://a.example/no\n", text))
    store(writer, exchange("http://a.example/file", random.randbytes(5 << 20), BINARY), "embed")
    long_page = b"<a href=/first>a</a>" + b" " * (5 << 20) + b"<a href=/last>z</a>"
    position = store(writer, exchange("http://a.example/long", long_page))
    writer.close(dict([position]))
    live = contents(collection)
    assert {"http://a.example/listed", "http://a.example/last"} < {
        r["target_url"] for r in link_rows(collection)
    }

    collection.warc_path(position.warc).rename(collection.open_path(position.warc))
    shutil.rmtree(collection.links)
    shutil.rmtree(collection.indexes)
    recover(Collection.create(collection.root), unknown)
    assert contents(collection) == live


def test_live_files_and_other_crawls_are_left_alone(collection):
    writer = writer_for(collection)
    live = store(writer, page(0))
    [other] = crash(collection, [page(1)], crawl="test-2")
    assert recover(collection, lambda _: 0, crawl="test") == []
    assert "Removed " + other.warc in recover(collection, lambda _: 0)[0]
    writer.close(dict([live]))
    assert indexed_pages(collection) == [0]


@pytest.mark.parametrize(
    ("harm", "extra", "message"),
    [
        (os.truncate, 0, "were committed"),
        (lambda path, end: flip(path, end + 50), 0, "damaged at offset"),
        (lambda path, end: flip(path, end + 50), None, "damaged at offset"),
        (lambda path, end: None, -1, "no capture that ends at"),
    ],
)
def test_damage_is_refused_loudly_and_the_rest_is_recovered(collection, harm, extra, message):
    first, _, last = crash(collection, map(page, range(3)), crawl="a")
    [sound] = crash(collection, [page(9)], crawl="b")
    path = collection.open_path(last.warc)
    harm(path, first.end)
    before = path.read_bytes()
    lengths = {last.warc: None if extra is None else last.end + extra, sound.warc: sound.end}
    with pytest.raises(DamagedWarc, match=f"{last.warc}.*{message}.*archiver repair"):
        recover(collection, lengths.get)
    assert path.read_bytes() == before
    assert indexed_pages(collection) == [9]


def killed_at(step, work):
    """Do `work` in a child that is killed before its nth change on disk. False if it got to the end."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    steps = itertools.count()

    def fatal(function):
        def call(*args, **kwargs):
            if next(steps) == step:
                signal.raise_signal(signal.SIGKILL)
            return function(*args, **kwargs)

        return call

    try:
        for name in ("fsync", "rename", "replace", "unlink"):
            setattr(os, name, fatal(getattr(os, name)))
        WholeWrites.truncate = fatal(WholeWrites.truncate)
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("during", ["close", "recovery"])
def test_a_kill_at_any_step_loses_nothing(tmp_path, during):
    for step in itertools.count():
        collection = Collection.create(tmp_path / str(step))
        # Two captures fit a WARC, so one is wholly committed, one partly and one not at all.
        writer = writer_for(collection, max_size=2500)
        positions = [store(writer, page(number)) for number in range(5)]
        assert len(collection.open_warcs()) == 3
        committed = {positions[4].warc: 0, **dict(positions[:3])}

        def work(writer=writer, collection=collection, committed=committed):
            writer.close(committed) if during == "close" else recover(collection, committed.get)

        if during == "recovery":
            writer.abandon()
        killed = killed_at(step, work)
        writer.abandon()
        recover(collection, committed.get)
        assert indexed_pages(collection) == [0, 1, 2]
        assert verify(collection).problems == leftovers(collection) == []
        if not killed:
            break
    assert step > 20
