"""pywb's own access rules in a collection, for a pywb that serves many collections and cannot apply them."""

import json
from functools import lru_cache
from pathlib import Path

from archiver.collection.takedowns import EXACT
from archiver.errors import ArchiverError


def acl_files(root: Path) -> list[Path]:
    """As wb-manager writes them."""
    return sorted(root.glob("acl/*.aclj"))


class Acl:
    def __init__(self, rules: dict[str, bool]) -> None:
        self._rules = rules
        self._lengths = sorted(set(map(len, rules)), reverse=True)
        self.blocked = [start for start, is_allowed in rules.items() if not is_allowed]

    def allows(self, key: str) -> bool:
        """By its SURT key. The longest rule that matches decides."""
        starts = ((key + EXACT)[:length] for length in self._lengths)
        return next((self._rules[start] for start in starts if start in self._rules), True)


def acl_of(root: Path) -> Acl:
    """The same object for as long as the files are the same."""
    try:
        return _acl_of(tuple((path, path.stat().st_ctime_ns) for path in acl_files(root)))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ArchiverError(f"a file in {root / 'acl'} cannot be read, so nothing is shown") from error


@lru_cache(maxsize=64)
def _acl_of(files: tuple[tuple[Path, int], ...]) -> Acl:
    rules: dict[str, bool] = {}
    for path, _ in files:
        for start, is_allowed in _read(path):
            rules[start] = is_allowed and rules.get(start, True)
    return Acl(rules)


def _read(path: Path) -> list[tuple[str, bool]]:
    """The app's users are not pywb's, so a rule for one of those does not count."""
    lines = (line.split(" ", 2) for line in path.read_text().splitlines() if line.strip())
    rules = (("" if start == "*," else start, json.loads(fields)) for start, _, fields in lines)
    return [(start, rule["access"].startswith("allow")) for start, rule in rules if "user" not in rule]
