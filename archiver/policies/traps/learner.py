"""Judges each response, and adds what it yielded to its host's history."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from archiver.frontier import keys
from archiver.frontier.entry import PAGE, Entry
from archiver.frontier.host import Host
from archiver.frontier.messages import Vouch
from archiver.policies.traps.content import Content, content_of
from archiver.policies.traps.history import HostHistory, course_of
from archiver.policies.traps.leads import Observation, mark_links, pass_doubt
from archiver.policies.traps.marks import Mark, mark_of
from archiver.policies.traps.novelty import Novelty, Yield
from archiver.policies.traps.shapes import Shape, count_arguments, shape_of
from archiver.web.link import Link
from archiver.web.markup.text import PageText
from archiver.web.urls import host_of

MAX_TEXT = 200_000  # characters; a page with more is not an empty one
# Reading a long page is slow, so at a host that has had nothing but content only some are read.
LONG_TEXT, READ_EVERY = 4_000, 32
SAMPLE_WEIGHT = 12  # how many pages such a one stands for, when it uses up trust
# Once pages that seem new have used up TRUST times the patience, the next is fetched twice.
TRUST = 5
_TRUST_USED = {Yield.STORY: 1, Yield.TEXT: 4, Yield.DETAIL: 20, Yield.SELECTION: 20}
PASSES = 3  # rechecks in a row, before a host whose pages change by themselves is trusted again
MAX_RECHECKS = 1_000  # under way

# Feeds and calendar files come with empty pages too, and say nothing either way.
_UNTELLING = ("xml", "/calendar", "json", "javascript", "/css")


class Finding(NamedTuple):
    amount: Yield
    least: Yield = Yield.SELECTION  # below this it is empty
    is_marked: bool = False
    is_slight: bool = False  # a variant with a little that is new: no reason to try its own variants
    is_distinct: bool = False  # with a name and content of its own, it proves nothing against its shape

    @property
    def is_empty(self) -> bool:
        return self.amount < self.least

    @property
    def is_proof(self) -> bool:
        return self.is_empty and not (self.is_distinct and self.amount)

    @property
    def is_sound(self) -> bool:
        return not (self.is_empty or self.is_marked or self.is_slight)


class Learner:
    def __init__(self, patience: int, novelty: Novelty) -> None:
        self._patience, self._novelty = patience, novelty
        self._first_answers: dict[str, tuple[Content, Finding]] = {}

    def observe(self, seen: Observation, host: Host) -> None:
        """Learn from a response, and pass on to its leads what that shows."""
        status, history = seen.exchange.head.status, HostHistory(host.patterns, self._patience)
        mark_links(seen.entry, seen.links, seen.leads)
        if 300 <= status < 400 and status != 304:
            _observe_redirect(seen, history)
        elif seen.page_text is not None:
            self._observe_page(seen, seen.page_text, history)
        elif status == 200:
            self._observe_file(seen, history)
        if seen.entry.role == PAGE:
            self._novelty.add_url(host.name, seen.entry.url)

    def observe_rendering(
        self,
        page: Entry,
        text: str,
        links: Sequence[Link],
        leads: Sequence[Entry],
        host: Host,
        is_marked: bool,
    ) -> None:
        """As `observe`, of what the page showed in a browser. The URL of a route has its fragment."""
        shape, content = shape_of(page.url), content_of(page.url, PageText(text[:MAX_TEXT]), links)
        mark_links(page, links, leads)
        is_distinct = "?" in page.url and self._novelty.is_distinct(page.host, page.url, content)
        amount = self._novelty.of_page(page.host, shape.family, content, is_marked)
        finding = self._judge(page, amount, is_marked)._replace(is_distinct=is_distinct)
        _record(page, shape, finding, HostHistory(host.patterns, self._patience))
        if not finding.is_sound:
            pass_doubt(page, leads, shape, is_marked)

    def keep_doubt(
        self, page: Entry, links: Sequence[Link], leads: Sequence[Entry], added: Container[str]
    ) -> None:
        """A render that is not judged vouches for no link of the HTML, and for none of a doubtful page."""
        mark_links(page, links, leads)
        unproven = [lead for lead in leads if page.has(keys.DOUBTFUL) or lead.url not in added]
        pass_doubt(page, unproven, shape_of(page.url))

    def compare(self, seen: Observation, host: Host) -> list[Vouch]:
        """Learn from a second fetch what changes by itself, and whether the page had content besides."""
        page, history = seen.entry, HostHistory(host.patterns, self._patience)
        first, finding = self._first_answers.pop(page.url, (None, Finding(Yield.DETAIL)))
        if first and seen.page_text is not None and seen.exchange.head.status == 200:
            second = content_of(page.url, seen.page_text, seen.links)
            if first == second:
                history.reset_trust(TRUST * self._patience)
            else:
                history.add_page(is_sound=False)  # from now on every page is read
                has_content = bool(self._novelty.of_pair(page.host, first, second))
                if history.add_recheck(has_content) >= PASSES:
                    history.reset_trust(0)
                if not has_content:
                    finding = finding._replace(amount=Yield.NOTHING, is_distinct=False)
        _record(page, shape_of(page.url), finding, history, fetches=2)
        return [Vouch(lead.host, lead.url) for lead in seen.onward if finding.is_sound]

    def _observe_page(self, seen: Observation, page_text: PageText, history: HostHistory) -> None:
        page, shape, mark = seen.entry, shape_of(seen.entry.url), _mark_of(seen, history)
        is_marked = mark is Mark.NO_CONTENT
        is_sampled = not is_marked and _is_sampled(page, page_text, history)
        if len(page_text.joined) > MAX_TEXT or (is_sampled and (history.sound_pages + 1) % READ_EVERY):
            content, finding = None, Finding(Yield.STORY, is_marked=is_marked)
        else:
            content = content_of(page.url, page_text, seen.links)
            is_distinct = "?" in page.url and self._novelty.is_distinct(page.host, page.url, content)
            amount = self._novelty.of_page(page.host, shape.family, content, is_marked)
            finding = self._judge(page, amount, is_marked)._replace(is_distinct=is_distinct)
        if seen.is_provisional and not finding.is_sound:
            pass_doubt(page, seen.leads, shape)
            return
        if content and not finding.is_proof and self._is_time_to_recheck(seen, finding, is_sampled, history):
            if len(self._first_answers) >= MAX_RECHECKS:
                del self._first_answers[next(iter(self._first_answers))]
            self._first_answers[page.url] = content, finding
            page.set(keys.WANTS_RECHECK, True)
        elif seen.exchange.head.status < 400 or page.has(keys.DOUBTFUL):
            _record(page, shape, finding, history)
            if mark is Mark.ORIGINAL and "?" not in page.url:
                history.forget_idleness(shape)  # a copy of it may have come first
        if not finding.is_sound or page.get(keys.WANTS_RECHECK):
            pass_doubt(page, seen.leads, shape, is_marked)

    def _judge(self, page: Entry, amount: Yield, is_marked: bool) -> Finding:
        """Views of other pages show old things in ever new ways, so more is asked of them."""
        is_combination = self._novelty.is_combination(page.host, page.url)
        if is_marked and (is_combination or count_arguments(page.url) > 1):
            least = Yield.TEXT
        else:
            least = Yield.DETAIL if is_combination or page.get(keys.REPEAT) else Yield.SELECTION
        return Finding(amount, least, is_marked, is_combination and "?" in page.url and amount < Yield.TEXT)

    def _observe_file(self, seen: Observation, history: HostHistory) -> None:
        page, digest = seen.entry, seen.exchange.payload_digest
        if (trail := page.get(keys.SHOWS)) and self._novelty.is_new_file(page.host, digest):
            history.disprove(trail, is_sound=True)
        if page.role != PAGE:
            return
        shape = shape_of(page.url)
        if not seen.exchange.head.mime.endswith(_UNTELLING):
            amount = Yield.DETAIL if self._novelty.is_new_file(page.host, digest) else Yield.NOTHING
            _record(page, shape, self._judge(page, amount, is_marked=False), history)
        elif page.get(keys.DOUBTFUL):
            pass_doubt(page, seen.leads, shape)
        else:
            history.add_page(is_sound=False)
            history.add_idle(shape, is_disowned=_mark_of(seen, history) is Mark.NO_CONTENT)

    def _is_time_to_recheck(
        self, seen: Observation, finding: Finding, is_sampled: bool, history: HostHistory
    ) -> bool:
        page = seen.entry
        if (
            page.role != PAGE
            or seen.exchange.head.status != 200
            or page.get(keys.AGAIN)
            or page.get(keys.REQUEST)
        ):
            return False
        used = _TRUST_USED[finding.amount] * (SAMPLE_WEIGHT if is_sampled else 1)
        return history.trust(used) > TRUST * self._patience


def _record(page: Entry, shape: Shape, finding: Finding, history: HostHistory, fetches: int = 1) -> None:
    trail = page.get(keys.DOUBTFUL)
    history.add_page(finding.is_sound)
    if page.get(keys.REPEAT):
        history.add_repeat(shape, finding.is_empty)
    if finding.is_sound and finding.amount > Yield.SELECTION:
        history.add_content(shape)
    elif not trail:
        is_copy = finding.is_proof and finding.amount < Yield.DETAIL
        history.add_idle(shape, is_disowned=is_copy and (finding.is_marked or page.get(keys.MARKED, False)))
    if trail and finding.is_empty:
        history.add_empty(course_of(page, shape), fetches if finding.is_proof else 0)
    elif trail:
        history.disprove([*trail, course_of(page, shape)], finding.is_sound)
    elif finding.is_sound and history.has_empty_pages:
        history.refund(shape, shape_of(page.via or page.url))


def _observe_redirect(seen: Observation, history: HostHistory) -> None:
    page, shape = seen.entry, shape_of(seen.entry.url)
    targets = [link.url for link in seen.links if host_of(link.url) == page.host]
    for lead in seen.onward if page.get(keys.MARKED) else ():
        lead.set(keys.MARKED, True)
    if targets and page.has(keys.DOUBTFUL):  # as doubtful as the link to it, until its target is fetched
        history.add_empty(course_of(page, shape), 1)
        pass_doubt(page, seen.leads, shape)
    elif page.via in targets and not page.path.endswith("R"):  # a short link, or a switch
        history.add_idle(shape, is_disowned=page.get(keys.MARKED, False))
    else:
        history.forget_idleness(shape)


def _mark_of(seen: Observation, history: HostHistory) -> Mark:
    """A site that marks all its pages has said nothing about any."""
    return mark_of(seen.entry.url, seen.exchange.head, seen.page_text) if history.sound_pages else Mark.NONE


def _is_sampled(page: Entry, page_text: PageText, history: HostHistory) -> bool:
    return len(page_text.joined) >= LONG_TEXT and not history.has_empty_pages and "?" not in page.url
