"""What a curator asks of a crawl, checked before the crawl is opened."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from archiver.crawls.kept_lists import kept_exclusions
from archiver.errors import ArchiverError
from archiver.inputs.units import parse_count, parse_duration, parse_size
from archiver.policies.limits import EVERYWHERE
from archiver.seeds import Duplicate, Seed, blank_passwords, read_exclusions, read_seeds
from archiver.seeds.address import address_as_written, parse_address
from archiver.seeds.patterns import parse_pattern
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

MAX_DELAY = 24 * 3600
_ACTIONS: dict[str, tuple[int | None, set[str]]] = {  # how many words each takes at most, and which options
    "pause": (0, set()),
    "resume": (0, set()),
    "stop": (0, set()),
    "add-seeds": (None, set()),
    "exclude": (None, {"file", "undo"}),
    "delay": (1, {"host", "undo"}),
    "quota": (0, {"seed", "domain", "pages", "bytes", "depth", "undo"}),
    "log": (0, set()),
}


@dataclass(frozen=True)
class CommandRequest:
    action: str
    details: dict[str, Any]
    seeds: Sequence[Seed] = ()


def parse_request(action: str, words: Sequence[str] = (), **options: Any) -> CommandRequest:
    """The options are those of `archiver control`, with None for one that is not given."""
    if action not in _ACTIONS:
        raise ArchiverError(f"there is no action {action!r}: use {', '.join(_ACTIONS)}")
    most, allowed = _ACTIONS[action]
    unwanted = [f"--{name}" for name, value in options.items() if value is not None and name not in allowed]
    if surplus := [*(words[most:] if most is not None else ()), *unwanted]:
        raise ArchiverError(f"{action} does not take {surplus[0]}: see `archiver control --help`")
    option, undo = options.get, bool(options.get("undo"))
    match action:
        case "add-seeds":
            return _add_seeds(words)
        case "exclude":
            return _exclude(words, option("file"), undo)
        case "delay":
            return _delay(words[0] if words else None, option("host"), undo)
        case "quota":
            limits = {kind: option(kind) for kind in ("pages", "bytes", "depth")}
            return _quota(option("seed"), option("domain"), limits, undo)
    return CommandRequest(action, {})


def _add_seeds(words: Sequence[str]) -> CommandRequest:
    seeds: dict[str, Seed] = {}
    for word in words:
        if not os.path.isfile(word):  # noqa: PTH113 (Path.is_file fails on a long URL)
            url, is_bare = _address(word, "a file or a URL")
            seeds.setdefault(url, Seed(url, bare=is_bare))
            continue
        for item in read_seeds(Path(word)):
            if isinstance(item, Seed):
                seeds.setdefault(item.url, item)
            elif not isinstance(item, Duplicate):
                raise ArchiverError(f"{word}, line {item.line}: {item.reason}. No seed was added")
    if not seeds:
        raise ArchiverError("there is no seed to add")
    listed = [{name: value for name, value in asdict(s).items() if value is not None} for s in seeds.values()]
    return CommandRequest("add-seeds", {"seeds": listed}, list(seeds.values()))


def _exclude(words: Sequence[str], file: Path | None, undo: bool) -> CommandRequest:
    if not (patterns := [*words, *((kept_exclusions if undo else read_exclusions)(file) if file else ())]):
        raise ArchiverError("name a host or a pattern to exclude, such as example.org or /calendar/")
    try:
        for text in () if undo else words:
            parse_pattern(text)
    except ValueError as error:
        raise ArchiverError(f"exclusion {error}") from None
    return CommandRequest("undo-exclude" if undo else "exclude", {"patterns": patterns})


def _delay(seconds: str | None, host: str | None, undo: bool) -> CommandRequest:
    target = EVERYWHERE if host is None else host_of(_address(host, "a host", undo)[0]).removeprefix("www.")
    if undo == (seconds is not None):
        raise ArchiverError("give either the seconds to wait or --undo")
    if seconds is None:
        return CommandRequest("undo-delay", {"target": target})
    try:
        if (value := parse_duration(seconds)) > MAX_DELAY:
            raise ValueError(f"{seconds!r} is more than a day; exclude the host instead")
    except ValueError as error:
        raise ArchiverError(f"delay: {error}") from None
    return CommandRequest("delay", {"target": target, "seconds": value})


def _quota(seed: str | None, domain: str | None, given: dict[str, str | None], undo: bool) -> CommandRequest:
    if seed is not None and domain is not None:
        raise ArchiverError("give --seed or --domain, not both")
    target = EVERYWHERE if seed is None else _address(seed, "a seed's URL", undo)[0]
    if domain is not None:
        host = host_of(_address(domain, "a domain", undo)[0])
        if (target := domain_of(host)) != host.removeprefix("www."):
            raise ArchiverError(f"quotas count whole domains: use --domain {target}, or --seed")
    limits = {}
    for kind, text in given.items():
        try:
            if text is not None:
                limits[kind] = parse_size(text) if kind == "bytes" else parse_count(text)
        except ValueError as error:
            raise ArchiverError(f"--{kind}: {error}") from None
    if undo == bool(limits):
        raise ArchiverError("give either --pages, --bytes or --depth, or else --undo")
    return CommandRequest("undo-quota" if undo else "quota", {"target": target, "limits": limits})


def _address(text: str, what: str, undo: bool = False) -> tuple[str, bool]:
    try:
        return address_as_written(text) if undo else parse_address(text)
    except ValueError as error:
        raise ArchiverError(f"{blank_passwords(text)!r} is not {what}: {error}") from None
