"""Whether a URL's ETag or Last-Modified may be believed, going by its earlier captures."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from archiver.collection.indexes.captures import Visit
from archiver.web.http.head import Head

REMEMBERED = 40  # captures of a URL
# The proof is renewed by a full download after this many 304s, or this many seconds.
MOST_IN_A_ROW = 3
PROOF_LIFETIME = 90 * 86_400


class Condition(NamedTuple):
    """The version to ask about, and those of its validators that have proved true."""

    version: Visit
    etag: str
    last_modified: str

    def is_confirmed_by(self, answer: Head) -> bool:
        """A 304 must name the version, since some servers send one to any conditional request."""
        if (etag := answer.get("etag")) and self.version.etag:
            return _plain(etag) == _plain(self.version.etag)
        return bool(self.last_modified) and answer.get("last-modified") == self.last_modified


def proven_condition(visits: Sequence[Visit], now: float) -> Condition | None:
    """`visits` are the latest captures of a URL, newest first."""
    downloads = [visit for visit in visits if visit.status == 200 and visit.is_whole]
    if len(downloads) < 2 or now - downloads[0].micros / 1e6 > PROOF_LIFETIME:
        return None
    last, since = downloads[0], visits[: visits.index(downloads[0])]
    if len(since) >= MOST_IN_A_ROW or not all(visit.status == 304 and visit.is_revisit for visit in since):
        return None
    etag = _has_proved([(each.digest, _plain(each.etag)) for each in downloads])
    date = _has_proved([(each.digest, each.last_modified) for each in downloads])
    if not (etag or date):
        return None
    return Condition(last, last.etag if etag else "", last.last_modified if date else "")


def _has_proved(downloads: list[tuple[str, str]]) -> bool:
    """Whether the validator has changed whenever the payload did, and only then.

    A stuck one looks true for as long as the payload stays the same. So a change must have been seen.
    """
    changes = [(new != old, mark != earlier) for (new, mark), (old, earlier) in pairwise(downloads)]
    is_true = all(mark for _, mark in downloads) and all(payload == mark for payload, mark in changes)
    return is_true and (True, True) in changes


def _plain(etag: str) -> str:
    """Servers mark the ETag of what they compress."""
    return etag.removeprefix("W/").strip('"').removesuffix("-gzip").removesuffix("-br")
