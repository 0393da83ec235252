"""docs/reference/limits.md states the code's limits, and they hold within a cap on memory and CPU time."""

import json
import pkgutil
import re
import subprocess
import sys

import pytest

from archiver.web.extract.collector import MAX_REFERENCES
from support.crawl import ROOT, environment

UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "minutes": 60, "hours": 3600}
UNITS |= dict.fromkeys(["", "s", "bytes", "characters"], 1)


def test_the_page_gives_the_real_values():
    tables = re.findall(r"\| Constant \|\n.*\n((?:\|.*\n)+)", (ROOT / "docs/reference/limits.md").read_text())
    assert tables
    for row in "".join(tables).splitlines():
        _, limit, _, constant = (cell.strip(" `") for cell in row.strip("|").split("|"))
        number, _, unit = limit.partition(" ")
        assert int(number.replace(",", "")) * UNITS[unit] == pkgutil.resolve_name(f"archiver.{constant}"), row


@pytest.mark.slow
def test_hostile_input_is_read_under_a_cap():
    line = [sys.executable, "-m", "support.hostile"]
    result = subprocess.run(line, env=environment(), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {
        "bomb": [1, "body-limit", "markup-flattened"],
        "nesting": [1, "markup-flattened"],
        "attributes": [1],
        "links": [100_000, "markup-flattened", "links-capped"],
        "long links": [837, "links-capped"],  # 48 MiB of them
        "srcset": [MAX_REFERENCES, "links-capped"],
        "xhtml": [0, "markup-flattened", "links-capped"],
        "css": [1],
        "css tokens": [1, "links-capped"],
        "css string": [1],
        "textarea": [1],
        "script": [1],
        "sitemap": [1, "sitemap-unreadable"],
        "sitemap bomb": [1, "body-limit", "sitemap-unreadable"],
        "entities": [1],
        "head": "BadResponse",
        "robots": [False, True],
        "seeds": "ArchiverError",
        "expression": [True, False],
    }
