"""Learns from each response what its shape of URL yields, and tells the frontier what can wait or go.

Notes on an entry:
- doubtful: only empty or marked pages link to it. It holds the trail of shapes that led there.
- marked: its link was nofollow or not shown, or came by way of a page that the site marks as no content.
- mapped: a sitemap names it, so it is neither delayed nor cut.
- alias, repeat: its URL without a session id, and whether another URL had the same.
- shows: on an embed, the trail of the empty page whose only content it may be.
- wants-recheck, recheck: it is to be fetched a second time, and this is that time.
"""

from collections.abc import Sequence
from typing import NamedTuple

from archiver.frontier import reasons
from archiver.frontier.entry import EMBED, PAGE, Entry
from archiver.frontier.host import Host
from archiver.frontier.messages import Vouch
from archiver.frontier.rules import NO_DOUBT, Doubt
from archiver.policies.traps.content import Content, content_of, is_counter_or_picture
from archiver.policies.traps.history import FALLING, RISING, History
from archiver.policies.traps.marks import Mark, mark_of
from archiver.policies.traps.novelty import Novelty, Yield
from archiver.policies.traps.shapes import (
    Shape,
    count_arguments,
    fault_of,
    is_falling,
    shape_of,
    without_session,
)
from archiver.web import link as kinds
from archiver.web.exchange import Exchange
from archiver.web.extract.wording import Wording
from archiver.web.link import Link
from archiver.web.seeds import Exclusions
from archiver.web.signed import is_signed

# The tiers of a host's queue, after the URLs that nothing speaks against
UNPROMISING, DOUBTFUL, HOPELESS, CUT = range(1, 5)
FEW_IDLE, MANY_IDLE = 2, 10  # pages of a shape in a row
SESSION_PROOF = 3  # repeats in a row that were the same page
MAX_TRAIL = 3
MAX_TEXT = 200_000  # characters; a page with more is not an empty one
# Reading a long page is slow, so at a host that has had nothing but content only some are read.
LONG_TEXT, FIRST_READ, THEN_EVERY = 4_000, 2, 16
# Once pages that seem new have used up TRUST times the patience, the next is fetched twice.
TRUST = 5
_TRUST_USED = {Yield.STORY: 1, Yield.TEXT: 4, Yield.DETAIL: 20, Yield.SELECTION: 20}
MAX_RECHECKS = 1_000  # under way

# Feeds and calendar files come with empty pages too, and say nothing either way.
_UNTELLING = ("xml", "/calendar", "json", "javascript", "/css")
_UNSEEN = (kinds.RELATED, kinds.FEED)  # links in a page's head, which no visitor follows


class Observation(NamedTuple):
    entry: Entry
    exchange: Exchange
    wording: Wording | None  # of an HTML page
    links: Sequence[Link]
    leads: Sequence[Entry]


