"""Links that carry a signature, and stop working after a while."""

import re

_SIGNATURE = re.compile(
    r"""[?&] (?:x-[a-z]+-)? signature = [^&]{8}    # S3, CloudFront and their kin
      | [?&=~] (?:exp|expires?|expiry|expiration|e|se|valid_?(?:to|until)) (?:=|%3d)
        (?:\d{10}|\d{4}-\d\d-\d\dT)
      | [=/] eyJ [\w-]{8,} \. eyJ                  # a JSON Web Token""",
    re.IGNORECASE | re.VERBOSE,
)


def is_signed(url: str) -> bool:
    return ("=" in url or "/eyJ" in url) and bool(_SIGNATURE.search(url))
