"""`archiver seeds`: how a seed list is understood."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from archiver.cli.output import print_lines
from archiver.terminal import counted, print_json

if TYPE_CHECKING:
    from archiver.seeds import Rejected, Seed, SeedList

SHOWN = 20  # seeds, and duplicates; rejected lines are all shown
OPTIONS = (
    "scope",
    "max_pages",
    "max_bytes",
    "max_depth",
    "extra_hops",
    "delay",
    "exclude",
    "robots",
    "frequency",
    "category",
)


def seeds(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A seed list: text, CSV, TSV or XLSX.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
    show_all: Annotated[bool, typer.Option("--all", help=f"Show every seed, not the first {SHOWN}.")] = False,
) -> None:
    """Show how a seed list is understood: its format, columns, seeds and rejected lines."""
    from archiver.schedule.coverage import describe_unselected, unselected_in
    from archiver.seeds import SeedList

    unselected = unselected_in(file) if file.is_file() else []
    if as_json:
        print_json(_document(SeedList(file)) | {"unselected_seeds": unselected})
    else:
        print_lines(_report(SeedList(file), show_all))
        print_lines(describe_unselected(unselected))


def _document(seed_list: "SeedList") -> dict[str, object]:
    from archiver.seeds import Duplicate, Seed

    groups: dict[str, list[object]] = {"seeds": [], "rejected": [], "duplicates": []}
    for entry in seed_list:
        group = (
            "seeds"
            if isinstance(entry, Seed)
            else "duplicates"
            if isinstance(entry, Duplicate)
            else "rejected"
        )
        groups[group].append({name: getattr(entry, name) for name in entry.__dataclass_fields__})
    return {
        "format": seed_list.format,
        "sheet": seed_list.sheet,
        "header_line": seed_list.header_line,
        "columns": [{"name": name, "read_as": meaning} for name, meaning in _columns(seed_list)],
        "notes": seed_list.notes,
        **groups,
    }


def _report(seed_list: "SeedList", show_all: bool) -> Iterator[str]:
    from archiver.seeds import Duplicate, Seed

    found, repeated, rejected = (
        _Section("seed", show_all),
        _Section("duplicate", show_all),
        _Section("rejected line", True),
    )
    for entry in seed_list:
        (found if isinstance(entry, Seed) else repeated if isinstance(entry, Duplicate) else rejected).add(
            entry
        )

    sheet = f", sheet {seed_list.sheet!r}" if seed_list.sheet else ""
    header = f"header on line {seed_list.header_line}" if seed_list.header_line else "no header"
    yield f"{seed_list.path}: {seed_list.format}{sheet}, {header}"
    if seed_list.header_line:
        yield "Columns: " + ", ".join(
            name if name == meaning else f"{name} ({meaning})" for name, meaning in _columns(seed_list)
        )
    yield from (f"Note: {note}" for note in seed_list.notes)
    for section in (found, repeated, rejected):
        yield from section.lines()
    yield ""
    yield ", ".join(counted(section.count, section.noun) for section in (found, repeated, rejected))


class _Section:
    """Counts the entries of one kind, and keeps only those that will be shown."""

    def __init__(self, noun: str, show_all: bool) -> None:
        self.noun, self.count = noun, 0
        self._show_all = show_all
        self._shown: list[Seed | Rejected] = []

    def add(self, entry: "Seed | Rejected") -> None:
        self.count += 1
        if self._show_all or self.count <= SHOWN:
            self._shown.append(entry)

    def lines(self) -> Iterator[str]:
        if self.count:
            yield from ("", f"{self.noun.capitalize()}s")
            yield from (f"  line {entry.line:<5} {_describe(entry)}" for entry in self._shown)
        if self.count > len(self._shown):
            yield f"  and {self.count - len(self._shown):,} more, which --all shows"


def _describe(entry: "Seed | Rejected") -> str:
    from archiver.seeds import Seed

    if not isinstance(entry, Seed):
        return f"{entry.text}  -- {entry.reason}"
    options = {name: getattr(entry, name) for name in OPTIONS} | {"exclude": " ".join(entry.exclude) or None}
    address = f"{entry.url} (then http)" if entry.bare else entry.url
    return "  ".join([address, *(f"{name}={value}" for name, value in options.items() if value is not None)])


def _columns(seed_list: "SeedList") -> list[tuple[str, str]]:
    return [(column.name, column.option or "metadata") for _, column in sorted(seed_list.columns.items())]
