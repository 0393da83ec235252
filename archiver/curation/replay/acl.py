"""pywb's own access rules in a collection, for a pywb that serves many collections and cannot apply them."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from archiver.collection.takedowns import EXACT
from archiver.errors import ArchiverError


def acl_files(root: Path) -> list[Path]:
    """As wb-manager writes them."""
    return sorted(root.glob("acl/*.aclj"))


def acl_of(root: Path) -> Callable[[str], bool]:
    """Whether a SURT key is allowed. The longest rule that matches decides."""
    rules: dict[str, bool] = {}
    for path in acl_files(root):
        try:
            for start, is_allowed in _read(path, path.stat().st_ctime_ns):
                rules[start] = is_allowed and rules.get(start, True)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise ArchiverError(f"{path} cannot be read, so nothing is shown") from error
    lengths = sorted(set(map(len, rules)), reverse=True)
    return lambda key: next((rules[s] for n in lengths if (s := (key + EXACT)[:n]) in rules), True)


@lru_cache(maxsize=64)
def _read(path: Path, _changed: int) -> list[tuple[str, bool]]:
    """The app's users are not pywb's, so a rule for one of those does not count."""
    lines = (line.split(" ", 2) for line in path.read_text().splitlines() if line.strip())
    rules = (("" if start == "*," else start, json.loads(fields)) for start, _, fields in lines)
    return [(start, rule["access"].startswith("allow")) for start, rule in rules if "user" not in rule]
