"""The annotations of a render's line in the log, and what it is counted under."""

from collections.abc import Sequence
from typing import NamedTuple

from archiver.frontier import keys, reasons
from archiver.frontier.entry import Entry
from archiver.frontier.labels import SAME
from archiver.web.rendering import CRASHED, MEMORY_LIMIT, NOT_LOADED, TIME_LIMIT

WHY, TEMPLATE, FOUND = "why", "template", "found"  # each is followed by ":" and its value
# Why a page is rendered
SEED, ALWAYS, SAMPLE, PAYS = "seed", "always", "sample", "pays"
SHELL, FORWARD, AFTER_ALL, ROUTE = "shell", "forward", "after-all", "route"
GUESS = "guess"  # a shell at a guessed address, which an application gives for any address
# Of a shell or a route that still shows nothing
EMPTY, NO_DATA = "empty", "no-data"
LIMITS = frozenset({TIME_LIMIT, MEMORY_LIMIT, "request-limit", "render-limit:rounds", CRASHED, NOT_LOADED})
LIMITS |= {"scroll-limit", "press-limit"}
BY_SCRIPT = "by:script"  # on the line of a URL that a rendered page asked for

# Counts, each after "render/". So are EMPTY, NO_DATA, and the cause for which a route is kept out.
DONE, FAILED, PASSED_OVER, NO_BROWSER = "done", "failed", "passed-over", "no-browser"
GAINED = "gained"
FILLED = "filled"  # a shell that showed content
CHANGED = "changed"  # another page, to which scripts added content
PAGES = "pages"  # a route or a GUESS with content of its own
CUT = "cut"  # by a limit, while its scripts were adding something
REPEATED = "repeated"  # a shell that showed what another did
PICTURE = "picture"  # a page without scripts that was not rendered, and lacks only its screenshot


class Gain(NamedTuple):
    links: int = 0
    files: int = 0
    words: int = 0

    @property
    def note(self) -> str:
        return f"{FOUND}:{self.links}/{self.files}/{self.words}"


def value_of(notes: Sequence[str], name: str) -> str:
    return next((note.partition(":")[2] for note in notes if note.startswith(f"{name}:")), "")


def gain_in(notes: Sequence[str]) -> Gain:
    return Gain(*(int(n) for n in value_of(notes, FOUND).split("/")[:3] if n.isdecimal()))


def counts_of_render(notes: Sequence[str]) -> list[str]:
    gain, why = gain_in(notes), value_of(notes, WHY)
    names = [DONE, *[GAINED] * any(gain)]
    if not LIMITS.isdisjoint(notes) and (any(gain) or why in (SHELL, ROUTE, PAYS)):
        names.append(CUT)
    elif NO_DATA in notes or (EMPTY in notes and why == SHELL):
        names.append(NO_DATA if NO_DATA in notes else EMPTY)
    if why == SHELL and EMPTY not in notes and NO_DATA not in notes:
        names += [FILLED, *[REPEATED] * (SAME in notes)]
    elif why != SHELL and (gain.files or gain.words):
        names.append(PAGES if why in (ROUTE, GUESS) else CHANGED)
    return [f"render/{name}" for name in names]


def count_of_refusal(reason: str, has_scripts: bool) -> str:
    name = reason.removeprefix(f"{reasons.UNRENDERED}:").partition(":")[0]
    return f"render/{name if has_scripts else PICTURE}"


def counts_of_line(status: int, notes: Sequence[str]) -> list[str]:
    if status > 0:
        return counts_of_render(notes)
    return [count_of_refusal(notes[0], has_scripts=bool(value_of(notes, TEMPLATE)))]


def of_entry(render: Entry) -> list[str]:
    """One that was passed over has no reason of its own."""
    why = ROUTE if not render.url.endswith("#") else render.get(keys.WHY_RENDERED, AFTER_ALL)
    notes = [] if render.reason == reasons.PASSED_OVER else [f"{WHY}:{why}"]
    return notes + [f"{TEMPLATE}:{template}" for template in [render.get(keys.SIGNATURE)] if template]
