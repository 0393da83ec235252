"""Tells the frontier which URLs can wait, and which can go."""

from typing import Any

from archiver.frontier import keys, reasons
from archiver.frontier.entry import PAGE, Entry
from archiver.frontier.host import Host
from archiver.frontier.rules import NO_DOUBT, Doubt
from archiver.policies.traps.history import HostHistory, course_of, is_course
from archiver.policies.traps.learner import Learner
from archiver.policies.traps.novelty import Novelty
from archiver.policies.traps.shapes import Shape, count_arguments, fault_of, shape_of
from archiver.seeds import Exclusions
from archiver.web.urls.signed import is_signed

# The tiers of a host's queue, after the URLs that nothing speaks against
UNPROMISING, DOUBTFUL, HOPELESS, CUT = range(1, 5)
FEW_IDLE, MANY_IDLE = 2, 10  # pages of a shape in a row
SESSION_PROOF = 3  # repeats in a row that were the same page
_EXEMPT: tuple[keys.Key[Any], ...] = (keys.MAPPED, keys.RECHECK, keys.AGAIN, keys.REQUEST)


class Traps:
    def __init__(self, patience: int, exceptions: Exclusions | None = None) -> None:
        self._patience, self._exceptions = patience, exceptions or None
        self._novelty = Novelty()
        self.learner = Learner(patience, self._novelty)

    def judge(self, entry: Entry) -> str:
        fault = entry.path and fault_of(entry.url)
        return f"{reasons.TRAP}:{fault}" if fault and not self._is_excepted(entry) else ""

    def doubt(self, entry: Entry, host: Host) -> Doubt:
        history = HostHistory(host.patterns, self._patience)
        is_plain = not (entry.extra or history.has_empty_pages or "?" in entry.url or entry.is_guess)
        if is_plain or _is_exempt(entry):
            return NO_DOUBT
        shape = shape_of(entry.url)
        if entry.get(keys.REPEAT) and history.repeats(shape) >= SESSION_PROOF:
            doubt = Doubt(CUT, f"{reasons.TRAP}:session-id")
        elif entry.get(keys.DOUBTFUL):
            doubt = self._behind_empty_pages(entry, shape, history)
        else:
            doubt = self._behind_content(entry, shape, history) if entry.role == PAGE else NO_DOUBT
        if doubt.tier and (self._is_excepted(entry) or (not doubt.reason and is_signed(entry.url))):
            return NO_DOUBT  # a signed link would expire while it waits
        return doubt

    def _behind_empty_pages(self, entry: Entry, shape: Shape, history: HostHistory) -> Doubt:
        course, is_marked = course_of(entry, shape), entry.get(keys.MARKED, False)
        is_near_content = not is_course(entry.get(keys.DOUBTFUL, ())[-1])
        if history.is_spent(course, is_near_content, is_marked):
            name = "*" if history.is_rare(course) else shape.name
            return Doubt(CUT, f"{reasons.TRAP}:{'marked' if is_marked else 'nothing-new'}:{name}")
        is_hopeless = self._is_variant(entry) or (is_marked and not history.is_fertile(shape.name))
        return Doubt(HOPELESS if is_hopeless else DOUBTFUL)

    def _behind_content(self, entry: Entry, shape: Shape, history: HostHistory) -> Doubt:
        idle, is_marked = history.idle(shape), entry.get(keys.MARKED, False)
        if history.is_disowned(shape, is_marked):
            return Doubt(CUT, f"{reasons.TRAP}:marked:{shape.name}")
        if idle >= MANY_IDLE and ("?" in entry.url or is_marked):
            return Doubt(HOPELESS)
        if idle >= FEW_IDLE:
            return Doubt(UNPROMISING)
        is_untried = (is_marked or count_arguments(entry.url) > 1) and not history.is_fertile(shape.name)
        is_suspect = is_untried or self._is_variant(entry) or entry.get(keys.REPEAT) or entry.is_guess
        return Doubt(UNPROMISING) if is_suspect else NO_DOUBT

    def _is_variant(self, entry: Entry) -> bool:
        return "?" in entry.url and self._novelty.is_combination(entry.host, entry.url)

    def _is_excepted(self, entry: Entry) -> bool:
        return bool(self._exceptions and self._exceptions.match(entry.url))


def _is_exempt(entry: Entry) -> bool:
    """Seeds, redirects, and what a sitemap, a spider or a refresh asks for."""
    return entry.path[-1:] in "RM" or any(map(entry.has, _EXEMPT))
