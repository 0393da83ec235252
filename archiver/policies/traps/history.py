"""What the shapes of URL at one host have yielded so far. It is stored with the host, as counts by name.

A URL that a page with content links to is only ever delayed by its shape, unless the site marks that shape
too. A URL that only empty pages link to is doubtful. Those are counted by course: their shape, and whether
their numbers rise or fall, since a calendar's past is not as empty as its future. Something new resets the
count of its own course and of those that led to it, so an index lives on its articles.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from archiver.frontier.entry import Entry
from archiver.policies.traps.shapes import Shape, is_falling, is_general

MAX_COUNTS, MAX_FERTILE = 256, 32
RISING, FALLING = ">", "<"
# As multiples of the patience: once a host has had SHARED, each course still gets a TRIAL.
SHARED, TRIAL, REFUND, NEAR_CONTENT = 1.5, 0.05, 0.25, 2

# Counts for the whole host
_RARE = "*"  # empty pages of courses never seen before, as a site that answers 200 to everything makes them
_ALL = "**"  # empty pages of all courses, since one trap may have dozens
_SOUND = "sound"  # pages with content that the site does not mark
_EMPTY = "empty"  # whether it has had a page that was empty, marked, or changed by itself
_TRUSTED = "trusted"  # how much has been believed to be new since a page was fetched twice
_PASSES = "passes"  # such pages in a row that had content besides what changed
_FERTILE = "fertile"  # no count, but the shapes and families that last had content, or linked to it
TEMPLATES = "templates"  # no count either: what policies/rendering has learned
_OF_HOST = frozenset({TEMPLATES, _RARE, _ALL, _SOUND, _EMPTY, _TRUSTED, _PASSES, _FERTILE})
# Counts by shape or family, each of pages in a row
_IDLE = "idle "  # with little that is new
_MARKED = "marked "  # empty, and marked by the site
_REPEATS = "repeats "  # empty, and different from another URL only in what may be a session id


def course_of(entry: Entry, shape: Shape) -> str:
    return (FALLING if is_falling(entry.url, entry.via) else RISING) + shape.name


def is_course(step: str) -> bool:
    """A trail starts with the plain shape of a page that was not in doubt."""
    return step.startswith((RISING, FALLING))


class HostHistory:
    def __init__(self, stored: dict[str, Any], patience: int) -> None:
        self._stored, self._patience = stored, patience
        self._counts: dict[str, int] = stored
        self._marked_patience = max(1, patience // 2)  # the site's word is half of the proof

    # The host

    @property
    def sound_pages(self) -> int:
        return self._counts.get(_SOUND, 0)

    @property
    def has_empty_pages(self) -> bool:
        return _EMPTY in self._counts

    def add_page(self, is_sound: bool) -> None:
        self._add(_SOUND if is_sound else _EMPTY)

    def trust(self, amount: int) -> int:
        self._add(_TRUSTED, amount)
        return self._counts[_TRUSTED]

    def add_recheck(self, has_content: bool) -> int:
        self._counts[_PASSES] = passes = self._counts.get(_PASSES, 0) + 1 if has_content else 0
        return passes

    def reset_trust(self, credit: int) -> None:
        self._counts[_TRUSTED] = -credit

    # URLs that pages with content link to

    def idle(self, shape: Shape) -> int:
        return self._counts.get(_IDLE + shape.name) or self._counts.get(_IDLE + shape.family, 0)

    def is_fertile(self, name: str) -> bool:
        return name in self._stored.get(_FERTILE, ())

    def is_disowned(self, shape: Shape, is_link_marked: bool) -> bool:
        """Whether the site has marked so many empty pages of this shape that the rest need not be tried."""
        if "?" in shape.name:
            names = tuple(shape) if is_link_marked else (shape.name,)
        else:  # any kind of page may have such an address
            names = (shape.name,) if is_link_marked else ()
        is_spent = any(self._counts.get(_MARKED + name, 0) >= self._marked_patience for name in names)
        return is_spent and not any(map(self.is_fertile, shape))

    def add_idle(self, shape: Shape, is_disowned: bool) -> None:
        for name in set(shape):
            self._add(_IDLE + name)
            if is_disowned:
                self._add(_MARKED + name)
            else:
                self._forget(_MARKED + name)

    def forget_idleness(self, shape: Shape) -> None:
        self._forget(*(kind + name for kind in (_IDLE, _MARKED) for name in shape))

    def add_content(self, shape: Shape) -> None:
        self.forget_idleness(shape)
        self._add_fertile(shape)

    # Doubtful URLs

    def is_spent(self, course: str, is_near_content: bool, is_marked: bool) -> bool:
        counts, patience = self._counts, self._patience
        if self.is_fertile(course[1:]) or (is_near_content and "?" not in course and course in counts):
            return counts.get(course, 0) >= patience
        patience = self._marked_patience if is_marked else patience
        if course not in counts:
            return counts.get(_RARE, 0) >= patience * (NEAR_CONTENT if is_near_content else 1)
        if counts.get(_ALL, 0) >= SHARED * patience:
            patience = max(2, round(TRIAL * patience))
        return counts[course] >= patience

    def is_rare(self, course: str) -> bool:
        return course not in self._counts and not self.is_fertile(course[1:])

    def add_empty(self, course: str, fetches: int) -> None:
        for name in (course, _ALL, _RARE) if self.is_rare(course) else (course, _ALL):
            self._add(name, fetches)

    def disprove(self, trail: Sequence[str], is_sound: bool) -> None:
        """A doubtful URL had content. `trail` ends with its course."""
        for step in trail:
            self._forget(step, _IDLE + step)
            if is_course(step):
                self._add(step, 0)  # or it would count as rare
        if is_sound:
            self._forget(_RARE, _ALL)
            self._add_fertile(step.lstrip(RISING + FALLING) for step in trail[-2:])

    def refund(self, shape: Shape, via: Shape) -> None:
        """No doubt was proved wrong, and a trap has many entrances: give only a little patience back."""
        limits = ((RISING + shape.name, 1), (FALLING + shape.name, 1), (_RARE, 1), (_ALL, SHARED))
        for name, limit in limits:
            if name in self._counts:
                self._counts[name] = min(self._counts[name], int((limit - REFUND) * self._patience))
        if via.name != shape.name:
            self._forget(RISING + via.name, FALLING + via.name)

    def repeats(self, shape: Shape) -> int:
        return self._counts.get(_REPEATS + shape.family, 0)

    def add_repeat(self, shape: Shape, is_empty: bool) -> None:
        if is_empty:
            self._add(_REPEATS + shape.family)
        else:
            self._forget(_REPEATS + shape.family)

    def _add_fertile(self, names: Iterable[str]) -> None:
        fertile = self._stored.setdefault(_FERTILE, [])
        for name in filter(is_general, names):
            if name in fertile:
                fertile.remove(name)
            fertile.append(name)
        del fertile[:-MAX_FERTILE]

    def _add(self, name: str, amount: int = 1) -> None:
        counts = self._counts
        counts[name] = counts.pop(name, 0) + amount  # last, so that the first is the longest unused
        if len(counts) > MAX_COUNTS:
            del counts[next(other for other in counts if other not in _OF_HOST)]

    def _forget(self, *names: str) -> None:
        for name in names:
            self._counts.pop(name, None)
