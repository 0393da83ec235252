"""Reads a curator's list with the seed reader, and with it the columns that only the register knows."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict

from django.utils.translation import gettext_noop

from archiver.errors import ArchiverError
from archiver.seeds import Duplicate, Seed, SeedList
from archiver.seeds.columns import SeedColumn
from archiver.seeds.writer import inert
from archiver.ui.sites.cells import DATES, RIGHTS, field_named, stored, text_of, value_of
from archiver.ui.sites.models import SEED_OPTIONS

Values = dict[str, Any]  # of a site's fields: only those that its row fills in

_ABOUT_RIGHTS = re.compile(
    "embargo|permission|toestemming|leeszaal|reading.?room|rights|rechten", re.IGNORECASE
)
_NOT_RIGHTS = gettext_noop(
    "column %(column)s sets no rights; if it should, name it permission, embargo or reading room"
)
_NOT_A_FREQUENCY = gettext_noop(
    "%(text)s sets no frequency; write daily, weekly, monthly, quarterly, twice a year or yearly"
)


class Reading(TypedDict):
    """It is stored as JSON."""

    sheet: str | None
    columns: list[tuple[str, str, str]]  # the name in the list, the field if any, and its first value
    notes: list[str]
    rows: list[tuple[int, Values]]
    rejected: list[tuple[int, str, str]]
    repeated: list[tuple[int, str, str]]


class RegisterList(SeedList):
    @cached_property
    def fields(self) -> dict[str, str]:
        return fields_among(self.columns.values())

    def wishes_in(self, metadata: dict[str, str]) -> tuple[object, ...]:
        """A line with rights that cannot be read is rejected, since its site would be open to all."""
        values = own_values(self.fields, metadata)
        return tuple((name, values[name]) for name in RIGHTS if values.get(name))


def fields_among(columns: Iterable[SeedColumn]) -> dict[str, str]:
    """For each of the register's own fields, the first column that has it."""
    named = ((field_named(column.name), column.name) for column in columns if not column.option)
    return {field: name for field, name in reversed(list(named)) if field}


def own_values(fields: dict[str, str], metadata: Any) -> Values:
    values = {}
    for field, column in fields.items():
        if column in metadata:
            try:
                values[field] = value_of(field, metadata[column])
            except ValueError as error:
                raise ValueError(f"{column}: {error}") from None
    return values


def values_of(seed: Seed, fields: dict[str, str]) -> Values:
    given = ((name, getattr(seed, name)) for name in SEED_OPTIONS)
    options = {name: stored(name, value) for name, value in given if value not in (None, ())}
    others = {inert(name): text for name, text in seed.metadata.items() if name not in fields.values()}
    own = own_values(fields, seed.metadata)
    return {"url": seed.url, "bare": seed.bare, "metadata": others} | options | own


def read_list(name: str, chunks: Iterable[bytes]) -> Reading:
    """`name` is what messages call it. The file is not kept, as it may hold passwords."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "uploaded-list")
        with path.open("wb") as file:
            file.writelines(chunks)
        try:
            reading = _read(RegisterList(path))
        except ArchiverError as error:
            raise ArchiverError(str(error).replace(str(path), name)) from None
    reading["notes"] = [note.replace(path.name, name) for note in reading["notes"]]
    return reading


def _read(seeds: RegisterList) -> Reading:
    rows, rejected, repeated = [], [], []
    examples: dict[str, Any] = {}
    for entry in seeds:
        if isinstance(entry, Seed):
            values = values_of(entry, seeds.fields)
            examples = values["metadata"] | values | examples
            dates = {name: str(values[name]) for name in DATES if values.get(name)}
            rows.append((entry.line, values | dates))
        elif isinstance(entry, Duplicate):
            repeated.append((entry.line, entry.text, entry.reason))
        else:
            rejected.append((entry.line, entry.text, entry.reason))
    field_of = {column: field for field, column in seeds.fields.items()}
    columns = []
    for _, column in sorted(seeds.columns.items()):
        field = column.option or field_of.get(column.name, "")
        columns.append((column.name, field, text_of(field, examples.get(field or inert(column.name)))))
    notes = seeds.notes + [
        _NOT_RIGHTS % {"column": repr(name)}
        for name, field, _ in columns
        if not field and _ABOUT_RIGHTS.search(name)
    ]
    if word := examples.get(inert("frequency")):
        notes.append(_NOT_A_FREQUENCY % {"text": repr(word)})
    return Reading(
        sheet=seeds.sheet, columns=columns, notes=notes, rows=rows, rejected=rejected, repeated=repeated
    )
