"""What a render found that plain fetching, and the renders before it, did not."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from archiver.frontier.render_notes import Gain
from archiver.policies.rendering.trace import Trace, words_of
from archiver.policies.traps.novelty import MANY_ARGUMENTS, Recent
from archiver.policies.traps.shapes import count_arguments
from archiver.web import link as kinds
from archiver.web.rendering import PageRequest
from archiver.web.urls import host_of

REMEMBERED = 100_000
MOST_READ = 100_000  # bytes of a response
LEAST_WORDS = 5  # fewer are a date, a greeting or a button
LEAST_DATA = 200  # bytes; less is a receipt, unless the page shows it

_CODE = re.compile(r"(?<![a-z\d])(?=[a-z]*+\d)[a-z\d]{6,}")


class Gains:
    """Forgetting only makes something look new, which costs a render and loses nothing."""

    def __init__(self) -> None:
        self._urls, self._seen = Recent(REMEMBERED), Recent(REMEMBERED)

    def know(self, urls: Iterable[str]) -> None:
        """These were found without a browser."""
        self._urls.add("", urls)

    def of(self, trace: Trace) -> Gain:
        host, rendering = host_of(trace.url), trace.rendering
        self.know(link.url for link in (*trace.plain.links, *trace.plain.guesses))
        words, files = set(trace.added_words), 0
        named = words_of(f"{rendering.url} {trace.page.body.decode(errors='ignore')}")
        shown = {link.url for link in rendering.links if link.kind in kinds.EMBEDS}
        for request, response in trace.answers:
            if not response or response.status >= 300:
                continue
            body = response.body[:MOST_READ]
            is_text = request.kind in (kinds.RESOURCE, kinds.FRAME) and b"\0" not in body
            says = words_of(body.decode(errors="ignore")) if is_text else set()
            if not (request.body or self._urls.unknown("", {request.url})):
                named |= says
            # A counter gives every page one answer, and an advertisement answers one request in many ways.
            elif self._seen.add(host, [_question(request, trace, named), body]) == 2:
                self._seen.add(host, [_question(request, trace, named=set())])
                named |= says
                files += request.url in shown or len(body) >= LEAST_DATA or not words.isdisjoint(says)
            elif not trace.is_own(request.url):
                words -= says
        asked = {request.url for request, _ in trace.answers}
        links = {link.url for link in rendering.links if trace.is_own(link.url)} - asked - {trace.url}
        # A link with many arguments is one more view of a list, of which there is no end.
        links = {url for url in self._urls.unknown("", links) if count_arguments(url) < MANY_ARGUMENTS}
        links = {_lasting(url, named) for url in links} | set(rendering.routes)
        new_words = self._seen.add(host, [word for word in words if word.isalpha()])
        return Gain(self._seen.add(host, links), files, new_words if new_words >= LEAST_WORDS else 0)


def _question(request: PageRequest, trace: Trace, named: set[str]) -> tuple[str]:
    """What is asked for. That another party is told which page this is, makes no new question."""
    place, _, query = request.url.partition("?")
    details = unquote(f"{query} {request.body.decode(errors='ignore')}")
    is_report = not trace.is_own(place) and host_of(trace.url) in details
    return (_lasting(place if is_report else f"{place} {details}", named),)


def _lasting(address: str, named: set[str]) -> str:
    """Without what a script made up on the spot: long numbers and codes that no page or data names."""
    return _CODE.sub(lambda code: code[0] if code[0] in named else "", address.lower())
