"""The exclusions given with `archiver control`, which hold for every crawl of a collection.

The crawls' commands say what was excluded and lifted, and in what order. opt-outs.txt lists what is in force,
so that it outlasts a crawl's folder.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from archiver.collection.access import OPT_OUTS
from archiver.collection.layout import Collection
from archiver.collection.times import utc_now
from archiver.crawls.control import INHERITED, Command, Steering, new_id, read_commands
from archiver.crawls.folder import CONTROL
from archiver.errors import ArchiverError
from archiver.files import write_atomically
from archiver.inputs.files import opened
from archiver.inputs.lines import read_lines, visible
from archiver.seeds.patterns import pattern_as_written

ACTIONS = ("exclude", "undo-exclude")
_HEADING = "# No crawl of this collection fetches these. Lift one with `archiver control exclude --undo`."


class OptOuts:
    def __init__(self, collection: Collection) -> None:
        self._path = collection.root / OPT_OUTS
        given = [
            (path.parent.name, command)
            for path in sorted(collection.crawls.glob(f"*/{CONTROL}"))
            for command in read_commands(path.parent)
            if command.action in ACTIONS
        ]
        # Of a command and the copies that other crawls took over, the command itself comes last.
        given.sort(key=lambda pair: (pair[1].id, INHERITED not in pair[1].details))
        self._given = {command.id: (crawl, command) for crawl, command in given}
        self.commands = [command for _, command in self._given.values()]
        commanded = Steering(self.commands).exclusions
        self._lines = _read(self._path)
        self._only_listed = set(map(_pattern_in, self._lines)) - {"", *commanded}
        for command in self.commands if self._only_listed else ():
            if command.action == "undo-exclude" and command.serial > self._path.stat().st_mtime_ns:
                self._only_listed -= set(command.details["patterns"])  # lifted from another machine
        self.patterns = [*commanded, *sorted(self._only_listed)]

    def commands_for(self, crawl: str) -> list[Command]:
        """Those that lift one too, since the crawl may have begun while it held."""
        commands = [
            command if source == crawl else replace(command, details={INHERITED: source} | command.details)
            for source, command in self._given.values()
        ]
        if self._only_listed:
            details = {"patterns": sorted(self._only_listed), INHERITED: OPT_OUTS}
            commands.append(Command(new_id(self.commands), utc_now(), OPT_OUTS, "exclude", details))
        return commands

    def save(self, lifted: Sequence[str] = ()) -> None:
        """The lines that stay keep their remarks."""
        patterns = [text for text in self.patterns if text not in lifted]
        kept = {"", *patterns}
        write_opt_outs(self._path, patterns, [line for line in self._lines if _pattern_in(line) in kept])


def write_opt_outs(path: Path, patterns: Iterable[str], lines: Sequence[str] = ()) -> None:
    """`lines` come first. A pattern that a line cannot hold is still among the commands."""
    listed = set(map(_pattern_in, lines))
    new = [
        text for text in patterns if text.isprintable() and _pattern_in(text) == text and text not in listed
    ]
    write_atomically(path, "".join(f"{line}\n" for line in (*(lines or [_HEADING]), *new)))


def _pattern_in(line: str) -> str:
    return re.sub(r"(?:^|\s)#.*", "", line).strip()


def _read(path: Path) -> list[str]:
    if not path.exists():
        return []
    with opened(path) as file:
        lines = [visible(line).rstrip() for _, line in read_lines(file, path)]
    for number, line in enumerate(lines, 1):
        try:
            if text := _pattern_in(line):
                pattern_as_written(text)
        except ValueError as error:
            raise ArchiverError(f"{path}, line {number}: {error}") from None
    return lines