class Traps:
    def __init__(self, patience: int, exceptions: Exclusions | None = None) -> None:
        self._patience, self._exceptions = patience, exceptions or None
        self._novelty = Novelty()
        self._first_answers: dict[str, Content] = {}

    # Before a fetch

    def judge(self, entry: Entry) -> str:
        fault = entry.path and fault_of(entry.url)
        return f"{reasons.TRAP}:{fault}" if fault and not self._is_excepted(entry) else ""

    def doubt(self, entry: Entry, host: Host) -> Doubt:
        history = History(host.patterns, self._patience)
        if not (entry.extra or history.has_empty_pages or "?" in entry.url or entry.is_guess) or _is_exempt(
            entry
        ):
            return NO_DOUBT
        doubt = self._doubt(entry, shape_of(entry.url), history)
        return NO_DOUBT if doubt.tier and self._is_excepted(entry) else doubt

    def _doubt(self, entry: Entry, shape: Shape, history: History) -> Doubt:
        is_marked = entry.get("marked", False)
        if entry.get("repeat") and history.repeats(shape) >= SESSION_PROOF:
            return Doubt(CUT, f"{reasons.TRAP}:session-id")
        if trail := entry.get("doubtful"):
            course = _course_of(entry, shape)
            is_near_content = not trail[-1].startswith((RISING, FALLING))
            if history.is_spent(course, is_near_content, is_marked):
                name = "*" if history.is_rare(course) else shape.name
                return Doubt(CUT, f"{reasons.TRAP}:{'marked' if is_marked else 'nothing-new'}:{name}")
            is_hopeless = self._is_variant(entry) or (is_marked and not history.is_fertile(shape.name))
            return Doubt(HOPELESS if is_hopeless else DOUBTFUL)
        if entry.role != PAGE:
            return NO_DOUBT
        if history.is_disowned(shape, is_marked):
            return Doubt(CUT, f"{reasons.TRAP}:marked:{shape.name}")
        if (idle := history.idle(shape)) >= MANY_IDLE and ("?" in entry.url or is_marked):
            return Doubt(HOPELESS)
        # Until a shape has shown content, a nofollow link or several arguments speak against it.
        is_suspect = (is_marked or count_arguments(entry.url) > 1) and not history.is_fertile(shape.name)
        is_suspect = (is_suspect or self._is_variant(entry)) and not is_signed(entry.url)
        is_unpromising = is_suspect or idle >= FEW_IDLE or entry.get("repeat") or entry.is_guess
        return Doubt(UNPROMISING) if is_unpromising else NO_DOUBT

    def _is_variant(self, entry: Entry) -> bool:
        """Whether it asks for known things in yet another way, as a filter or a view of a revision does."""
        return "?" in entry.url and self._novelty.is_combination(entry.host, entry.url)

    def _is_excepted(self, entry: Entry) -> bool:
        return bool(self._exceptions and self._exceptions.match(entry.url))

    # After a fetch

    def observe(self, seen: Observation, host: Host) -> None:
        """Learn from a response, and mark its leads."""
        head, history = seen.exchange.head, History(host.patterns, self._patience)
        _mark_by_link(seen)
        if 300 <= head.status < 400 and head.status != 304:
            _observe_redirect(seen, history)
        elif seen.wording is not None:
            self._observe_page(seen, seen.wording, history)
        elif head.status == 200:
            self._observe_file(seen, history)
        if seen.entry.role == PAGE:
            self._novelty.add_url(host.name, seen.entry.url)

    def compare(self, seen: Observation, host: Host) -> list[Vouch]:
        """Learn from a second fetch what changes by itself, and whether the page had content besides."""
        page, history = seen.entry, History(host.patterns, self._patience)
        first, shape = self._first_answers.pop(page.url, None), shape_of(page.url)
        if first is not None and seen.wording is not None and seen.exchange.head.status == 200:
            second = content_of(page.url, seen.wording, seen.links)
            if first != second and not self._novelty.of_pair(page.host, first, second):
                self._learn(page, shape, Yield.NOTHING, False, history, weight=2)
                return []
            history.reset_trust(TRUST * self._patience if first == second else 0)
        is_marked, is_slight = _mark_of(seen, history) is Mark.NO_CONTENT, "?" in page.url and page.get("slight")
        self._learn(page, shape, Yield.DETAIL, is_marked, history, is_slight=is_slight)
        return [Vouch(lead.host, lead.url) for lead in _onward(seen) if not (is_marked or is_slight)]

    def _observe_page(self, seen: Observation, wording: Wording, history: History) -> None:
        page, shape = seen.entry, shape_of(seen.entry.url)
        mark, content = _mark_of(seen, history), None
        is_marked = mark is Mark.NO_CONTENT
        if _is_believed(page, wording, is_marked, history):
            found = Yield.STORY
        else:
            content = content_of(page.url, wording, seen.links)
            found = self._novelty.of_page(page.host, shape.family, content)
            if found < self._least_yield(page, is_marked):
                found = Yield.NOTHING
        # A variant with a few new numbers is kept, but is no reason to try all the variants that it links to.
        is_slight = found < Yield.TEXT and self._is_variant(page)
        if found and content is not None and self._is_time_to_recheck(seen, found, history):
            if len(self._first_answers) >= MAX_RECHECKS:
                del self._first_answers[next(iter(self._first_answers))]
            self._first_answers[page.url] = content
            page.note("wants-recheck", True)
            page.note("slight", is_slight)
        elif seen.exchange.head.status < 400 or page.get("doubtful"):
            self._learn(page, shape, found, is_marked, history, is_slight=is_slight)
            if mark is Mark.ORIGINAL and "?" not in page.url:
                history.add_content(shape)  # a copy of it may have come first
        if not found or is_marked or is_slight or page.get("wants-recheck"):
            _pass_doubt(seen, shape, is_marked)

    def _observe_file(self, seen: Observation, history: History) -> None:
        page, head = seen.entry, seen.exchange.head
        if trail := page.get("shows"):
            if self._novelty.of_file(page.host, seen.exchange.payload_digest):
                history.disprove(trail, is_sound=True)
        elif page.role == PAGE and head.mime.endswith(_UNTELLING):
            shape, is_marked = shape_of(page.url), _mark_of(seen, history) is Mark.NO_CONTENT
            if page.get("doubtful"):
                _pass_doubt(seen, shape, is_marked)
            else:
                history.add_page(is_sound=False)
                history.add_idle(shape, is_marked)
        elif page.role == PAGE:
            found = self._novelty.of_file(page.host, seen.exchange.payload_digest)
            self._learn(page, shape_of(page.url), found, False, history)

    def _least_yield(self, page: Entry, is_marked: bool) -> Yield:
        """Views of other pages show old things in ever new ways, so more is asked of them."""
        is_combination = self._novelty.is_combination(page.host, page.url)
        if is_marked and (is_combination or count_arguments(page.url) > 1):
            return Yield.TEXT
        return Yield.DETAIL if is_combination or page.get("repeat") else Yield.SELECTION

    def _is_time_to_recheck(self, seen: Observation, found: Yield, history: History) -> bool:
        page = seen.entry
        if page.role != PAGE or seen.exchange.head.status != 200 or page.get("again") or page.get("request"):
            return False
        return history.trust(_TRUST_USED[found]) > TRUST * self._patience

    def _learn(
        self, page: Entry, shape: Shape, found: Yield, is_marked: bool, history: History, weight: int = 1, is_slight: bool = False
    ) -> None:
        is_sound = bool(found) and not (is_marked or is_slight)
        history.add_page(is_sound)
        print("Y", page.url, found.name, is_slight, bool(page.get("doubtful")), file=open("/tmp/y.log", "a"))
        if page.get("repeat"):
            history.add_repeat(shape, is_empty=not found)
        if is_sound and found > Yield.SELECTION:
            history.add_content(shape)
        elif not page.get("doubtful"):
            history.add_idle(shape, is_disowned=not found and (is_marked or page.get("marked", False)))
        if not page.get("doubtful"):
            if is_sound and history.has_empty_pages:
                history.refund(shape, shape_of(page.via or page.url))
        elif found:
            history.disprove([*page.get("doubtful"), _course_of(page, shape)], is_sound)
        else:
            history.add_empty(_course_of(page, shape), weight)


