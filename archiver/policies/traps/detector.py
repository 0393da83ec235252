"""Judges URL patterns by what they still yield.

A response that brings nothing new is barren, and makes its links doubtful. Each host counts, for each
course (a pattern, and whether its numbers rise or fall), the doubtful URLs in a row that proved barren.
Something new resets the count of its own course and of those that led to it, so an index lives on its
articles. When a count runs out, that course's doubtful URLs first go to the back of the queue, and are cut
only if nothing has reset the count by the time their turn comes again. A URL that any fruitful page links
to is never cut this way.
"""

from collections.abc import Sequence

from archiver.frontier import reasons
from archiver.frontier.entry import EMBED, PAGE, Entry
from archiver.frontier.host import Host
from archiver.policies.traps.novelty import Novelty
from archiver.policies.traps.shapes import FALLING, course_of, fault_of, pattern_of, without_session
from archiver.web.exchange import Exchange
from archiver.web.extract.wording import Wording
from archiver.web.seeds import Exclusions

MAX_COURSES = 64  # for each host
MAX_TRAIL = 3  # courses that a doubtful URL remembers having come by
ANY = "*"  # counts courses never seen before, as a site that answers 200 to everything makes them
ALL = "**"  # counts them all, since one trap may have dozens
# As multiples of the patience: once a host has had SHARED, each course still gets a TRIAL.
SHARED, TRIAL, REFUND = 1.5, 0.05, 0.25

# Feeds and calendar files come with empty pages too, and say nothing either way.
_UNTELLING = ("xml", "/calendar", "json", "javascript", "/css")
_DOCUMENTS = (".pdf", ".jpg", ".jpeg", ".png", ".tif", ".mp3", ".mp4", ".doc", ".docx", ".xlsx", ".zip")


class Traps:
    def __init__(self, patience: int, exceptions: Exclusions | None = None) -> None:
        self._patience, self._exceptions = patience, exceptions or None
        self._novelty = Novelty()

    def observe(
        self, page: Entry, host: Host, exchange: Exchange, wording: Wording | None, leads: Sequence[Entry]
    ) -> None:
        """Learn from a response, whose `wording` is None unless it is HTML, and mark its leads."""
        is_barren = self._is_barren(page, host, exchange, wording, leads)
        if is_barren:
            course = course_of(page.url, page.via)
            trail = [*(other for other in _trail_of(page) if other != course), course][-MAX_TRAIL:]
            if page.get("doubtful"):
                _count(course, host.patterns)
            for lead in leads:
                if lead.host == page.host and lead.role == page.role:
                    lead.note("doubtful", trail)
        elif is_barren is not None and host.patterns:
            self._reset(page, host.patterns)
        for lead in leads:
            url = lead.url
            if ("=" in url or "(" in url) and lead.path[-1] != "R" and (alias := without_session(url)):
                lead.note("alias", f"~{alias}")

    def judge(self, entry: Entry) -> str:
        if not entry.path:
            return ""
        fault = "session-id" if entry.get("repeat") else fault_of(entry.url)
        return f"{reasons.TRAP}:{fault}" if fault and not self._is_excepted(entry) else ""

    def doubt(self, entry: Entry, host: Host) -> str:
        if not entry.get("doubtful") or entry.path.endswith("R"):
            return ""
        streaks, patience = host.patterns, self._patience
        course = course_of(entry.url, entry.via)
        if course not in streaks:
            course = ANY
        elif streaks.get(ALL, 0) >= SHARED * patience:
            patience = max(2, round(TRIAL * patience))
        if streaks.get(course, 0) < patience or self._is_excepted(entry):
            return ""
        return f"{reasons.TRAP}:nothing-new:{course.removeprefix(FALLING)}"

    def _is_barren(
        self, page: Entry, host: Host, exchange: Exchange, wording: Wording | None, leads: Sequence[Entry]
    ) -> bool | None:
        """None if the response says nothing either way."""
        head = exchange.head
        if 300 <= head.status < 400:  # as doubtful as the link to it, until its target proves otherwise
            return True if page.get("doubtful") and any(lead.host == page.host for lead in leads) else None
        if wording is not None:
            links = (lead.url for lead in leads)
            return not self._novelty.of_page(host.name, page.url, wording, _files_of(page, leads), links)
        if host.patterns and head.status == 200 and page.role == PAGE and not head.mime.endswith(_UNTELLING):
            return not self._novelty.of_file(host.name, exchange.payload_digest)
        return None

    def _reset(self, page: Entry, streaks: dict[str, int]) -> None:
        course = course_of(page.url, page.via)
        if trail := _trail_of(page):
            for name in (course, *trail, ANY, ALL):
                streaks.pop(name, None)
            return
        # No doubt was proved wrong, and a trap has many entrances: give only a little patience back.
        for name, limit in ((course, 1), (ANY, 1), (ALL, SHARED)):
            if name in streaks:
                streaks[name] = min(streaks[name], int((limit - REFUND) * self._patience))
        if (pattern := pattern_of(page.via or page.url)) != pattern_of(page.url):
            streaks.pop(pattern, None)
            streaks.pop(FALLING + pattern, None)

    def _is_excepted(self, entry: Entry) -> bool:
        return bool(self._exceptions and self._exceptions.match(entry.url))


def _count(course: str, streaks: dict[str, int]) -> None:
    is_unknown = course not in streaks
    if is_unknown and len(streaks) >= MAX_COURSES:
        del streaks[min(streaks.keys() - {ANY, ALL}, key=lambda other: (streaks[other], other))]
    for name in (course, ALL, ANY) if is_unknown else (course, ALL):
        streaks[name] = streaks.get(name, 0) + 1


def _trail_of(page: Entry) -> Sequence[str]:
    trail: Sequence[str] = page.get("doubtful", ())
    return trail


def _files_of(page: Entry, leads: Sequence[Entry]) -> list[str]:
    """What a page shows, and its documents on other hosts, whose responses this host never learns of."""
    host = page.host
    return [
        lead.url
        for lead in (leads if page.role == PAGE else ())
        if lead.role == EMBED or (lead.host != host and lead.url.endswith(_DOCUMENTS))
    ]
