"""A quick test that spares most of a long list a look-up in a database."""

from collections.abc import Iterable

SIZE = 1 << 24


class Marks:
    """Has every name that was added, and a few others: so a name that it has must still be looked up."""

    def __init__(self) -> None:
        self._marks = bytearray(SIZE)

    def update(self, names: Iterable[str]) -> None:
        for name in names:
            self._marks[hash(name) % SIZE] = 1

    def __contains__(self, name: str) -> bool:
        return bool(self._marks[hash(name) % SIZE])

    def among(self, names: Iterable[str]) -> list[str]:
        marks = self._marks
        return [name for name in names if marks[hash(name) % SIZE]]
