"""Which samples to draw, from what the user wrote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from archiver.analysis.arguments import comma_separated, parse_percentage
from archiver.errors import ArchiverError
from archiver.web.urls import host_of, normalize

METHODS = {"uniform": "Uniform", "sites": "By sites", "bfs": "BFS", "opic": "OPIC", "walk": "Random walk"}
SIZES = (10.0, 20.0, 50.0, 80.0, 90.0)


@dataclass(frozen=True)
class SamplingPlan:
    methods: Sequence[str] = tuple(METHODS)
    sizes: Sequence[float] = SIZES  # percentages of the nodes
    suffixes: Sequence[str] | None = None  # None takes the largest top-level domains
    repeats: int = 1
    seed: int = 0

    @classmethod
    def parse(
        cls, methods: Sequence[str], sizes: Sequence[str], suffixes: Sequence[str], repeats: int, seed: int
    ) -> Self:
        """Each text may hold several values, with commas between them."""
        return cls(
            list(dict.fromkeys(map(_method, comma_separated(methods)))) or tuple(METHODS),
            sorted({parse_percentage(text, "--size") for text in comma_separated(sizes)}) or SIZES,
            list(dict.fromkeys(map(_suffix, comma_separated(suffixes)))) or None,
            repeats,
            seed,
        )


def _method(text: str) -> str:
    if text.lower() not in METHODS:
        raise ArchiverError(f"--method: {text!r} is not one of {', '.join(METHODS)}")
    return text.lower()


def _suffix(text: str) -> str:
    """Spelt as the hosts of a graph are: in lower case and Punycode."""
    name = text.removeprefix("*").strip(".")
    url = normalize(f"http://{name}/") if re.fullmatch(r"[^\s/\\:@?#%]+", name) else None
    if not url or not re.fullmatch(r"[\w-]+(\.[\w-]+)*", host_of(url)):
        raise ArchiverError(f"--suffix: {text!r} is not the end of a host name, like nl or ac.uk")
    return host_of(url)
