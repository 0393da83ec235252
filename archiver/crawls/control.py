"""A curator's commands to a crawl: how they are stored, and what they add up to."""

import fcntl
import json
import secrets
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from archiver.crawls.folder import CONTROL
from archiver.files import descriptor_of, write_json
from archiver.formats import read_document, refuse_newer
from archiver.policies.limits import EVERYWHERE, Quotas
from archiver.seeds import Seed
from archiver.seeds.seed import stored_seed

FORMAT_VERSION = 1
NOTE_PREFIX = "scope/command/"
INHERITED = "inherited_from"  # the detail that names the harvest to which a command was given


@dataclass(frozen=True)
class Command:
    id: str  # sorts in the order in which they were given
    time: str
    who: str
    action: str
    details: dict[str, Any]
    reason: str = ""

    @property
    def serial(self) -> int:
        """Nanoseconds since the epoch."""
        return int(self.id.partition("-")[0])

    def as_note(self) -> dict[str, str]:
        return {NOTE_PREFIX + self.id: json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})}


def new_id(known: Iterable[Command]) -> str:
    """Machines' clocks differ, and a later command must sort later."""
    serial = max([time.time_ns(), *(command.serial + 1 for command in known)])
    return f"{serial:020d}-{secrets.token_hex(4)}"


def commands_in(notes: Mapping[str, str]) -> list[Command]:
    commands = []
    for name in sorted(name for name in notes if name.startswith(NOTE_PREFIX)):
        fields = json.loads(notes[name])
        refuse_newer("a command to this crawl", fields.pop("format_version"), FORMAT_VERSION)
        commands.append(Command(**fields))
    return commands


class Steering:
    """What is in force after these commands."""

    def __init__(self, commands: Iterable[Command] = ()) -> None:
        self.commands = list(commands)
        self.pause: Command | None = None
        self.stops = 0
        self.exclusions: list[str] = []
        self.quotas: Quotas = {}
        self._delay_commands: dict[str, Command] = {}  # by host without "www.", or EVERYWHERE
        for command in self.commands:
            self._apply(command, command.details)

    @property
    def seeds(self) -> list[Seed]:
        added = (fields for command in self.commands for fields in command.details.get("seeds", ()))
        return list(map(stored_seed, added))

    def delay(self, host: str, usual: float) -> float | None:
        """What replaces the host's usual delay, if anything. An inherited delay only lengthens it."""
        given = self._delay_commands
        if not (command := given.get(host.removeprefix("www.")) or given.get(EVERYWHERE)):
            return None
        seconds: float = command.details["seconds"]
        return None if INHERITED in command.details and seconds < usual else seconds

    @property
    def delays(self) -> dict[str, float]:
        return {target: command.details["seconds"] for target, command in self._delay_commands.items()}

    def inherited_by_later_crawls(self, harvest: str) -> list[Command]:
        """The exclusions and delays in force, for a crawl that inherits from this one."""
        kept = [replace(c, details=c.details | {INHERITED: harvest}) for c in self._delay_commands.values()]
        for command in (command for command in self.commands if command.action == "exclude"):
            if patterns := [text for text in command.details["patterns"] if text in self.exclusions]:
                kept.append(replace(command, details={"patterns": patterns, INHERITED: harvest}))
        return kept

    def _apply(self, command: Command, details: dict[str, Any]) -> None:
        match command.action:
            case "pause":
                self.pause = self.pause or command
            case "resume":
                self.pause = None
            case "stop":
                self.stops += 1
            case "exclude":
                self.exclusions = list(dict.fromkeys([*self.exclusions, *details["patterns"]]))
            case "undo-exclude":
                self.exclusions = [text for text in self.exclusions if text not in details["patterns"]]
            case "delay":
                self._delay_commands[details["target"]] = command
            case "undo-delay":
                self._delay_commands.pop(details["target"], None)
            case "quota":
                self.quotas.setdefault(details["target"], {}).update(details["limits"])
            case "undo-quota":
                self.quotas.pop(details["target"], None)


def read_commands(folder: Path) -> list[Command]:
    return [Command(**item) for item in read_document(folder / CONTROL, FORMAT_VERSION).get("commands", ())]


def save_commands(folder: Path, commands: Iterable[Command]) -> None:
    """Add to the provenance in a crawl's folder, which the crawl and the command line both write."""
    with descriptor_of(folder) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        known = {command.id: command for command in read_commands(folder)}
        if (both := known | {command.id: command for command in commands}) != known:
            document = {"format_version": FORMAT_VERSION, "commands": [asdict(both[n]) for n in sorted(both)]}
            write_json(folder / CONTROL, document)
