"""Removing one entry from a takedown list leaves the rest as it was written."""

import pytest

from archiver.collection.layout import Collection
from archiver.collection.takedown_edits import show_again
from archiver.errors import ArchiverError


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a.nl/x\na.nl/xy\nb.a.nl/x\na.nl/x", "a.nl/xy\nb.a.nl/x\n"),
        ("# a.nl/x\r\na.nl/x # klacht\r\nb.nl # als a.nl/x\r\n", "# a.nl/x\r\nb.nl # als a.nl/x\r\n"),
        ("\ufeffa.nl/x\nb.nl\n", "b.nl\n"),
        ("http://b.nl/ a.nl/x\n", "http://b.nl/ \n"),
        ("url;reden\na.nl/x;klacht\nb.nl;vonnis\n", "url;reden\nb.nl;vonnis\n"),
        ("a.nl/x\n", ""),
        ("b.nl\n", "b.nl\n"),
    ],
)
def test_only_that_entry_goes(tmp_path, before, after):
    (path := tmp_path / "takedown.txt").write_bytes(before.encode())
    show_again(Collection.create(tmp_path), "a.nl/x")
    assert path.read_bytes().decode() == after


def test_a_list_that_cannot_be_edited_safely_is_left_alone(tmp_path):
    (path := tmp_path / "takedown.txt").write_bytes(before := "a.nl/x\nb.nl\n".encode("utf-16"))
    with pytest.raises(ArchiverError, match="remove the entry there yourself"):
        show_again(Collection.create(tmp_path), "a.nl/x")
    assert path.read_bytes() == before
