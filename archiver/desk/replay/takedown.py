"""A takedown list as pywb's access rules."""

from collections.abc import Iterable

from archiver.collection.access import TAKEDOWNS as DEFAULT_LIST
from archiver.collection.takedowns import read_takedowns

__all__ = ["DEFAULT_LIST", "access_rules", "read_takedowns"]


def access_rules(keys: Iterable[str]) -> str:
    """An .aclj file, which pywb searches in reverse order. "block" would leave a page in the CDX API."""
    return "".join(sorted({f'{key} - {{"access": "exclude"}}\n' for key in keys}, reverse=True))
