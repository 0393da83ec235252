"""What a pasted address may stand for: it may be that of a replay, or have been cut out of a sentence."""

import re
import unicodedata
from urllib.parse import unquote

from archiver.seeds.address import LONGEST_ADDRESS, unquoted

MOST_READINGS = 20

_MODE = r"(?:[a-z]{2}_)"
_HOST_NAME = r"[\w-]+\.\w"
_REPLAYER = r"(?:https?://)?(?:(?:localhost|127\.0\.0\.1|\[::1\]):\d+/[\w.-]+|(?:web\.)?archive\.org/web)"
_REPLAY = re.compile(
    rf"{_REPLAYER}/(?:[\d*-]*{_MODE}?/)?((?:https?:/|{_HOST_NAME}).*)"
    rf"|[^?#]*?[^/:]/(?:\d{{14}}{_MODE}?|mp_)/({_HOST_NAME}.*)"
    r"|[^?#]*?[^/:]/(https?:/.+)"
)
# ReplayWeb.page, pywb's search and CDX API, and the link checkers of mail programs.
_CARRIER = re.compile(
    r"(?:[^#]*#(?:.*&)?url|.*/(?:cdx|query|search)\?(?:.*&)?url"
    r"|https://[\w.-]+\.safelinks\.protection\.outlook\.com/[^?]*\?(?:.*&)?url"
    r"|https://www\.google\.[a-z.]+/url\?(?:.*&)?(?:q|url))=(https?(?::|%3A)[^&]+)",
    re.IGNORECASE,
)
_PUNCTUATION = re.compile(r"(?:\.{1,9}|[,;:!)\]}…])$")  # dots go together, or "/.." would be a folder up


def readings(text: str) -> list[str]:
    """The text itself first. None is checked to be an address."""
    found = [unquoted(text)]
    for reading in found if len(text) <= LONGEST_ADDRESS else ():  # which grows
        others = (
            replayed(reading),
            unquoted(_PUNCTUATION.sub("", reading)),
            reading.replace("&amp;", "&"),  # from a page's source
            unicodedata.normalize("NFC", reading),  # a Mac may have put the accents apart
            unquoted(reading[1:]) if reading.startswith(("(", "[")) else None,
        )
        found += [other for other in others if other and other not in found and len(found) < MOST_READINGS]
    return found


def replayed(address: str) -> str | None:
    """The page's own address, if this one leads to a copy of it."""
    if carrier := _CARRIER.match(address):
        return unquote(carrier[1])
    if not (replay := _REPLAY.fullmatch(address)):
        return None
    page = next(filter(None, replay.groups()))
    return re.sub(r"^(https?:)/*", r"\1//", page)  # a proxy may have merged the slashes
