import pytest

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from support.linking import anchors, rows, run, summary, warc


@pytest.fixture
def collection(tmp_path):
    collection = Collection.create(tmp_path / "collection")
    warc(collection.archive / "one.warc", "open", "complaint")
    warc(collection.archive / "two.warc", "later")
    take_down(collection, "complaint")
    return collection


def take_down(collection, *names):
    (collection.root / "takedown.txt").write_text("".join(f"http://a.example/{name}\n" for name in names))


def test_the_list_holds_as_it_is_at_each_run(collection, tmp_path):
    out = tmp_path / "out"
    first = summary(collection.root, "--out", out)
    assert (first["links"], first["anchors"], first["taken_down"], anchors(out)) == (
        4,
        2,
        2,
        ["later", "open"],
    )
    assert summary(collection.root, "--out", out) == first | {"skipped": 2}

    take_down(collection, "later")
    (collection.archive / "two.warc").unlink()
    summary(warc(tmp_path / "foreign.warc", "foreign"), "--out", out)  # which names none of its files
    assert anchors(out) == ["foreign", "open"]
    assert summary(collection.root, "--out", out)["taken_down"] == 0
    assert anchors(out) == ["complaint", "foreign", "open"]


def test_every_route_to_a_file_brings_the_list(collection, tmp_path):
    (tmp_path / "alias.warc").symlink_to(collection.archive / "one.warc")
    (tmp_path / "hard.warc").hardlink_to(collection.archive / "one.warc")
    for number, paths in enumerate([["alias.warc"], ["hard.warc", "collection/archive/one.warc"]]):
        summary(*(tmp_path / path for path in paths), "--out", out := tmp_path / f".out{number}")
        assert anchors(out) == ["open"]
    collection.archive.rename(disk := tmp_path / "big-disk")
    collection.archive.symlink_to(disk)
    for number, paths in enumerate([[collection.archive], [disk, collection.root]]):
        summary(*paths, "--out", out := tmp_path / f".moved{number}")
        assert anchors(out) == ["later", "open"]


def test_links_to_what_is_taken_down_are_left_out(collection, tmp_path):
    take_down(collection, "i.png")
    result = summary(collection.root, "--out", tmp_path / "out")
    assert (result["links"], result["anchors"], result["taken_down"]) == (3, 3, 3)
    assert "i.png" not in str(rows(tmp_path / "out"))


def test_a_bad_entry_stops_the_run(collection, tmp_path):
    (collection.root / "takedown.txt").write_text("re:.*")
    with pytest.raises(ArchiverError, match=r"takedown\.txt"):
        run(collection.root, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
