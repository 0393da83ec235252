"""schedule.toml. It holds no passwords, since scrapyd logs and shows all that it is sent."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from archiver.errors import ArchiverError, did_you_mean
from archiver.inputs.toml import read_toml
from archiver.inputs.units import parse_duration
from archiver.schedule.calendar import Calendar, parse_cron, parse_zone

T = TypeVar("T")

KEYS = ("cron", "timezone", "spider", "arguments", "settings", "nodes", "resume_after")
DEFAULTS = {"arguments": {}, "settings": {}, "nodes": ["http://127.0.0.1:6800"], "resume_after": "1m"}

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_PASSWORD = re.compile(r"://[^/\s]*?:\S*@|[?&]password=|\"password\":")
_PATHS = ("seeds", "exclusions", "logins", "topic", "ranks", "collection")
_RESERVED = {
    "crawl": "the timer names each run's crawl",
    "name": "scrapyd takes it for the spider",
    "LOG_FILE": "scrapyd names the log",
    "LOG_ENABLED": "the timer reads the summary from the log",
}


@dataclass(frozen=True)
class Job:
    name: str
    calendar: Calendar
    spider: str
    nodes: tuple[str, ...]
    resume_after: float
    arguments: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)
    crawl: str | None = None  # the crawl that it starts or continues, if not one named after the run


def read_jobs(path: Path) -> list[Job]:
    try:
        return _jobs(read_toml(path, _place))
    except ValueError as error:
        raise ArchiverError(f"{path}: {error}") from None


def _place(lines: list[str]) -> str:
    """The table and key of a syntax error. The line itself is not shown, as it might hold a password."""
    tables = re.findall(r"^\s*\[(?:jobs\.([\w-]+)|(defaults))", "\n".join(lines), re.MULTILINE)
    if not tables:
        return ""
    job, defaults = tables[-1]
    key = re.match(r"\s*([\w.-]+)\s*[=:]", lines[-1])
    return f" in {defaults or f'job {job}'}{f', key {key[1]}' if key else ''}"


def _jobs(document: dict[str, Any]) -> list[Job]:
    for name in document.keys() - {"defaults", "jobs"}:
        raise ValueError(f"key {name}: only [defaults] and tables like [jobs.daily] belong at the top")
    defaults, jobs = _table("defaults", document.get("defaults", {})), document.get("jobs")
    if not jobs or not isinstance(jobs, dict):
        raise ValueError("it has no jobs: give each a table like [jobs.daily]")
    return [_job(name, _table(f"job {name}", table), defaults) for name, table in jobs.items()]


def _table(place: str, table: Any) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"{place}: it must be a table")
    for key in table.keys() - KEYS:
        raise ValueError(f"{place}, key {key}: there is no such key{did_you_mean(key.lower(), KEYS)}")
    return table


def _job(name: str, own: dict[str, Any], defaults: dict[str, Any]) -> Job:
    def layers(key: str, parse: Callable[[Any], T]) -> list[T]:
        found = []
        for table in (table for table in (DEFAULTS, defaults, own) if key in table):
            try:
                found.append(parse(table[key]))
            except ValueError as error:
                source = " (from [defaults])" if table is defaults else ""
                raise ValueError(f"job {name}, key {key}{source}: {error}") from None
        if not found:
            raise ValueError(f"job {name}, key {key}: it is missing")
        return found

    def text(key: str, parse: Callable[[str], T]) -> T:
        return layers(key, lambda value: parse(_text(value)))[-1]

    def merged(key: str) -> dict[str, str]:
        return {option: value for layer in layers(key, parse_options) for option, value in layer.items()}

    if not _NAME.fullmatch(name):
        raise ValueError(f"job {name}: name it with up to 100 letters, digits, dashes and underscores")
    job = Job(
        name=name,
        calendar=Calendar(text("cron", parse_cron), text("timezone", parse_zone)),
        spider=text("spider", str.strip),
        nodes=layers("nodes", _nodes)[-1],
        resume_after=text("resume_after", _pause),
        arguments=merged("arguments"),
        settings=merged("settings"),
    )
    if len(job.nodes) > 1 and not job.settings.get("REDIS_URL", os.environ.get("REDIS_URL")):
        raise ValueError(
            f"job {name}, key nodes: several nodes share a crawl through Redis. Set REDIS_URL in the job's "
            "settings, or in the environment of the timer and of every node"
        )
    return job


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError("it must be one value, written as on the command line")
    if "\0" in str(value):
        raise ValueError("it holds a null character")
    return str(value)


def _pause(text: str) -> float:
    if not (seconds := parse_duration(text)):
        raise ValueError("it must be more than 0")
    return seconds


def parse_options(table: Any) -> dict[str, str]:
    if not isinstance(table, dict):
        raise ValueError('it must be a table, like { NAME = "VALUE" }')
    options = {}
    for name, value in table.items():
        try:
            if name in _RESERVED:
                raise ValueError(f"leave it out, as {_RESERVED[name]}")
            if not re.fullmatch(r"[A-Za-z]\w*", name):
                raise ValueError("a name has only letters, digits and underscores")
            options[name] = json.dumps(value, default=str) if isinstance(value, dict) else _text(value)
            if name in _PATHS and re.search(r"[\\\x00-\x1f]", options[name]):  # as "lists\new.csv" has
                raise ValueError("it holds a backslash or a control character: write a path with /")
            if "PASSWORD" in name.upper() or _PASSWORD.search(options[name]):
                raise ValueError("scrapyd would log its password. Put it in the nodes' environment instead")
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return options


def _nodes(value: Any) -> tuple[str, ...]:
    nodes = tuple(parse_node(_text(item)) for item in (value if isinstance(value, list) else [value]))
    if not nodes or len(set(nodes)) < len(nodes):
        raise ValueError("it must list one or more nodes, each once")
    return nodes


def parse_node(text: str) -> str:
    if "@" in text:
        raise ValueError("give the name and password in SCRAPYD_USERNAME and SCRAPYD_PASSWORD, not in a URL")
    try:
        url = urlsplit(text.strip())
        is_valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[\s,?#]", text.strip()):
        raise ValueError("write each node as a URL, like http://127.0.0.1:6800")
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"