def _observe_redirect(seen: Observation, history: History) -> None:
    page, shape = seen.entry, shape_of(seen.entry.url)
    if page.get("doubtful"):  # as doubtful as the link to it, until its target proves otherwise
        history.add_empty(_course_of(page, shape), 1)
        _pass_doubt(seen, shape, is_marked=False)
    elif page.role == PAGE and not page.path.endswith("R"):
        if any(link.url == page.via for link in seen.links):  # a short link, or a switch
            history.add_idle(shape, is_disowned=page.get("marked", False))
        else:
            history.forget_idleness(shape)


def _is_exempt(entry: Entry) -> bool:
    """Seeds, redirects, and what a sitemap, a spider or a refresh asks for."""
    return entry.path[-1:] in "RM" or any(map(entry.get, ("mapped", "recheck", "again", "request")))


def _mark_of(seen: Observation, history: History) -> Mark:
    """A site that marks all its pages has said nothing about any."""
    return mark_of(seen.entry.url, seen.exchange.head, seen.wording) if history.sound_pages else Mark.NONE


def _is_believed(page: Entry, wording: Wording, is_marked: bool, history: History) -> bool:
    if (size := len(wording.joined)) > MAX_TEXT:
        return True
    if size < LONG_TEXT or is_marked or history.has_empty_pages or "?" in page.url:
        return False
    return history.sound_pages >= FIRST_READ and history.sound_pages % THEN_EVERY > 0


def _course_of(entry: Entry, shape: Shape) -> str:
    return (FALLING if is_falling(entry.url, entry.via) else RISING) + shape.name


def _onward(seen: Observation) -> list[Entry]:
    """The leads that continue from a page, or from a frame into further frames."""
    page = seen.entry
    return [lead for lead in seen.leads if lead.host == page.host and lead.role == page.role]


def _pass_doubt(seen: Observation, shape: Shape, is_marked: bool) -> None:
    page = seen.entry
    earlier = page.get("doubtful", ())
    step = _course_of(page, shape) if earlier else shape.name
    trail = [*(other for other in earlier if other != step), step][-MAX_TRAIL:]
    for lead in _onward(seen):
        lead.note("doubtful", trail)
        if is_marked or page.get("marked"):
            lead.note("marked", True)
    for lead in seen.leads:
        if lead.role == EMBED and is_counter_or_picture(lead.url, page.url):
            lead.note("shows", trail)


def _mark_by_link(seen: Observation) -> None:
    if marked := {url for url, kind, _, nofollow in seen.links if nofollow or kind in _UNSEEN}:
        marked -= {url for url, kind, _, nofollow in seen.links if not (nofollow or kind in _UNSEEN)}
        for lead in _onward(seen):
            if lead.url in marked:
                lead.note("marked", True)
    for lead in seen.leads:
        url = lead.url
        if ("=" in url or "(" in url) and lead.path[-1] != "R" and (alias := without_session(url)):
            lead.note("alias", f"~{alias}")
