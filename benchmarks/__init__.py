"""The scripts behind the manual's figures. They crawl the same loopback servers as the tests."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
