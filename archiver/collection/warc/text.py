"""Text from the web, made safe for line-based formats."""

import re
from urllib.parse import quote

_NOT_IN_WORD = re.compile(r"[^!-~]+")
_NOT_IN_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")


def one_word(text: str) -> str:
    """Percent-encode spaces and all that is not printable ASCII."""
    if text.isascii() and text.isprintable() and " " not in text:
        return text
    return _NOT_IN_WORD.sub(_escape, text)


def one_line(text: str) -> str:
    """Percent-encode line breaks and other control characters."""
    return text if text.isprintable() else _NOT_IN_LINE.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    return quote(match[0], errors="surrogatepass")
