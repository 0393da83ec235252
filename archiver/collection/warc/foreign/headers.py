"""The headers of WARC and ARC records: how to read one, and how to find the next among other bytes."""

import re
from typing import NamedTuple
from urllib.parse import quote

MAX_HEADER = 1 << 20
MAX_ARC_LINE = 1 << 16

_VERSION = rb"WARC/[01]\.\d{1,2}[ \t]{0,8}\r?\n(?=[\w-]{1,64}[ \t]?:)"
_WARC = re.compile(_VERSION)
_EMPTY_LINE = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\r?\n[ \t]+")
_LENGTH = re.compile(r"[0-9]{1,18}")
_RAW_BYTE = re.compile("[\udc80-\udcff]")
# What follows an ARC record's URL: address, date, media type, five more fields in version 2, and length.
# A URL and a media type may hold spaces, so either the address or the date must look the part.
_ARC_FIELDS = (
    rb" (?:\d{1,3}(?:\.\d{1,3}){3}|[^\s]{1,64}+(?= \d{14} ))"
    rb" (?P<date>\S{1,32}+) (?:(?P<type>[^\s;]{0,256}+(?:; ?[^\s;]{1,64}+){0,4})(?: [^\n]{0,1024})? )?"
    rb"(?P<length>-?\d{1,32}) ?\r?\n"
)
_ARC = re.compile(
    rb"(?![\w+.-]{1,15}?https?:)(?P<url>[a-zA-Z][a-zA-Z0-9+.-]{1,15}:[^\s][^\n]{0,%d}?)" % MAX_ARC_LINE
    + _ARC_FIELDS
)
_ARC_GLUED = re.compile(
    rb" \d{1,3}\.[^\n]{0,300}?https?://\S{1,4096}+ \S{1,64}+ \d{14} "
)  # a header cut off by the next
_ARC_LINE_END = re.compile(rb"\d ?\r?\n")
_ARC_DATE = re.compile(rb" (?:\d{12,17}|null) ")
_ARC_SCHEME = re.compile(rb"(?:https?|ftp|filedesc)://|dns:|whois:")


class Header(NamedTuple):
    size: int
    fields: dict[str, str]  # by lower-case name; an ARC record's go by the names that WARC has for them
    terminator: bytes  # what the format puts after the block

    @property
    def length(self) -> int | None:
        text = self.fields.get("content-length", "")
        return int(text) if _LENGTH.fullmatch(text) else None


def starts_record(data: bytes) -> bool:
    return bool(_WARC.match(data) or _ARC.match(data))


def parse_header(data: bytes) -> Header | None:
    """The header that `data` starts with, if it is whole."""
    if version := _WARC.match(data):
        end = _EMPTY_LINE.search(data)
        if not end or _WARC.search(data, version.end(), end.start()):  # cut off, and another record follows
            return None
        return Header(end.end(), _warc_fields(_text(data[version.end() : end.start()])), b"\r\n\r\n")
    if line := _arc_line(data):
        return Header(line.end(), _arc_fields(line), b"\n")
    return None


def find_header(data: bytes) -> int | None:
    """Where the first record starts. After a record that was cut off, that is not at the start of a line."""
    warc = _WARC.search(data)
    for end in _ARC_LINE_END.finditer(data, 0, warc.start() if warc else len(data)):
        earliest = max(0, end.start() - MAX_ARC_LINE)
        line = data[max(earliest, data.rfind(b"\n", earliest, end.start()) + 1) : end.end()]
        if dates := [date.start() for date in _ARC_DATE.finditer(line)]:
            starts = [scheme.start() for scheme in _ARC_SCHEME.finditer(line, 0, dates[-1])]
            for start in [0, *starts[-1:]]:
                if start in starts and _arc_line(line[start:]):
                    return end.end() - len(line) + start
    return warc.start() if warc else None


def _arc_line(data: bytes) -> re.Match[bytes] | None:
    line = _ARC.match(data)
    return None if not line or _ARC_GLUED.search(line[0]) else line


def _warc_fields(text: str) -> dict[str, str]:
    if "\n " in text or "\n\t" in text:
        text = _FOLD.sub(" ", text)
    lines = [line.partition(":") for line in text.split("\n")]
    fields = {name.rstrip().lower(): value.strip() for name, _, value in lines}
    fields["warc-type"] = fields.get("warc-type", "").lower()
    return fields


def _arc_fields(line: re.Match[bytes]) -> dict[str, str]:
    url, date = _text(line["url"]), _text(line["date"])
    return {
        "warc-type": "warcinfo" if url.startswith("filedesc:") else "response",
        "warc-target-uri": url,
        "warc-date": date,
        "content-type": _text(line["type"] or b""),
        "content-length": _text(line["length"]),
    }


def _text(data: bytes) -> str:
    """Bytes that are not UTF-8 are as a rule those of a URL, so they are percent-encoded."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
        return _RAW_BYTE.sub(lambda byte: quote(byte[0], errors="surrogateescape"), text)
