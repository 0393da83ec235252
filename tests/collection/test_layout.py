import fcntl
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from archiver.collection.layout import Collection, new_warc_name, parse_warc_name
from archiver.errors import ArchiverError
from archiver.files import Draft, claim, is_abandoned, remove_abandoned_drafts, write_atomically
from support.captures import contents
from support.collection import full_disk


def test_racing_creators_get_one_collection(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(Collection.create, [tmp_path / "a" / "b"] * 16))
    collection = Collection.open(tmp_path / "a" / "b")
    assert contents(collection) == {"collection.json": b'{"format_version": 2}\n'}
    assert collection.archive.is_dir()


def test_what_is_no_collection_is_refused(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "absent", tmp_path / "file"):
        with pytest.raises(ArchiverError, match="not a collection"):
            Collection.open(path)
    with pytest.raises(ArchiverError, match="is a file"):
        Collection.create(tmp_path / "file")


@pytest.mark.parametrize("how", [Collection.open, Collection.create])
@pytest.mark.parametrize(
    ("marker", "message"),
    [
        (b'{"format_version": 3}', "upgrade"),
        (b'{"format_version": "1"}', "damaged"),
        (b"[]", "damaged"),
        (b"\xff", "damaged"),
        (b"", "damaged"),
    ],
)
def test_an_unknown_format_is_refused_and_left_alone(tmp_path, how, marker, message):
    (tmp_path / "collection.json").write_bytes(marker)
    with pytest.raises(ArchiverError, match=message):
        how(tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [marker]


@pytest.mark.parametrize("name", ["", "..", "a/b", "-a", "a b", "a\n", "é", "a" * 151])
def test_bad_crawl_names(collection, name):
    with pytest.raises(ArchiverError, match="cannot name a crawl"):
        collection.crawl_dir(name)


@pytest.mark.parametrize("crawl", ["a", "nl_broad-2025.1", "x-20250301120000000-00001-0123abcd"])
def test_warc_names_give_back_their_writer(crawl):
    name = new_warc_name(crawl, 123456, "0123abcd")
    assert parse_warc_name(name) == parse_warc_name(name + ".open") == (crawl, "0123abcd")
    assert parse_warc_name(f"{crawl}-1.warc.gz") is None


def test_a_failed_atomic_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "summary.json"
    write_atomically(path, "oud é")
    with full_disk(10_000), pytest.raises(OSError):
        write_atomically(path, bytes(20_000))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == ["oud é".encode()]


def test_only_abandoned_drafts_are_removed(tmp_path):
    live, dead = Draft(tmp_path / "live"), Draft(tmp_path / "dead")
    dead.file.close()
    (tmp_path / ".mine.tmp").touch()
    remove_abandoned_drafts(tmp_path)
    live.publish()
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine.tmp", "live"]


def test_a_look_at_an_abandoned_file_does_not_make_it_live(tmp_path):
    path = tmp_path / "a.open"
    looking = path.open("wb")
    fcntl.flock(looking, fcntl.LOCK_SH)
    threading.Timer(0.05, looking.close).start()
    with claim(path):
        assert claim(path) is None
        assert not is_abandoned(path)
    assert is_abandoned(path)
