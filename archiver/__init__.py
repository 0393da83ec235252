"""An archival web crawler built on Scrapy."""

import re
import sys

__version__ = "0.1.0"

# Python 3.11.0 to 3.11.4 get possessive quantifiers wrong, unless a distribution has patched them.
if re.fullmatch("(?:ab?c)*+", "a"):
    sys.exit(
        f"Error: this Python ({sys.version.split()[0]}) has a bug in regular expressions that would lose "
        "links: use Python 3.11.5 or later"
    )
