from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archiver.crawls.log import CrawlLog, format_line, parse_line
from support.captures import NOON
from support.collection import full_disk


@pytest.fixture
def path(tmp_path):
    return tmp_path / "crawl.log"


@pytest.fixture
def log(path):
    with closing(CrawlLog(path)) as log:
        yield log


def test_a_full_line():
    fields = {
        "time": NOON + 1,
        "status": 200,
        "size": 0,
        "url": "http://a.example/x",
        "hop_path": "LE",
        "via": "http://a.example/",
        "mime": "text/html",
        "worker": 2,
        "started": NOON,
        "duration": 0.125,
        "digest": "sha1:ABC",
        "seed": "http://a.example/",
        "annotations": ("one", "two:2"),
    }
    line = format_line(**fields)
    assert line == (
        "2025-03-01T12:00:01.250Z 200 0 http://a.example/x LE http://a.example/ text/html #002 "
        "20250301120000250+125 sha1:ABC http://a.example/ one,two:2\n"
    )
    assert parse_line(line)._asdict() == fields
    assert parse_line(line[:60]) is None


def test_empty_fields_are_dashes():
    line = format_line(time=NOON, status=-5000, url="http://b.example/")
    assert line == "2025-03-01T12:00:00.250Z -5000 - http://b.example/ - - - #000 - - - -\n"
    assert parse_line(line).started is None


@given(st.text(st.characters() | st.sampled_from(" \r\n,\x1b\x85\u2028\ud800")))
def test_any_text_gives_twelve_printable_fields(text):
    line = format_line(time=0, status=1, url=text, via=text, mime=text, seed=text, annotations=[text, "a"])
    assert len(line.split()) == 12
    assert line.isascii() and line[:-1].isprintable()
    assert len(parse_line(line).annotations) == 1 + bool(text)


def test_writers_do_not_interleave(path):
    def write(letter):
        with closing(CrawlLog(path)) as log:
            for _ in range(20):
                log.append(letter * 20_000 + "\n")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    assert sorted(path.read_text().splitlines()) == sorted([letter * 20_000 for letter in "abcd"] * 20)


def test_an_append_that_fills_the_disk_is_rolled_back(path, log):
    log.append("first\n")
    with full_disk(10_000), pytest.raises(OSError):
        log.append("line\n" * 5000)
    log.append("last\n")
    log.sync()
    assert path.read_text() == "first\nlast\n"
    assert log.size() == 11


def test_an_append_after_a_torn_line_starts_afresh(path, log):
    path.write_text("whole\nto")
    log.append("next\n")
    assert path.read_text() == "whole\nto\nnext\n"


def test_restore_finishes_an_append_cut_anywhere(path, log):
    before, text = "one\n", "one\ntwo\ntwo\nthree\n"
    for cut in range(len(text) + 1):
        path.write_text(before + text[:cut])
        for _ in range(2):
            log.restore(text, since=len(before))
            assert path.read_text() == before + text


@pytest.mark.parametrize(
    ("found", "since", "restored"),
    [
        ("other\none\nother\n", 0, "other\none\nother\ntwo\n"),
        ("one\noth", 0, "one\noth\ntwo\n"),
        ("old", 500, "old\none\ntwo\n"),
    ],
)
def test_restore_among_other_lines(path, log, found, since, restored):
    path.write_text(found)
    log.restore("one\ntwo\n", since)
    assert path.read_text() == restored
