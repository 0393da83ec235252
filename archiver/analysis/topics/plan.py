"""What a study compares, and how."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qs

from archiver.analysis.captures.period import ALWAYS, Period
from archiver.analysis.database import DEFAULT_MEMORY
from archiver.analysis.topics.sources.options import SourceOptions, split_spec
from archiver.errors import ArchiverError
from archiver.text.languages import DEFAULT_LANGUAGES
from archiver.web.urls import host_of, normalize

CUTOFFS = (1_000, 10_000, 100_000)
FILTERS = "tld:SUFFIX, seeds:FILE or minus:DATASET"


@dataclass(frozen=True)
class Subset:
    """The links of the dataset `of` that pass every filter."""

    of: str
    tlds: tuple[str, ...] = ()  # the source is under one of these
    seeds: tuple[Path, ...] = ()  # the source is in one of these lists
    minus: tuple[str, ...] = ()  # the target is a target in none of these datasets


@dataclass(frozen=True)
class Plan:
    links: Mapping[str, Path]
    topics: Mapping[str, str] = field(default_factory=dict)
    subsets: Mapping[str, Subset] = field(default_factory=dict)
    reference: str | None = None  # what the others are compared with; by default the first
    year: int | None = None
    period: Period = ALWAYS  # of every dataset without one of its own
    periods: Mapping[str, Period] = field(default_factory=dict)  # by dataset
    external: Literal["host", "domain"] = "host"
    keep_www: bool = False
    languages: Sequence[str] = DEFAULT_LANGUAGES
    sources: SourceOptions = field(default_factory=SourceOptions)
    cutoffs: Sequence[int] = CUTOFFS
    listed: int = 10  # rows in each list of TLDs, topics and hosts
    memory: int = DEFAULT_MEMORY
    spill: Path | None = None

    def __post_init__(self) -> None:
        if not self.links:
            raise ArchiverError("there is nothing to study: give --links NAME=DIR")
        if self.year is not None and self.period.is_bounded:
            raise ArchiverError("give either --year, or --from and --to")
        known = list(self.links)
        for name, subset in self.subsets.items():
            if name in known:
                raise ArchiverError(f"two datasets are named {name!r}")
            _check_known(f"subset {name}", (subset.of, *subset.minus), known)
            known.append(name)
        if self.reference is not None:
            _check_known("--reference", [self.reference], known)

    def period_of(self, dataset: str) -> Period:
        """Its own dates and its own harvests each take the place of those for all."""
        own = self.periods.get(dataset, ALWAYS)
        common = self.period if self.year is None else Period.parse(str(self.year), str(self.year))
        return replace(own if own.is_bounded else common, crawls=own.crawls or self.period.crawls)

    def inputs(self) -> list[Path]:
        seeds = [path for subset in self.subsets.values() for path in subset.seeds]
        topics = [Path(split_spec(spec, self.sources)[0]).expanduser() for spec in self.topics.values()]
        return [*self.links.values(), *seeds, *topics]

    def host(self, url: str) -> str:
        """SQL for the host of the SQL expression `url`, as this study spells hosts."""
        return f"url_host({url})" if self.keep_www else f"without_www(url_host({url}))"


def parse_named(option: str, values: Iterable[str]) -> dict[str, str]:
    """NAME=VALUE pairs. A bare path, which may hold a "=" of its own, is named after its last part."""
    named: dict[str, str] = {}
    for text in values:
        name, equals, value = text.partition("=")
        if not equals or "?" in name or os.path.lexists(text.partition("?")[0]):
            name, value = Path(text.partition("?")[0]).absolute().stem, text
        if not name or not value:
            raise ArchiverError(f"{option} {text!r} should have the form NAME=VALUE")
        if name in named:
            raise ArchiverError(f"{option} has the name {name!r} twice")
        named[name] = value
    return named


def parse_dataset(text: str) -> tuple[Path, Period]:
    """From "DIR", or from "DIR?from=2008&to=2009&crawl=NAME" with any of these."""
    found = re.fullmatch(r"(.*?)\?(\w+=.*)", text)
    if not found or os.path.lexists(text):
        return Path(text).expanduser(), ALWAYS
    settings = parse_qs(found[2], keep_blank_values=True)
    if unknown := settings.keys() - {"from", "to", "crawl"}:
        raise ArchiverError(f"--links {text}: {min(unknown)}= is not one of from=, to= and crawl=")
    since, until = (settings[key][-1] if key in settings else None for key in ("from", "to"))
    return Path(found[1]).expanduser(), Period.parse(since, until, settings.get("crawl", ()))


def parse_subset(text: str) -> Subset:
    """From "broad,tld:nl,minus:selective". A file's name may hold commas."""
    of, *filters = re.split(r",\s*(?=\w+[:=])", text)
    if not filters:
        raise ArchiverError(f"--subset {text!r} has no filter: write NAME=DATASET,FILTER with {FILTERS}")
    values: dict[str, list[str]] = {"tld": [], "seeds": [], "minus": []}
    for part in filters:
        kind, value = re.split("[:=]", part, maxsplit=1)
        if kind not in values or not value:
            raise ArchiverError(f"--subset: {part!r} is not a filter; write {FILTERS}")
        values[kind].append(value)
    tlds = tuple(_suffix(tld) for value in values["tld"] for tld in value.split(","))
    return Subset(
        of, tlds, tuple(Path(path).expanduser() for path in values["seeds"]), tuple(values["minus"])
    )


def _suffix(text: str) -> str:
    url = normalize(f"http://a.{text.strip(' *.')}/")
    suffix = host_of(url).removeprefix("a.") if url else ""
    if not re.fullmatch("[a-z0-9.-]+", suffix):
        raise ArchiverError(f"--subset: {text!r} is not a top-level domain")
    return suffix


def _check_known(user: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise ArchiverError(f"{user}: {name!r} is not one of the datasets {', '.join(known)}")
