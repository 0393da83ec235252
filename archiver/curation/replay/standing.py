"""One crawl may fetch a URL as a guess, for a script and as a page. A reader can show only one of these."""

from typing import NamedTuple, Self

from archiver.collection.statuses import is_error

COMPARED = 8  # captures of a URL
PAGE, PART, GUESS = range(3)


class Standing(NamedTuple):
    is_error: bool
    purpose: int

    @classmethod
    def of(cls, status: int, role: str | None, hop_path: str | None) -> Self:
        is_guess = (hop_path or "").endswith("X")
        return cls(is_error(status), GUESS if is_guess else PART if role == "embed" else PAGE)

    def gives_way_to(self, other: Self) -> bool:
        """Captures with one purpose are versions, among which the time decides."""
        return self.purpose != other.purpose and other < self
