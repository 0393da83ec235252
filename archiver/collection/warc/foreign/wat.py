"""A WAT record lists the headers and links of a capture as JSON. Here it becomes a page that has them."""

import json
import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from archiver.collection.warc.foreign.dates import stated_date
from archiver.collection.warc.record import Record
from archiver.web.extract import extract_links
from archiver.web.http.framing import parse_head
from archiver.web.link import Link
from archiver.web.urls import normalize

_START = re.compile(rb'\s*\{\s*"(?:Envelope|Container)"')
_PATH = re.compile(r"(\w+)(?:@/([\w:-]+)|/#text)")
_HEADERS = ("location", "link", "refresh", "x-robots-tag")
_ATTRIBUTES = ("rel", "type", "alt", "name", "property", "http-equiv", "content")


def is_wat(record: Record) -> bool:
    if record.kind != "metadata" or not record.fields.get("content-type", "").startswith("application/json"):
        return False
    record.block.seek(0)
    return bool(_START.match(record.block.read(100)))


def described_record(record: Record) -> Record | None:
    """The response or revisit that a WAT record tells of, if it does. ValueError if it cannot be read."""
    record.block.seek(0)
    try:
        envelope = json.load(record.block)["Envelope"]
        about = envelope.get("WARC-Header-Metadata") or envelope.get("ARC-Header-Metadata") or {}
        fields = {str(name).lower(): str(value) for name, value in about.items()}
        response = envelope.get("Payload-Metadata", {}).get("HTTP-Response-Metadata")
        if fields.setdefault("warc-type", "response") != "revisit" and not response:
            return None
        block = "".join(_response(response) if response else ()).encode(errors="replace")
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(error) from error
    fields |= {"warc-target-uri": record.url, "content-type": "application/http"}
    micros = stated_date(fields.get("warc-date") or fields.get("date", ""))  # its own is when it was made
    return Record(record.offset, record.end, fields, micros or record.micros, BytesIO(block))


def wat_links(record: Record) -> tuple[str, int, list[Link]] | None:
    """The URL, time and links of the capture that a record tells of, if it is a readable WAT record."""
    try:
        response = described_record(record) if is_wat(record) else None
    except ValueError:
        return None
    if not response or not (url := normalize(response.url.strip("<>"))):
        return None
    head = parse_head(block := response.block.read())
    return url, response.micros, extract_links(url, head, block[head.size :] * (head.status < 300)).links


def _response(response: Any) -> Iterator[str]:
    yield f"HTTP/1.1 {int(response.get('Response-Message', {}).get('Status') or 200)} \r\n"
    for name, values in response.get("Headers", {}).items():
        for value in (values if isinstance(values, list) else [values]) if name.lower() in _HEADERS else ():
            yield f"{name}: {' '.join(value.split())}\r\n"
    if not (page := response.get("HTML-Metadata")):
        yield "\r\n"
        return
    yield "Content-Type: text/html; charset=utf-8\r\n\r\n<!doctype html><body>"
    head = page.get("Head", {})
    if base := head.get("Base"):
        yield f'<base href="{_escaped(base)}">'
    for meta in head.get("Metas", ()):
        yield f"<meta {_attributes(meta)}>"
    yield from map(_element, [*head.get("Link", ()), *head.get("Scripts", ()), *page.get("Links", ())])


def _element(link: Any) -> str:
    path, url = _PATH.fullmatch(link.get("path", "")), _escaped(link.get("url") or link.get("href") or "")
    if not path:
        return ""
    tag, attribute = path[1].lower(), path[2]
    if not attribute or attribute == "style":
        return f'<span style="background: url(&quot;{url}&quot;)"></span>'
    tag = {"frame": "iframe"}.get(tag, "table" if attribute == "background" else tag)  # these stand anywhere
    text = _escaped(link.get("text", "")) if tag == "a" else ""
    return f'<{tag} {attribute}="{url}" {_attributes(link)}>{text}</{tag}>'


def _attributes(element: Any) -> str:
    return " ".join(f'{name}="{_escaped(element[name])}"' for name in _ATTRIBUTES if name in element)


def _escaped(value: str) -> str:
    """Not "&": older WAT files leave a page's entities as they were written."""
    return value.replace("<", "&lt;").replace('"', "&quot;")
