"""Giving commands to a crawl, through its store."""

import asyncio
import getpass
import os
import secrets
import socket
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from archiver.collection.times import utc_now
from archiver.desk.target import Target
from archiver.errors import ArchiverError
from archiver.frontier import reasons
from archiver.frontier.store import Batch
from archiver.policies.quotas import EVERYWHERE
from archiver.run.commands import Command, Steering, record
from archiver.run.setup import seeding
from archiver.run.setup.shared import seed_notes
from archiver.run.working.heartbeat import read_heartbeats
from archiver.web.domains import domain_of
from archiver.web.seeds import Duplicate, Exclusions, Seed, read_exclusions, read_seeds
from archiver.web.seeds.address import parse_address
from archiver.web.seeds.patterns import parse_pattern
from archiver.web.units import parse_count, parse_duration, parse_size
from archiver.web.urls import host_of

POLL_INTERVAL = 0.1
MAX_DELAY = 24 * 3600
_QUOTAS = {reasons.QUOTA, reasons.DEPTH}
_RECONSIDERED = {
    "undo-exclude": {reasons.EXCLUDED},
    "quota": _QUOTAS,
    "undo-quota": _QUOTAS,
    "add-seeds": {reasons.SCOPE, *_QUOTAS},
}


@dataclass(frozen=True)
class Request:
    action: str
    details: dict[str, Any]
    seeds: Sequence[Seed] = ()


def add_seeds(words: Sequence[str]) -> Request:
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
    return Request("add-seeds", {"seeds": listed}, list(seeds.values()))


def exclude(words: Sequence[str], file: Path | None, undo: bool) -> Request:
    if not (patterns := [*words, *(read_exclusions(file, is_stored=undo) if file else ())]):
        raise ArchiverError("name a host or a pattern to exclude, such as example.org or /calendar/")
    try:
        for text in () if undo else words:
            parse_pattern(text)
    except ValueError as error:
        raise ArchiverError(f"exclusion {error}") from None
    return Request("undo-exclude" if undo else "exclude", {"patterns": patterns})


def delay(seconds: str | None, host: str | None, undo: bool) -> Request:
    target = EVERYWHERE if host is None else host_of(_address(host, "a host", undo)[0]).removeprefix("www.")
    if undo == (seconds is not None):
        raise ArchiverError("give either the seconds to wait or --undo")
    if seconds is None:
        return Request("undo-delay", {"target": target})
    try:
        if (value := parse_duration(seconds)) > MAX_DELAY:
            raise ValueError(f"{seconds!r} is more than a day; exclude the host instead")
    except ValueError as error:
        raise ArchiverError(f"delay: {error}") from None
    return Request("delay", {"target": target, "seconds": value})


def quota(seed: str | None, domain: str | None, given: dict[str, str | None], undo: bool) -> Request:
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
    return Request("undo-quota" if undo else "quota", {"target": target, "limits": limits})


async def give(target: Target, request: Request, reason: str, patience: float) -> dict[str, Any]:
    """Store a command, and wait for the running workers to take it up."""
    store, steering = target.need_store(), await target.steering()
    await _check(target, request, steering)
    # Machines' clocks differ, and a later command must sort later.
    serial = max([time.time_ns(), *(known.serial + 1 for known in steering.commands)])
    name = f"{serial:020d}-{secrets.token_hex(4)}"
    command = Command(name, utc_now(), _who(), request.action, request.details, reason)
    notes = command.as_note() | seed_notes(request.seeds) | ({"fed": "yes"} if request.seeds else {})
    await store.commit(Batch(sent=seeding.mail_for(request.seeds), notes=notes))
    commands = (await target.steering()).commands
    if target.folder:
        record(target.folder, commands)
    if causes := _RECONSIDERED.get(request.action):
        await seeding.reconsider(store, causes)
    workers, deadline = await target.workers(), time.monotonic() + patience
    while (late := await _late(target, len(commands))) and time.monotonic() < deadline:
        await asyncio.sleep(POLL_INTERVAL)
    if causes and workers:  # for what was held while the command was on its way
        await seeding.reconsider(store, causes)
    return {
        "crawl": target.name,
        "command": asdict(command),
        "workers": len(workers),
        "taken_up": bool(workers) and not late,
        "finished": bool(target.state.get("finished")),
    }


async def _late(target: Target, commands: int) -> list[str]:
    beats = await read_heartbeats(target.need_store())
    return [name for name in await target.workers() if name not in beats or beats[name].commands < commands]


async def _check(target: Target, request: Request, steering: Steering) -> None:
    store, details = target.need_store(), request.details
    subject = details.get("target") or "the whole crawl"
    match request.action:
        case "stop" if not await target.workers():
            raise ArchiverError(f"the crawl {target.name} is not running, so there is nothing to stop")
        case "exclude":
            Exclusions([*steering.exclusions, *details["patterns"]])
        case "undo-exclude" if unknown := set(details["patterns"]) - set(steering.exclusions):
            raise ArchiverError(
                f"no command excludes {min(unknown)}: `log` lists those that were given. "
                "To lift a line of the exclusion list, edit that file and run the crawl again"
            )
        case "undo-delay" if details["target"] not in steering.delays:
            raise ArchiverError(f"no command has set a delay for {subject}")
        case "undo-quota" if details["target"] not in steering.quotas:
            raise ArchiverError(f"no command has set a quota for {subject}")
        case "quota" if "/" in subject:
            if not (await store.tallies([subject]) or await store.note(f"scope/seed/{subject}")):
                raise ArchiverError(
                    f"this crawl counts nothing for a seed {subject}: "
                    "write it as `archiver status` does, or use --domain"
                )


def _address(text: str, what: str, is_stored: bool = False) -> tuple[str, bool]:
    try:
        return parse_address(text, is_stored)
    except ValueError as error:
        raise ArchiverError(f"{text!r} is not {what}: {error}") from None


def _who() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = str(os.getuid())
    return f"{user}@{socket.gethostname()}"
