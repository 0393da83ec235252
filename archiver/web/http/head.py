"""The status line and header fields of an HTTP response."""

import re
from dataclasses import dataclass
from functools import lru_cache

EVENT_STREAM = "text/event-stream"

_TOKEN = r"[a-z0-9!#$%&'*+.^_`|~-]{1,127}"
_MEDIA_TYPE = re.compile(rf"(?:^|,)[ \t]*+({_TOKEN}/{_TOKEN})(?=[ \t;,(]|\Z)")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"?')


@dataclass(slots=True, frozen=True)
class Head:
    status: int
    fields: dict[str, list[str]]  # by lower-case name; values are stripped and read as Latin-1
    size: int = 0  # bytes on the wire, with the empty line that ends it
    version: str = "HTTP/1.1"  # "" when the server sent no usable status line, and 200 is assumed

    def get(self, name: str) -> str:
        """The first value of a field, or "" without one."""
        values = self.fields.get(name)
        return values[0] if values else ""

    def get_all(self, name: str) -> list[str]:
        return self.fields.get(name, [])

    def get_list(self, name: str) -> list[str]:
        """The members of a comma-separated field, over all its lines, in lower case."""
        return [member.strip(" \t").lower() for value in self.get_all(name) for member in value.split(",")]

    @property
    def is_chunked(self) -> bool:
        return "transfer-encoding" in self.fields and "chunked" in self.get_list("transfer-encoding")

    @property
    def mime(self) -> str:
        """The declared media type in lower case, or "" without one. The last valid one wins, as in Fetch."""
        values = self.fields.get("content-type", ())
        is_usual = len(values) == 1 and len(values[0]) < 100
        return (_cached_mime if is_usual else _mime)(*values)


def _mime(*values: str) -> str:
    mime = ""
    for value in values:
        for candidate in _MEDIA_TYPE.findall(_QUOTED.sub("", value).lower()):
            if candidate != "*/*":
                mime = candidate
    return mime


_cached_mime = lru_cache(1024)(_mime)
