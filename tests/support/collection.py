"""What the tests of a collection's files share."""

import resource
from contextlib import contextmanager

import pytest

from archiver.collection.layout import Collection


@pytest.fixture
def collection(tmp_path):
    return Collection.create(tmp_path / "collection")


@contextmanager
def full_disk(size):
    """A write that takes a file past that size is cut short, and then fails."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def unknown(_warc):
    """The committed length, from a frontier that cannot say."""
    return
