"""Chooses the pages to render, and learns from each render."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from archiver.frontier import render_notes as why
from archiver.frontier.entry import Entry
from archiver.frontier.host import Host
from archiver.policies.rendering.samples import Templates
from archiver.policies.rendering.template import template_of
from archiver.seeds import Seed
from archiver.web.pages.walls import FORWARD, SHELL

MOST_AHEAD = 1_000  # pages of a template whose renders have yet to say what they hold


class Choice(NamedTuple):
    template: str  # empty for a page without scripts
    why: str  # empty for one that is passed over
    is_provisional: bool = False  # what its HTML holds is no measure of it
    is_marked: bool = False


class RenderPolicy:
    def __init__(self, default: str, seeds: Mapping[str, Seed]) -> None:
        self._default, self._seeds = default, seeds

    def mode_of(self, entry: Entry) -> str:
        return (seed.render if (seed := self._seeds.get(entry.seed)) else None) or self._default

    def choose(
        self, page: Entry, body: bytes, notes: Sequence[str], host: Host, is_marked: bool = False
    ) -> Choice | None:
        """None if no browser could add to the HTML page. One marked as no content is seldom a sample."""
        if (mode := self.mode_of(page)) == "never":
            return None
        reason = why.SEED if page.is_seed else why.ALWAYS if mode == "always" else ""
        if not (template := template_of(body)):
            return Choice("", reason) if reason else None
        templates = Templates(host.patterns)
        samples = templates[template := templates.name_for(template)]
        reason = why.SHELL if SHELL in notes else why.FORWARD if FORWARD in notes else reason
        is_sample = samples.wants_sample and (not is_marked or ("?" not in page.url and samples.is_untold))
        reason = reason or (why.PAYS if samples.pays else why.SAMPLE if is_sample else "")
        # Renders that keep failing must not keep a trap open.
        is_provisional = (reason == why.SHELL or samples.pays) and samples.asked - samples.done < MOST_AHEAD
        if page.is_guess and reason == why.SHELL:
            reason = why.GUESS
        return Choice(template, reason, is_provisional, is_marked)

    def count(self, choice: Choice, host: Host) -> None:
        """The choice is carried out."""
        if choice.template and (choice.why or not choice.is_marked):
            templates = Templates(host.patterns)
            samples = templates[choice.template]
            samples.add_page(is_rendered=bool(choice.why))
            templates[choice.template] = samples

    @staticmethod
    def learn(template: str, has_gain: bool, host: Host) -> bool:
        """Whether the template's pages that were passed over must be rendered after all."""
        templates = Templates(host.patterns)
        samples = templates[template]
        is_proof = samples.add_render(has_gain)
        templates[template] = samples
        return is_proof
