"""What a curator means by an exclusion pattern.

All but regular expressions are compared with a URL's `comparable` form.
"""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from archiver.seeds.address import FILE_ENDING, LONGEST_ADDRESS, address_as_written, slip_in, unquoted
from archiver.seeds.garbled import GARBLED, is_garbled

REGEX_MEMORY = 256 << 20  # the most that RE2 may use for a whole list; it takes what it needs

_REGEX_SIGN = re.compile(r"\\|^\^|\.[*+]|\(\?|\([^(|]*\|[^(]*\)|\[\^|\[[^\][]*\w-\w|\][*+{]|s\?://")
_WILDCARD_SIGN = re.compile(r"(?:^|/)\*")
_SCHEME = re.compile(r"(?:https?|\*):/+|//", re.IGNORECASE)
_PARAMETER = re.compile(r"[?&].+|[\w-]+=.*")
_HOST_WITH_STARS = re.compile(r"\**\w[\w*.-]*\.\w+(?::\d+)?")
_PUNCTUATION = re.compile(r"[!-/:-@\[-^`{-~]")
_ENDING = re.compile(r"\*[^/?]*\.\w+$")
# A pattern runs up to a space, or to a comma or semicolon that is not escaped, in brackets, or in ";id=".
_PATTERN = re.compile(r"(?:\\.|\[[^\][\s]*\]|\{[^{}\s]*\}|\([^()\s]*\)|;(?=\w+=)|[^\s,;])+")


class Pattern(NamedTuple):
    kind: Literal["host", "prefix", "wildcard", "regex"]
    value: str  # for a wildcard, the regular expression that it stands for
    slip: str | None = None  # in the address that it names


def comparable(url: str) -> tuple[str, str]:
    """The host with its port, and the path with its query: no scheme, www., capitals or %-escapes."""
    site, _, path = url.partition("://")[2].partition("/")
    return site.removeprefix("www.").replace(".:", ":").removesuffix("."), unquote("/" + path).lower()


def parse_pattern(text: str) -> Pattern:
    """ValueError names the pattern and says what to write instead."""
    if is_garbled(text[:LONGEST_ADDRESS]):
        raise ValueError(f"'{text[:200]}' {GARBLED}")
    if (pattern := pattern_as_written(text)).slip:
        raise ValueError(f"'{text[:200]}': {pattern.slip}")
    return pattern


def pattern_as_written(text: str) -> Pattern:
    """As `parse_pattern`, but a slip passes: for a pattern that is in force."""
    try:
        return _parse(text if text.startswith("re:") else unquoted(text))
    except ValueError as error:
        raise ValueError(f"'{text[:200]}' {error}") from None


def split_patterns(cell: str, parse: Callable[[str], Pattern] = parse_pattern) -> tuple[str, ...]:
    """The patterns in a seed's `exclude` cell, checked by `parse`."""
    if len(cell) > 16 * LONGEST_ADDRESS:
        raise ValueError("too long; put these patterns in an exclusion list")
    patterns: list[str] = []
    for word in _PATTERN.findall(re.sub(r"\bre: +", "re:", cell)):
        pieces = [word] if word.startswith("re:") or _REGEX_SIGN.search(word) else word.split("|")
        patterns += filter(None, pieces)
    for pattern in patterns:
        parse(pattern)
    return tuple(patterns)


def is_pattern(text: str) -> bool:
    try:
        parse_pattern(text)
    except ValueError:
        return False
    return True


def regex_options() -> Any:
    import re2

    options = re2.Options()
    options.log_errors, options.dot_nl, options.max_mem = False, True, REGEX_MEMORY
    return options


def _parse(text: str) -> Pattern:
    if len(text) > LONGEST_ADDRESS:
        raise ValueError(f"is longer than {LONGEST_ADDRESS} characters")
    if text.startswith("re:"):
        return _regex(text[3:].strip())
    if _REGEX_SIGN.search(text):
        if _WILDCARD_SIGN.search(text):
            raise ValueError("mixes a * wildcard with a regular expression; write re: and use .* for the *")
        return _regex(text)
    if re.search(r"\s", text):
        raise ValueError("is more than a pattern; write one on a line, a space as %20, and a remark after #")
    if not text.strip("*/$"):
        raise ValueError("would exclude everything; name a host, a path or a file ending")
    if _PARAMETER.fullmatch(text):
        return _wildcard("*?" + text.lstrip("?&"))
    if text.startswith("."):
        text = "*" + text
    scheme = _SCHEME.match(text)
    rest = text[scheme.end() :] if scheme else text
    if "*" in rest or rest.endswith("$"):
        return _wildcard(rest)
    if rest.startswith("/"):
        return Pattern("prefix", unquote(rest).lower())
    site, path, slip = _site_and_path(text if scheme and text[0] in "hH" else rest)
    is_prefix = scheme or "/" in rest or "?" in rest
    return Pattern("prefix", site + path, slip) if is_prefix else Pattern("host", site, slip)


def _site_and_path(text: str) -> tuple[str, str, str | None]:
    try:
        url, bare = address_as_written(text)
        return *comparable(url), slip_in(text, url, bare)
    except ValueError:
        raise ValueError(
            "is not a pattern; write a host (example.nl), a path (/agenda/), "
            "*word* for a word anywhere in the URL, or re: and a regular expression"
        ) from None


def _regex(expression: str) -> Pattern:
    import re2

    try:
        compiled = re2.compile(expression, regex_options())
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")[:200]
        raise ValueError(f"is not a regular expression that RE2 accepts ({reason})") from None
    if compiled.search("") and compiled.search("https://"):
        raise ValueError("would exclude everything; name a host, a path or a file ending")
    return Pattern("regex", expression)


def _wildcard(text: str) -> Pattern:
    end = "$" if text.endswith("$") else r"(?:$|[?;/])" if _ENDING.search(text) else ""
    site, slash, path = text.removesuffix("$").partition("/")
    site = site.lower().removeprefix("www.")
    name = site.removeprefix("*.")
    if not _HOST_WITH_STARS.fullmatch(name) or FILE_ENDING.search(name):
        start = _expression(site, star=".*") if site else "^[^/]*"
        return Pattern("wildcard", start + _expression(slash + path, star=".*") + end)
    host, _, slip = (name, "", None) if "*" in name else _site_and_path(name)
    if "*" not in name and name != site and not path.strip("*"):
        return Pattern("host", host, slip)
    subdomains = "" if name == site else r"(?:[^/]*\.)?"
    start = rf"^{subdomains}{_expression(host, star='[^/]*')}(?::\d+)?/"
    return Pattern("wildcard", start + (_expression(path, star=".*") + end if slash else ""), slip)


def _expression(text: str, *, star: str) -> str:
    pieces = [_PUNCTUATION.sub(r"\\\g<0>", unquote(piece).lower()) for piece in text.split("*")]
    # After a star, "?print=" is that parameter wherever it stands in the query.
    return star.join(pieces).replace(r".*\?", ".*[?&]")
