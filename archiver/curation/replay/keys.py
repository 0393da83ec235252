"""The index keys of a script's requests, which may hold a body, the time or a random number."""

import re
from urllib.parse import quote, unquote_to_bytes

from archiver.web.urls.surt import surt

CALL = "__wb_method="  # in the key of what is not a GET

_CLOCK_OR_CHANCE = re.compile(
    r"[12][0-9]{9}(?:[0-9]{3})?(?:\.[0-9]+)?|0\.[0-9a-z]{8,}|[0-9]{4}-[0-9-]{5}t[0-9:]{8}\.[0-9]{3}z"
)
_NONCE_NAME = re.compile(r"_+[a-z]?|cb|r|rnd|rand(?:om)?|\w*(?:nonce|bust(?:er)?|nocache)|request_?id")


def key_from_pywb(url: str, sent: str) -> str:
    """pywb can only put its key in our URL as Python writes bytes, escaped in part: b'nl,a)/?id=1'."""
    key = re.sub(rb"\\(.)", rb"\1", unquote_to_bytes(sent)[2:-1])
    if CALL.encode() not in key:
        return surt(url)
    return surt(f"{url.partition('?')[0]}?{quote(key.partition(b'?')[2], safe='&=')}")


def lasting_part(key: str) -> str:
    """A key without the arguments that a script gives another value each time."""
    path, _, query = key.partition("?")
    return f"{path}?{'&'.join(filter(_lasts, query.split('&')))}"


def _lasts(argument: str) -> bool:
    name, is_pair, value = argument.partition("=")
    return not (
        _CLOCK_OR_CHANCE.fullmatch(value if is_pair else name)
        or (len(value) > 4 and _NONCE_NAME.fullmatch(name))
    )
