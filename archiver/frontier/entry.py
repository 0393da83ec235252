"""A URL as the frontier knows it."""

from dataclasses import dataclass
from typing import Any, Final, Literal, overload

import orjson

from archiver.frontier.keys import Key, T
from archiver.frontier.states import DONE, NEW, PENDING, STORED_AS, TRANSITIONS, Event, State
from archiver.web.urls import host_of, origin_of
from archiver.web.urls.domains import RENDER_MARK

Role = Literal["page", "embed", "sitemap", "robots", "render"]
PAGE: Final = "page"
EMBED: Final = "embed"
SITEMAP: Final = "sitemap"
ROBOTS: Final = "robots"
RENDER: Final = "render"  # no fetch: see renders.py

MAX_HOPS_SHOWN = 50


def is_guess(path: str) -> bool:
    """Whether no page really asked for the URL at the end of a hop path, or for one that redirects to it."""
    return path.rstrip("R").endswith("X")


@dataclass(slots=True, eq=False)
class Entry:
    url: str
    host: str
    role: Role = PAGE
    path: str = ""  # a letter per hop from the seed: Link, Embed, Redirect, Prerequisite, siteMap, X: guess
    via: str = ""
    seed: str = ""
    depth: int = 0
    reason: str = ""
    cash: float = 0.0
    backlinks: int = 0
    score: float = 0.0
    state: Final[State] = NEW  # only `move` changes it
    rank: int = 0  # place in the host's queue, lowest first
    serial: int = 0  # breaks ties in order of discovery
    attempts: int = 0
    extra: dict[Key[Any], Any] | None = None  # what few entries have; keys.py lists it

    @property
    def is_pending(self) -> bool:
        return self.state in PENDING

    @property
    def is_seed(self) -> bool:
        """Whether this is a seed, or where a seed redirects."""
        return self.role == PAGE and not self.path.strip("R")

    @property
    def is_guess(self) -> bool:
        return "X" in self.path and is_guess(self.path)  # the quick test first

    def move(self, event: Event, start: State | None = None) -> None:
        """A lead is moved from the `start` NEW, since a user's middleware may copy one from any entry."""
        try:
            self.state = TRANSITIONS[start or self.state][event]  # type: ignore[misc]
        except KeyError:
            raise RuntimeError(f"the frontier cannot {event} {self.url}, which is {self.state}") from None

    @overload
    def get(self, key: Key[T]) -> T | None: ...
    @overload
    def get(self, key: Key[T], default: T) -> T: ...
    def get(self, key: Key[T], default: T | None = None) -> T | None:
        return self.extra.get(key, default) if self.extra else default

    def has(self, key: Key[Any]) -> bool:
        """Whether the key has a value that is not false or empty."""
        return bool(self.extra and self.extra.get(key))

    def set(self, key: Key[T], value: T) -> None:
        self.extra = {
            **(self.extra or {}),
            key: value,
        }  # a new dict, which a copy of the entry does not share

    def pop(self, key: Key[T]) -> T | None:
        return self.extra.pop(key, None) if self.extra else None

    def add_evidence(self, lead: "Entry") -> None:
        """Count a further link to this URL."""
        self.cash += lead.cash
        self.backlinks += lead.backlinks
        if lead.score > self.score:
            self.score = lead.score

    def path_after(self, hop: str) -> str:
        """The hop path one hop on. Like Heritrix, it counts early hops ("12+LLE") instead of growing."""
        if len(self.path) < MAX_HOPS_SHOWN:
            return self.path + hop
        dropped, _, shown = self.path.rpartition("+")
        return f"{int(dropped or 0) + 1}+{shown[1:]}{hop}"

    def encode(self) -> str:
        """Short, since Redis keeps it in memory: `via` and `seed` go without a shared origin."""
        if self.state == DONE and not self.extra:
            return str(self.depth)  # the logs hold the rest
        url, via, seed = self.url, self.via, self.seed
        root = url.index("/", 8)
        origin = url[: root + 1]
        fields = (
            url,
            self.role,
            self.path,
            via[root:] if via.startswith(origin) else via,
            seed[root:] if seed.startswith(origin) else seed,
            self.depth,
            self.reason,
            self.cash,
            self.backlinks,
            self.score,
            STORED_AS.get(self.state, self.state),
            self.rank,
            self.serial,
            self.attempts,
            self.extra,
        )
        return orjson.dumps(fields).decode()

    @classmethod
    def decode(cls, data: str, url: str = "", host: str = "") -> "Entry":
        """A finished entry is stored without its URL and host, which the caller then supplies."""
        if data[0] != "[":
            return cls(url, host, depth=int(data), state=DONE)
        fields = orjson.loads(data)
        fields.insert(1, host or RENDER_MARK * (fields[1] == RENDER) + host_of(fields[0]))
        entry = cls(*fields)
        origin = origin_of(entry.url)
        if entry.via[:1] == "/":
            entry.via = origin + entry.via
        if entry.seed[:1] == "/":
            entry.seed = origin + entry.seed
        return entry
