"""Frees the responses that only reference cycles keep, such as those of `response.css` and of exceptions.

Python's collector counts objects, not bytes, and would let gigabytes of bodies pile up.
"""

import gc
import weakref

MAX_GARBAGE = 32 << 20  # bytes of bodies; a spider's parsed trees are several times that


class CycleCollector:
    def __init__(self) -> None:
        self._sizes: dict[weakref.ref[object], int] = {}
        self._held = self._in_use = 0

    def watch(self, holder: object, size: int) -> None:
        """Without cycles nothing piles up, and this collects only when more is in use than before."""
        self._sizes[weakref.ref(holder, self._forget)] = size
        self._held += size
        if self._held > self._in_use + MAX_GARBAGE:
            gc.collect()
            self._in_use = self._held

    def _forget(self, reference: weakref.ref[object]) -> None:
        self._held -= self._sizes.pop(reference)
