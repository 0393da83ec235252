"""What a file says of the harvest that it belongs to."""

import html
import json
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from archiver.collection.warc.record import Record
from archiver.curation.importing.origins import Origin

MAX_INFO = 1 << 20
MAX_LABEL = 200

_FIELD = re.compile(r"^([\w.-]+):[ \t]*(.*?)\r?$", re.MULTILINE)
_ELEMENT = re.compile(r"<\w+:(\w+)>([^<]*)</")  # Heritrix puts XML in an ARC's first record
_SERIAL = re.compile(r"-([0-9]{5,6})(?=[-.])")
_NETARCHIVESUITE = re.compile(r"[0-9]+-([0-9]+)-[0-9]{14,17}-[0-9]{5}-")  # job, harvest, time, serial
_PREFIXED = re.compile(r"(.+?)-[0-9]{14,20}-[0-9]+[-.]")  # by Heritrix, warcprox and Browsertrix
_WGET = re.compile(r'--warc-file(?:=|"? "?)([^"\s]+)')


def describe(origin: Origin, warcinfo: Record | None) -> None:
    """From the file's first warcinfo record, and the name that it was written under."""
    text = warcinfo.block.read(MAX_INFO).decode(errors="replace") if warcinfo else ""
    pairs = [*_FIELD.findall(text), *((name, html.unescape(value)) for name, value in _ELEMENT.findall(text))]
    fields = {name.lower(): value.strip() for name, value in pairs}
    stated = warcinfo and (warcinfo.fields.get("warc-filename") or warcinfo.url)
    name = PurePosixPath(stated or origin.path).name
    origin.software = (fields.get("software") or fields.get("software-info", ""))[:MAX_LABEL]
    origin.serial = int(found[-1]) if (found := _SERIAL.findall(name)) else None
    if (harvest := fields.get("harvestinfo.origharvestdefinitionname")) and (
        run := fields.get("harvestinfo.harvestnum")
    ):
        label, origin.label_is_unique = f"{harvest} {run}", True
    elif match := _NETARCHIVESUITE.match(name):  # its jobs' own names are those of their templates
        label = f"harvest {match[1]}"
    elif part_of := fields.get("ispartof"):
        has_session = origin.software.startswith("Webrecorder Platform")
        label = unquote(part_of.partition("/")[0] if has_session else part_of)
    elif match := _WGET.search(fields.get("wget-arguments", "")) or _PREFIXED.match(name):
        label = PurePosixPath(match[1]).name
    else:
        label = ""
    origin.label = label[:MAX_LABEL]


def describe_package(origin: Origin, wacz: Path) -> None:
    """A WACZ's own title goes before what its WARCs say."""
    errors = (BadZipFile, OSError, EOFError, RuntimeError, ValueError, LookupError, AttributeError)
    with suppress(*errors), ZipFile(wacz) as package, package.open("datapackage.json") as file:
        about = json.loads(file.read(MAX_INFO))
        origin.software = str(about.get("software") or origin.software)[:MAX_LABEL]
        origin.label = str(about.get("title") or origin.label)[:MAX_LABEL]
