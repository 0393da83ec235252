"""Giving commands to a crawl, through its store."""

import asyncio
import getpass
import os
import socket
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from archiver.collection.access import OPT_OUTS
from archiver.collection.layout import Collection
from archiver.collection.times import utc_now
from archiver.crawls import opt_outs, seeding
from archiver.crawls.control import Command, Steering, new_id, save_commands
from archiver.crawls.folder import MERGED, crawls_of, is_imported_crawl, is_running
from archiver.crawls.heartbeat import read_heartbeats
from archiver.crawls.shared_scope import is_shared_seed, seed_values
from archiver.crawls.store import OpenCrawl, open_crawl
from archiver.curation.control.request import CommandRequest
from archiver.errors import ArchiverError
from archiver.frontier import reasons
from archiver.frontier.store import Batch
from archiver.seeds import Exclusions, Seed

POLL_INTERVAL = 0.1
PATIENCE = 15.0  # seconds for the workers to take a command up
_QUOTAS = {reasons.QUOTA, reasons.DEPTH}
_RECONSIDERED = {
    "undo-exclude": {reasons.EXCLUDED},
    "quota": _QUOTAS,
    "undo-quota": _QUOTAS,
    "add-seeds": {reasons.SCOPE, *_QUOTAS},
}


async def send(
    collection: Path,
    crawl: str | None,
    request: CommandRequest,
    reason: str = "",
    redis: str | None = None,
    who: str = "",
) -> dict[str, Any]:
    """The document that `archiver control --json` prints. The action "log" only lists the commands."""
    async with open_crawl(collection, crawl, redis, writes=request.action != "log") as target:
        if request.action != "log":
            return await _give(target, request, reason, redis, who or _who())
        return {"crawl": target.name, "commands": list(map(asdict, (await target.steering()).commands))}


async def _give(
    target: OpenCrawl, request: CommandRequest, reason: str, redis: str | None, who: str
) -> dict[str, Any]:
    """Store a command, and wait for the running workers to take it up.

    An exclusion is the collection's, so it also goes to the other crawls that are running there.
    """
    steering, folder = await target.steering(), target.folder
    collection = Collection(folder.parent.parent) if folder and request.action in opt_outs.ACTIONS else None
    has_ended = target.state.get("finished") or target.state["job"]["store"] == MERGED
    if not (collection and has_ended):
        target.need_store()
    known = opt_outs.OptOuts(collection) if collection else None
    await _check(target, request, steering, known.patterns if known else [])
    name = new_id([*steering.commands, *(known.commands if known else ())])
    command = Command(name, utc_now(), who, request.action, request.details, reason)
    await _store(target, command, request.seeds)
    if collection:
        with collection.locked():
            lifted = request.details["patterns"] if request.action == "undo-exclude" else ()
            opt_outs.OptOuts(collection).save(lifted)
    async with AsyncExitStack() as stack:
        targets = [target]
        for other in filter(is_running, crawls_of(collection) if collection else ()):
            if other.name != target.name:
                targets.append(
                    await stack.enter_async_context(
                        open_crawl(other.parent.parent, other.name, redis, writes=True)
                    )
                )
                if obstacle := targets[-1].obstacle:
                    raise ArchiverError(
                        f"it is stored, but has not reached the running crawl {other.name}: {obstacle}"
                    )
                await _store(targets[-1], command)
        deadline = time.monotonic() + PATIENCE
        heard = [await _await_workers(one, command, deadline) for one in targets]
    workers = sum(count for count, _ in heard)
    return {
        "crawl": target.name,
        "command": asdict(command),
        "workers": workers,
        "taken_up": bool(workers) and not any(is_late for _, is_late in heard),
        "finished": bool(target.state.get("finished")),
        "imported": bool(folder and is_imported_crawl(folder)),
        "running": [one.name for one, (count, _) in zip(targets, heard, strict=True) if count],
    }


async def _store(target: OpenCrawl, command: Command, seeds: Sequence[Seed] = ()) -> None:
    if store := target.store:
        notes = command.as_note() | seed_values(seeds) | ({"fed": "yes"} if seeds else {})
        await store.commit(Batch(sent=seeding.seed_messages(seeds), values=notes))
    if target.folder:
        save_commands(target.folder, [*(await target.steering()).commands, command])
    if store and (causes := _RECONSIDERED.get(command.action)):
        await seeding.reconsider(store, causes)


async def _await_workers(target: OpenCrawl, command: Command, deadline: float) -> tuple[int, bool]:
    """How many there are, and whether any has yet to take the command up."""
    if not (workers := await target.workers()):
        return 0, False
    commands = len((await target.steering()).commands)
    while (late := await _late(target, commands)) and time.monotonic() < deadline:
        await asyncio.sleep(POLL_INTERVAL)
    if causes := _RECONSIDERED.get(command.action):  # for what was held while the command was on its way
        await seeding.reconsider(target.need_store(), causes)
    return len(workers), bool(late)


async def _late(target: OpenCrawl, commands: int) -> list[str]:
    beats = await read_heartbeats(target.need_store())
    return [name for name in await target.workers() if name not in beats or beats[name].commands < commands]


async def _check(
    target: OpenCrawl, request: CommandRequest, steering: Steering, opted_out: list[str]
) -> None:
    details, excluded = request.details, [*steering.exclusions, *opted_out]
    subject = details.get("target") or "the whole crawl"
    match request.action:
        case "stop" if not await target.workers():
            raise ArchiverError(f"the crawl {target.name} is not running, so there is nothing to stop")
        case "exclude":
            Exclusions([*excluded, *details["patterns"]])
        case "undo-exclude" if unknown := set(details["patterns"]) - set(excluded):
            raise ArchiverError(
                f"no command excludes {min(unknown)}: the collection's {OPT_OUTS} lists those in force. "
                "To lift a line of the exclusion list, edit that file and run the crawl again"
            )
        case "undo-delay" if details["target"] not in steering.delays:
            raise ArchiverError(f"no command has set a delay for {subject}")
        case "undo-quota" if details["target"] not in steering.quotas:
            raise ArchiverError(f"no command has set a quota for {subject}")
        case "quota" if "/" in subject:
            store = target.need_store()
            if not (await store.tallies([subject]) or await is_shared_seed(store, subject)):
                raise ArchiverError(
                    f"this crawl counts nothing for a seed {subject}: "
                    "write it as `archiver status` does, or use --domain"
                )


def _who() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = str(os.getuid())
    return f"{user}@{socket.gethostname()}"
