import pytest

from archiver.collection.indexes.link_files import find_link_files
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from support import captures


@pytest.mark.parametrize("lost", ["links/second-*", "indexes/second-*"])
def test_a_collection_that_lacks_a_derived_file_is_not_taken_for_whole(tmp_path, lost):
    collection = Collection.create(tmp_path / "c")
    for crawl in ("first", "second"):
        captures.harvest(collection, [captures.exchange(f"http://a.nl/{crawl}", b"<p>x")], crawl=crawl)
    assert len(find_link_files(collection.root).records) == 2
    next(collection.root.glob(lost)).unlink()
    for path in (collection.root, collection.links):
        with pytest.raises(ArchiverError, match="archiver repair"):
            find_link_files(path)
