"""Every key of `Entry.extra`, with the type of its value. Each heading names the code that owns its keys.

The strings are stored with a crawl, so they never change. Values are JSON: a tuple comes back as a list.
"""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")


class Key(Generic[T]):
    """Only for the type checker. At run time a key is a plain string, which costs nothing."""


# frontier/intake.py and lifecycle.py: what is queued, and how soon
AGAIN = cast(Key[bool], "again")  # fetch it even if it is done or held; anyone may ask for that
POSTPONED = cast(Key[int], "postponed")  # the tier of the queue to which a doubt has moved it
MAPPED = cast(Key[bool], "mapped")  # a sitemap lists it too
OTHER_SEED = cast(Key[str], "heir")  # it embeds the URL too, and takes it over if its own seed refuses
REPEAT = cast(Key[bool], "repeat")  # an earlier URL had the same ALIAS
RECHECK = cast(Key[bool], "recheck")  # it is captured, and queued for the second fetch of WANTS_RECHECK
# (url, role, hop, seed, added depth) of a finished page's leads, to send again if a shorter path turns up
LINKS = cast(Key[Sequence[Sequence[Any]] | None], "links")

# frontier/lifecycle.py: a seed that was given without a scheme
BARE = cast(Key[bool], "bare")  # the https URL of such a seed, which gives way to http if it fails
REPLACES = cast(Key[str], "replaces")  # on the http URL: the https URL that it stands in for
REPLACED = cast(Key[bool], "replaced")  # it is held, and the other scheme counts in its place

# frontier/prerequisites.py: a request for robots.txt
ORIGINS = cast(Key[list[str]], "origins")  # those that wait for the answer
REDIRECTS = cast(Key[int], "redirects")  # how many it has followed

# frontier/frontier.py: a host that refuses us
REFUSED = cast(Key[int], "refused")  # how often this URL was refused and queued again
CONTROL = cast(Key[str], "control")  # a URL to fetch in its next turn, to see whether we are banned

# frontier/renders.py and waiting.py: a pending render
SIGNATURE = cast(Key[str], "signature")  # of the pages that are built like its own
WHY_RENDERED = cast(Key[str], "why")  # one of the reasons in render_notes.py
PROVISIONAL = cast(Key[bool], "provisional")  # its page is judged by this, and not by its HTML
NO_CONTENT = cast(Key[bool], "no-content")  # the site marks its page so
PASSED_BEFORE = cast(Key[str], "passed_before")  # the render that was last passed over under that signature
AWAITED = cast(Key[Sequence[str]], "awaited")  # the entries that must end before its next round
HAS_SHOWN = cast(Key[bool], "has_shown")  # a round has passed on its links, so it can wait for retries
WAITERS = cast(Key[Sequence[str]], "waiters")  # on such an entry: the renders that wait for it

# runtime/rendering/
PROGRESS = cast(Key[dict[str, Any]], "progress")  # on a render: what its rounds so far have left
SCRIPTED = cast(
    Key[dict[str, Any]], "scripted"
)  # a rendered page's request, as policies/scripted.py writes it
AS_DATA = cast(Key[bool], "as_data")  # done, but with a script's own headers: a link to it is still fetched
LINKED = cast(Key[str], "linked")  # such a link, encoded, that came while it was pending
IS_LONG = cast(Key[bool], "is_long")  # a script's request that was cut off as a stream, and is a file

# policies/leads.py: how a page names it
FRAME = cast(Key[bool], "frame")  # as a frame
STYLESHEET = cast(Key[bool], "stylesheet")  # as a stylesheet, where its URL does not say so
NESTED = cast(Key[int], "nested")  # how many embedded documents lie between it and its page
PART = cast(Key[int], "part")  # its number in a listing that comes in parts
REFERER = cast(Key[str], "referer")  # the Referer to send, where that is not `via`
CHAIN = cast(Key[Sequence[str]], "chain")  # the URLs whose redirects led to it
COOKIE = cast(Key[bool], "cookie")  # one of those redirects set a cookie
ROUNDS = cast(Key[int], "rounds")  # how often they have come back to a URL of the chain

# policies/reach.py: in scope for the way that it was reached
OPENS = cast(Key[bool], "opens")  # the frame that is all of a seed's page, or a part of a seed's sitemap
SITE = cast(Key[str], "site")  # it lies under this prefix, that of the site in such a frame
LISTED = cast(Key[bool], "listed")  # a seed that is a sitemap names it
AWAY = cast(Key[int], "away")  # the links from the last page in scope to it, where `via` does not tell
FILE = cast(Key[bool], "file")  # its page offers it as a file

# policies/traps/
DOUBTFUL = cast(Key[Sequence[str]], "doubtful")  # the URL patterns of the pages without news that led to it
SHOWS = cast(Key[Sequence[str]], "shows")  # the same on a picture, which may be what such a page is for
MARKED = cast(Key[bool], "marked")  # the site says that the link leads to no content
ALIAS = cast(Key[str], "alias")  # "~" and its URL without the session id
WANTS_RECHECK = cast(Key[bool], "wants-recheck")  # fetch it twice, to see what differs on every visit

# middlewares/
SITES = cast(Key[Sequence[str]], "sites")  # on a sitemap: the origins whose robots.txt names it
UNCONDITIONAL = cast(Key[bool], "unconditional")  # ask for the whole response, not for a 304
RANGE = cast(Key[str], "range")  # the Range header to send, for a file that came in part
CHOICES = cast(Key[Sequence[str]], "choices")  # pages whose cookies to send on a second try; empty after it
OWN_COOKIES = cast(Key[Sequence[str]], "own_cookies")  # the names of cookies that the WARC leaves blank

# runtime/engine/own_requests.py
REQUEST = cast(Key[dict[str, Any]], "request")  # a spider's own Request, as saved_requests.py writes it

# modes/focused/
TRAIL = cast(Key[Sequence[float]], "focus")  # the fields of its Trail
FIRST = cast(Key[float], "first")  # a priority above every score, which no review changes
LINKED_AS = cast(Key[str], "linked_as")  # where its redirects began
UNFOLLOWED = cast(Key[str], "unfollowed")  # the reason, which also holds when held URLs get a new look
REVISIT = cast(Key[bool], "revisit")  # a scout asks for it again, which is no shorter path to it
ANSWERED = cast(Key[bool], "answered")  # it was judged, or redirects: the scorer need not forget it

# modes/refresh/
KNOWN = cast(Key[bool], "known")  # the collection has it
PAID = cast(Key[bool], "paid")  # the budget has been charged for it

# modes/patch/
ADMITTED = cast(Key[bool], "admitted")  # it was let in before, so only exclusions and robots.txt apply
LEAF = cast(Key[bool], "leaf")  # its links to other pages are not followed
