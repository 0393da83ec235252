from concurrent.futures import ThreadPoolExecutor

import pytest

from archiver.collection.indexes.links import LinkWriter
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.focus import providers
from archiver.focus.topic_file import read_topic
from archiver.web.link import Link
from support.focus import url

RECORDS = {
    "one": [("both", "a", "Dijken"), ("often", "a", "dijk"), ("once", "a", "de dijk, fietsen")],
    "two": [("both", "a", "Overstromingen!"), ("often", "a", "DIJK"), ("often", "a", "dijk")],
    "three": [("often", "image", "dijk"), ("picture", "image", "dijk"), ("other", "a", "kaas")],
}


@pytest.fixture(scope="module")
def topic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("providers")
    collection = Collection.create(folder / "old")
    for source, links in RECORDS.items():
        writer = LinkWriter(collection.links / f"{source}.parquet")
        writer.add(url(source), 0, [Link(url(target), *rest) for target, *rest in links])
        writer.publish()
    (folder / "topic.toml").write_text('backlinks = "old"\nsearch = "old/links"')
    return read_topic(folder / "topic.toml", None)


def test_backlinks_are_distinct_pages(topic):
    assert topic.backlinks(url("often#top")) == [url("one"), url("two")]
    assert topic.backlinks(url("unknown")) == []


def test_search_ranks_stems_from_any_thread(topic):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(topic.search, ["overstroming dijk"] * 8))
    assert answers == [[url("both"), url("often"), url("once")]] * 8
    assert topic.search("+dijk -fiets") == [url("often"), url("both")]
    assert topic.search("de") == []


def test_the_weakest_candidates_go_when_memory_is_full(topic, monkeypatch):
    monkeypatch.setattr(providers, "MAX_CANDIDATES", 2)
    assert url("once") not in topic.search("dijk")


def test_what_is_not_link_records_is_refused(tmp_path):
    with pytest.raises(ArchiverError, match="no link records"):
        providers.Backlinks(tmp_path)
    (tmp_path / "a.parquet").write_text("text")
    with pytest.raises(ArchiverError, match="cannot read the link records"):
        providers.AnchorSearch(tmp_path)
