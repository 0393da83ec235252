"""What a render found that plain fetching, and the renders before it, did not."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from archiver.frontier import labels
from archiver.policies.rendering.trace import Answered, Trace, words_of
from archiver.policies.traps.novelty import Recent
from archiver.web import link as kinds
from archiver.web.link import Link
from archiver.web.rendering import Rendering
from archiver.web.urls import host_of

REMEMBERED = 100_000
LEAST_WORDS = 5  # fewer are a date, a greeting or a button
LEAST_DATA = 200  # bytes; less is a receipt, unless the page shows it

_TOKEN = re.compile(r"(?<![a-z\d])(?=[a-z]*+\d)[a-z\d]{6,}")


class Gain(NamedTuple):
    links: int
    files: int
    words: int

    @property
    def notes(self) -> list[str]:
        return [f"{labels.FOUND}:{self.links}/{self.files}/{self.words}"]


class Gains:
    """Forgetting only makes something look new, which costs a render and loses nothing."""

    def __init__(self) -> None:
        self._urls, self._seen = Recent(REMEMBERED), Recent(REMEMBERED)

    def know(self, links: Sequence[Link]) -> None:
        self._urls.add("", [link.url for link in links])

    def of(self, trace: Trace, rendering: Rendering) -> Gain:
        host, plain = host_of(trace.url), trace.plain
        self.know([*plain.links, *plain.guesses])
        words = set(words_of(rendering.text) - words_of(plain.text or ""))
        named, files = set(trace.markup_words), 0
        shown = {link.url for link in rendering.links if link.kind in kinds.EMBEDS}
        for answer in trace.answered:
            request = answer.request
            if not (request.body or self._urls.unknown("", {request.url})):
                named |= answer.words
            elif self._is_new(answer, trace, named):
                named |= answer.words
                files += (
                    request.url in shown or answer.size >= LEAST_DATA or not words.isdisjoint(answer.words)
                )
            else:  # such as the next advertisement
                words -= answer.words - named
        asked = {answer.request.url for answer in trace.answered}
        others = {link.url for link in rendering.links if trace.is_own(link.url)} - asked - {trace.url}
        links = {_lasting(url, named) for url in self._urls.unknown("", others)} | set(rendering.routes)
        new_words = self._seen.add(host, [word for word in words if word.isalpha()])
        return Gain(self._seen.add(host, links), files, new_words if new_words >= LEAST_WORDS else 0)

    def _is_new(self, answer: Answered, trace: Trace, named: set[str]) -> bool:
        """Both in what it asks and in what it gets. A counter gives one answer, and an advertisement any."""
        request, host = answer.request, host_of(trace.url)
        address = unquote(f"{request.url} {request.body.decode(errors='ignore')}")
        if not trace.is_own(request.url) and host in address.partition("?")[2] + address.partition(" ")[2]:
            # Another party is told which page this is. Comments are asked for so too, but show as text.
            address = address.partition(" ")[0].partition("?")[0]
        is_asked = self._seen.add(host, [_lasting(address, named)])
        return bool(self._seen.add(host, [answer.digest]) and is_asked)


def _lasting(address: str, named: set[str]) -> str:
    """Without what a script made up on the spot: long numbers and codes that no page or data names."""
    return _TOKEN.sub(lambda token: token[0] if token[0] in named else "", address.lower())
