"""Finds the repeated URLs among millions, in a quarter of the memory that a dict of hashes takes."""

from array import array
from collections.abc import Sequence

from xxhash import xxh3_64_intdigest


class FirstLines:
    """An open-addressing table from a URL's 64-bit hash to the line where it first stood: 16 bytes a slot."""

    def __init__(self) -> None:
        self._hashes, self._values = _zeros(1024), _zeros(1024)
        self._room = 768

    def add(self, url: str, line: int, options: int) -> tuple[int, bool] | None:
        """None for a new URL. Otherwise its first line, and whether the `options` hash was the same there."""
        key = xxh3_64_intdigest(url.encode()) or 1
        options &= 0xFFFFFFFF
        hashes = self._hashes
        mask = len(hashes) - 1
        slot = key & mask
        while found := hashes[slot]:
            if found == key:
                first_line, first_options = divmod(self._values[slot], 1 << 32)
                return first_line, first_options == options
            slot = (slot + 1) & mask
        hashes[slot], self._values[slot] = key, line << 32 | options
        self._room -= 1
        if not self._room:
            self._grow()
        return None

    def add_all(self, urls: Sequence[bytes], first: int) -> list[int]:
        """As `add`, for URLs without options on the lines from `first` on. Returns the lines that repeat."""
        while self._room <= len(urls):
            self._grow()
        hashes, values, mask, repeats = self._hashes, self._values, len(self._hashes) - 1, []
        for line, digest in enumerate(map(xxh3_64_intdigest, urls), first):
            slot = (key := digest or 1) & mask
            while (found := hashes[slot]) and found != key:
                slot = (slot + 1) & mask
            if found:
                repeats.append(line)
            else:
                hashes[slot], values[slot] = key, line << 32
        self._room -= len(urls) - len(repeats)
        return repeats

    def _grow(self) -> None:
        size = 2 * len(self._hashes)
        hashes, values, mask = _zeros(size), _zeros(size), size - 1
        for key, value in zip(self._hashes, self._values, strict=True):
            if key:
                slot = key & mask
                while hashes[slot]:
                    slot = (slot + 1) & mask
                hashes[slot], values[slot] = key, value
        self._hashes, self._values = hashes, values
        self._room += size * 3 // 8  # full again at three quarters


def _zeros(size: int) -> "array[int]":
    return array("Q", [0]) * size
