"""What a report is made of. Every string in it is text: the renderers escape it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

# "share" is a fraction shown as a percentage, "duration" is in seconds, and a "url" becomes a link.
Format = Literal["text", "url", "count", "number", "share", "bytes", "duration"]
Value = str | int | float | None
Level = Literal["info", "good", "warning", "problem"]


@dataclass(frozen=True)
class Column:
    title: str
    format: Format = "text"
    facet: bool = False  # the page offers its values as a filter

    @property
    def numeric(self) -> bool:
        return self.format not in ("text", "url")


@dataclass(frozen=True)
class Table:
    """The page shows long tables in parts, and the terminal only their top. CSV has every row."""

    name: str  # of its CSV file, unique in a report
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    note: str = ""
    level: Level = "info"


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, float]]
    style: Literal["line", "dashed", "dots"] = "line"


@dataclass(frozen=True)
class Axis:
    title: str
    format: Format = "number"
    log: bool = False  # points at or below zero are left out


@dataclass(frozen=True)
class Plot:
    name: str  # of its CSV file
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    note: str = ""


@dataclass(frozen=True)
class Bars:
    """Each series has a value for each label. Only the page draws it, so give the numbers in a table too."""

    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float | None]]
    format: Format = "count"
    note: str = ""


@dataclass(frozen=True)
class Figure:
    title: str
    value: Value
    format: Format = "count"


@dataclass(frozen=True)
class Figures:
    """Headline numbers."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Note:
    text: str
    level: Level = "info"


@dataclass(frozen=True)
class Drawing:
    """The one exception: `svg` is markup, so build it with `markupsafe.Markup.format`.

    The classes `s0` to `s7` set `color` to the series' colours, for use as `currentColor`.
    """

    title: str
    svg: str
    note: str = ""


@dataclass(frozen=True)
class Comparison:
    """Pictures side by side. Only the page shows it."""

    title: str
    pictures: Mapping[str, str]  # by caption: a JPEG in base64, or empty
    finding: str
    note: str = ""
    level: Level = "info"


Block = Table | Plot | Bars | Figures | Note | Drawing | Comparison


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    note: str = ""


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[Section]
    subtitle: str = ""
    csv_command: str = ""  # if given, the page cuts very long tables, and names this for the rest

    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]
