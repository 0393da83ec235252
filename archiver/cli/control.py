"""`archiver control`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from archiver.cli.output import AsJson
from archiver.cli.status import CrawlName, Place, RedisUrl
from archiver.errors import ArchiverError
from archiver.terminal import counted, print_json, printable

PATIENCE = 15.0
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


def control(
    collection: Place,
    action: Annotated[str, typer.Argument(metavar="ACTION", help=", ".join(_ACTIONS))],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[VALUE]...", help="URLs or files, patterns, or seconds.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="delay: only for this host.")] = None,
    seed: Annotated[str | None, typer.Option(metavar="URL", help="quota: only for this seed.")] = None,
    domain: Annotated[str | None, typer.Option(help="quota: only for this domain.")] = None,
    pages: Annotated[str | None, typer.Option(metavar="N", help="quota: the most pages.")] = None,
    size: Annotated[str | None, typer.Option("--bytes", metavar="SIZE", help="quota: such as 2GB.")] = None,
    depth: Annotated[str | None, typer.Option(metavar="N", help="quota: links from the seed.")] = None,
    file: Annotated[Path | None, typer.Option(help="exclude: a list of patterns.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back an exclusion, delay or quota.")] = False,
    reason: Annotated[str, typer.Option(help="Why; kept with the command.")] = "",
    crawl: CrawlName = None,
    redis: RedisUrl = None,
    as_json: AsJson = False,
) -> None:
    """Pause, resume or stop a crawl, add seeds, exclude URLs, or change a delay or quota."""
    import asyncio

    from archiver.crawls.store import open_crawl
    from archiver.curation import control as desk

    words, limits = words or [], {"pages": pages, "bytes": size, "depth": depth}
    options = {"host": host, "seed": seed, "domain": domain, "file": file, "undo": undo or None, **limits}
    _check_usage(action, words, {name for name, value in options.items() if value is not None})
    match action:
        case "add-seeds":
            request = desk.add_seeds(words)
        case "exclude":
            request = desk.exclude(words, file, undo)
        case "delay":
            request = desk.delay(words[0] if words else None, host, undo)
        case "quota":
            request = desk.quota(seed, domain, limits, undo)
        case _:
            request = desk.Request(action, {})

    async def run() -> dict[str, Any]:
        async with open_crawl(collection, crawl, redis, writes=action != "log") as target:
            if action != "log":
                return await desk.give(target, request, reason, PATIENCE, redis)
            return {"crawl": target.name, "commands": list(map(asdict, (await target.steering()).commands))}

    result = asyncio.run(run())
    if as_json:
        print_json(result)
    elif action == "log":
        print("\n".join(map(_line, result["commands"])) or f"{result['crawl']} has had no commands.")
    else:
        print(_line(result["command"]), _outcome(result), sep="\n")
        if action == "exclude" and not (collection.exists() or result["workers"]):
            print("To reach the collection's later crawls, also give this command where the collection is.")
        elif action == "exclude":
            print("This also holds for every later crawl of the collection.")


def _check_usage(action: str, words: list[str], options: set[str]) -> None:
    if action not in _ACTIONS:
        raise ArchiverError(f"there is no action {action!r}: use {', '.join(_ACTIONS)}")
    most, allowed = _ACTIONS[action]
    if surplus := [*(words[most:] if most is not None else ()), *(f"--{name}" for name in options - allowed)]:
        raise ArchiverError(f"{action} does not take {surplus[0]}: see `archiver control --help`")


def _line(command: dict[str, Any]) -> str:
    details = command["details"]
    parts = [
        *details.get("patterns", ()),
        *(seed["url"] for seed in details.get("seeds", ())),
        *(f"{kind}={n}" for kind, n in details.get("limits", {}).items()),
        f"{details['seconds']:g} s" if "seconds" in details else "",
        f"for {details['target']}" if details.get("target") else "",
        f"from {details['inherited_from']}" if "inherited_from" in details else "",
        f"({command['reason']})" if command["reason"] else "",
    ]
    return printable(" ".join([command["time"], command["who"], command["action"], *filter(None, parts)]))


def _outcome(result: dict[str, Any]) -> str:
    crawl = " and ".join(result["running"]) or result["crawl"]
    if result["taken_up"]:
        return f"The crawl {crawl} has taken it up ({counted(result['workers'], 'worker')})."
    if result["workers"]:
        return f"Stored, but not every worker of {crawl} has taken it up after {PATIENCE:g} s."
    if result["finished"]:
        return f"Stored. The crawl has finished: to continue it, add -a crawl={crawl} to its command."
    return f"Stored. The crawl {crawl} is not running, and obeys when it is continued."
