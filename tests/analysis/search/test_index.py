"""The index follows the collection, and survives whatever happens to it."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

from archiver.analysis.search.hits import search
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from support.captures import exchange, store, writer_for
from support.crawl import environment
from support.searching import add, page, urls, view_of

pytestmark = pytest.mark.slow


@pytest.fixture
def collection(tmp_path):
    collection = Collection.create(tmp_path / "web")
    add(collection, "2008-04-01", {"http://a.nl/1": page("sluis een", links={"/weg": "sluis"})})
    return collection


def found(collection):
    return sorted(url[12:] for url in urls(view_of(collection), "sluis"))


def test_an_empty_collection_has_no_hits(tmp_path):
    assert search(view_of(Collection.create(tmp_path)), "sluis -brug").total == 0


def test_a_warc_is_added_once_it_is_sealed_and_an_open_index_stays_as_it_was(collection):
    writer = writer_for(collection)
    position = store(writer, exchange("http://a.nl/2", page("sluis twee").encode()))
    before = view_of(collection)
    assert not before.index.is_stale
    writer.close({position.warc: position.end})
    assert before.index.is_stale
    assert found(collection) == ["1", "2", "weg"]
    assert view_of(collection).index.manifest.folder == before.index.manifest.folder
    assert len(urls(before, "sluis")) == 2


def test_a_warc_that_is_indexed_anew_counts_once_and_one_that_is_gone_not_at_all(collection):
    for year in (2009, 2010, 2011):
        add(collection, f"{year}-04-01", {"http://a.nl/2": page("sluis twee")})
    found(collection)
    collection.index_path(first := collection.sealed_warcs()[0]).touch()
    assert [len(hit.captures) for hit in search(view_of(collection), "een").hits] == [1]
    collection.warc_path(first).unlink()
    assert found(collection) == ["2"]
    assert len(list(collection.root.glob("search/index-*"))) == 1


@pytest.mark.parametrize("name", ["index.json", "*/captures.page", "*/texts/meta.json", "*/labels/*.term"])
def test_a_damaged_index_is_rebuilt(collection, name):
    found(collection)
    next((collection.root / "search").glob(name)).write_bytes(b"{")
    assert found(collection) == ["1", "weg"]


def test_an_older_index_is_rebuilt_and_a_newer_one_refused(collection):
    found(collection)
    (path := collection.root / "search/index.json").write_text('{"format_version": 0}')
    assert found(collection) == ["1", "weg"]
    path.write_text('{"format_version": 99}')
    with pytest.raises(ArchiverError, match="upgrade archiver"):
        found(collection)


KILLED = """
import os, sys
from archiver.analysis.search.building.update import update_index
from archiver.collection.layout import Collection
def kill(event, arguments):
    if event == sys.argv[2] and sys.argv[3] in str(arguments):
        os.kill(os.getpid(), 9)
sys.addaudithook(kill)
update_index(Collection.open(sys.argv[1]), jobs=1)
"""


@pytest.mark.parametrize("moment", [("open", "captures.url', 'a"), ("os.rename", "index.json")])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_kill_leaves_nothing_that_counts(collection, moment, is_first):
    found(collection)
    if is_first:
        shutil.rmtree(collection.root / "search")
    add(collection, "2010-04-01", {"http://a.nl/2": page("brug twee", links={"/elders": "brug"})})
    line = [sys.executable, "-c", KILLED, collection.root, *moment]
    assert subprocess.run(line, env=environment(), check=False).returncode == -signal.SIGKILL
    # This one sorts first, and so gets the numbers that the killed run had given out.
    add(collection, "2009-04-01", {"http://a.nl/3": page("sluis drie", links={"/ver": "sluis"})})
    assert found(collection) == ["1", "3", "ver", "weg"]
    assert sorted(urls(view_of(collection), "brug")) == ["http://a.nl/2", "http://a.nl/elders"]


def test_searches_at_once_agree(collection):
    line = [sys.executable, "-m", "archiver", "search", collection.root, "sluis", "--json"]
    running = [subprocess.Popen(line, env=environment(), stdout=subprocess.PIPE) for _ in range(3)]
    assert [json.loads(process.communicate()[0])["total"] for process in running] == [2, 2, 2]
