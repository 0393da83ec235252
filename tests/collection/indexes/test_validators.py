"""Which validators a URL's earlier captures have proved true."""

import pytest

from archiver.collection.indexes.captures import Visit
from archiver.collection.indexes.validators import PROOF_LIFETIME, proven_condition


def visits(history, mime="text/html"):
    """Oldest first: a status, or the letters of a payload, its ETag and its date, with "-" for none."""
    made = []
    for micros, word in enumerate(history.split()):
        status = int(word) if word.isdigit() else 200
        digest, etag, date = (letter.strip("-") for letter in word)
        place = ("w", micros, status == 304, True, False, "page", "", "")
        made.append(Visit("http://a.nl/", micros, status, digest, *place, mime, etag, date))
    return made[::-1]


@pytest.mark.parametrize(
    ("history", "trusted"),
    [
        ("aaa", None),
        ("aaa aaa aaa", None),
        ("aaa bbb", ("b", "b")),
        ("aaa bba", ("b", "")),
        ("a-a b-b b-b", ("", "b")),
        ("aaa baa", None),
        ("a-a b-b b-c", None),
        ("aaa bbb 304 304", ("b", "b")),
        ("aaa bbb 304 304 304", None),
        ("aaa bbb 304 304 304 bbb", ("b", "b")),
        ("aaa bbb 304 cbb ddd", None),
        ("aaa bbb 404", None),
    ],
)
def test_a_page_must_have_changed_with_its_validator_and_never_without(history, trusted):
    condition = proven_condition(visits(history), 0)
    assert (condition and condition[1:]) == trusted


def test_media_need_the_same_proof_and_a_proof_expires():
    assert not proven_condition(visits("aaa aaa aaa", "video/mp4"), 0)
    assert proven_condition(visits("aaa bbb", "video/mp4"), PROOF_LIFETIME - 1)
    assert not proven_condition(visits("aaa bbb", "video/mp4"), PROOF_LIFETIME + 1)
