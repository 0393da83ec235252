"""Chooses the pages to render, and learns from each render."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from archiver.frontier import labels
from archiver.frontier.entry import PAGE, Entry
from archiver.frontier.host import Host
from archiver.policies.rendering.gains import Gains
from archiver.policies.rendering.samples import Samples, Templates
from archiver.policies.rendering.template import template_of
from archiver.policies.rendering.trace import Trace
from archiver.seeds import Seed
from archiver.web.http.head import Head
from archiver.web.link import Link
from archiver.web.pages.walls import FORWARD, SHELL
from archiver.web.rendering import Rendering

RENDER, HOLD = "render", "hold"
# Why a page is rendered
ALWAYS, SEED, EMPTY, ROUTE, SAMPLE, PAYS = "always", "seed", "shell", "route", "sample", "pays"
# Why it is not, so far
WAITS, PASSED = "waits", "passed"


class Choice(NamedTuple):
    action: str
    template: str
    why: str
    is_shell: bool = False  # it shows nothing without its scripts
    may_grow: bool = True  # nothing has shown yet that its HTML is all there is to it

    @property
    def note(self) -> str:
        return f"{labels.CHOICE}:{self.why}"

    @property
    def stored(self) -> list[Any]:
        return list(self)


class Result(NamedTuple):
    notes: tuple[str, ...]
    wakes: bool  # the pages that are held under its template must be chosen again


class RenderPolicy:
    def __init__(self, default: str, seeds: Mapping[str, Seed]) -> None:
        self._default, self._seeds, self._gains = default, seeds, Gains()

    @property
    def is_used(self) -> bool:
        return self._default != "never" or any(s.render not in (None, "never") for s in self._seeds.values())

    def mode_of(self, entry: Entry) -> str:
        return (seed.render if (seed := self._seeds.get(entry.seed)) else None) or self._default

    def choose(
        self, entry: Entry, head: Head, body: bytes, links: Sequence[Link], notes: Sequence[str], host: Host
    ) -> Choice | None:
        if (mode := self.mode_of(entry)) == "never":
            return None
        self._gains.know(links)
        if entry.role != PAGE or head.status != 200 or "html" not in head.mime or not body:
            return None
        is_shell, template = SHELL in notes or FORWARD in notes, template_of(body)
        why = ALWAYS if mode == "always" else SEED if entry.is_seed else EMPTY if is_shell else ""
        if not template:
            return Choice(RENDER, "", why, is_shell, may_grow=False) if why else None
        return self._decide(Templates(host.patterns).name_for(template), why, is_shell, host)

    def choose_again(self, choice: Choice, host: Host) -> Choice:
        return choice if choice.action == RENDER else self._decide(choice.template, "", False, host)

    def route(self) -> Choice:
        return Choice(RENDER, "", ROUTE)

    def learn(self, choice: Choice, trace: Trace | None, rendering: Rendering | None, host: Host) -> Result:
        notes, has_gain = [choice.note, *[labels.NEEDED] * choice.is_shell], False
        if trace and rendering:
            gain = self._gains.of(trace, rendering)
            notes += [*gain.notes, *trace.faults(rendering, choice.is_shell)]
            has_gain = any(gain)
        if not choice.template:
            return Result(tuple(notes), False)
        templates = Templates(host.patterns)
        samples = templates[choice.template]
        samples.running = max(0, samples.running - 1)
        if has_gain:
            samples.gains, samples.idle, samples.passed = samples.gains + 1, 0, 0
        elif rendering:
            samples.idle += 1
        if wakes := bool(samples.held and samples.has_room):
            samples.held = 0
        templates[choice.template] = samples
        return Result(tuple(notes), wakes)

    def _decide(self, template: str, why: str, is_shell: bool, host: Host) -> Choice:
        templates = Templates(host.patterns)
        samples = templates[template]
        why = why or _sample(samples)
        is_held = why in (WAITS, PASSED)
        samples.held += is_held
        samples.running += not is_held
        templates[template] = samples
        return Choice(HOLD if is_held else RENDER, template, why, is_shell, is_shell or not samples.is_idle)


def _sample(samples: Samples) -> str:
    if samples.has_room:
        return PAYS if samples.gains > 1 else SAMPLE
    samples.passed += 1
    return SAMPLE if samples.is_time_to_check else PASSED if samples.is_idle else WAITS
