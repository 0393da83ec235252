"""Reads the text of an argument or a setting. Each parser raises ValueError with what is wrong."""

import ipaddress
import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from archiver import settings as project_settings
from archiver.errors import ArchiverError
from archiver.frontier.pauses import Network
from archiver.inputs.units import parse_duration
from archiver.seeds.columns import recognise
from archiver.seeds.patterns import parse_pattern, split_patterns

T = TypeVar("T")


def parse_path(text: str) -> Path:
    return Path(text).expanduser()


def need_file(path: Path, what: str, since: str = "a resume reads it again") -> Path:
    """Refuses a pipe, which is empty the second time. A missing file is for its reader to report."""
    if path.exists() and not path.is_file():
        raise ArchiverError(f"{what} {path} must be a file, since {since}")
    return path


def parse_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"{text!r} is not a number of 0 or more")
    return number


def parse_whole(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ValueError(f"{text!r} is not a whole number")
    return int(text)


def parse_seconds(text: str) -> float:
    try:
        return parse_number(text)
    except ValueError:
        return parse_duration(text)


def positive(parse: Callable[[str], T]) -> Callable[[str], T]:
    def checked(text: str) -> T:
        if not (value := parse(text)):
            raise ValueError("it must be more than 0")
        return value

    return checked


def parse_flag(text: str) -> bool:
    if text not in ("True", "true", "1", "False", "false", "0"):
        raise ValueError(f"{text!r} is neither true nor false")
    return text in ("True", "true", "1")


def parse_frequencies(text: str) -> tuple[str, ...]:
    found = {word: recognise("frequency").read(word.strip()) for word in text.split(",")}
    for word, frequency in found.items():
        if not frequency:
            raise ValueError(f"{word!r} is not daily, weekly, monthly, quarterly, biannual or yearly")
    return tuple(sorted(map(str, set(found.values()))))


def parse_listening_address(text: str) -> tuple[str, int] | None:
    host, _, port = text.rpartition(":")
    if text and not (port.isascii() and port.isdigit() and 0 < int(port) < 65536):
        raise ValueError(f"{text!r} is not a port, or an address and a port like 0.0.0.0:9410")
    return (host.strip("[]") or "127.0.0.1", int(port)) if text else None


def parse_retry(text: str) -> bool:
    if text != "failed":
        raise ValueError(f"{text!r} is not known; write retry=failed")
    return True


def parse_header_text(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError(f"{text!r} goes into a header, so it must be one line of ASCII")
    return text.strip()


def _header_name(text: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", text, re.ASCII):
        raise ValueError(f"{text!r} cannot name a header")
    return text.title()


def parse_headers(text: str) -> dict[str, str]:
    if not text.lstrip().startswith("{"):
        raise ValueError('it must be a JSON object, like {"Accept-Language": "nl"}')
    headers = json.loads(text).items()
    return {_header_name(name): parse_header_text(str(value)) for name, value in headers if value is not None}


def parse_patterns(text: str) -> list[str]:
    patterns = (
        [str(pattern) for pattern in json.loads(text)] if text.startswith('["') else split_patterns(text)
    )
    for pattern in patterns:
        parse_pattern(pattern)
    return list(patterns)


def parse_scores(text: str) -> dict[str, float]:
    """ "/nieuws/=2 *.pdf=-1", or the same as a mapping."""
    pairs = (
        json.loads(text).items()
        if text.startswith("{")
        else (word.rpartition("=")[::2] for word in text.split())
    )
    try:
        scores = {pattern: float(score) for pattern, score in pairs}
    except (TypeError, ValueError):
        raise ValueError(
            f"{text!r} is not a list of patterns and scores like '/nieuws/=2 *.pdf=-1'"
        ) from None
    for pattern in scores:
        parse_pattern(pattern)
    return scores


def parse_address_delays(text: str) -> tuple[float, dict[Network, float]]:
    """ "0.1", or with exceptions: "0.1,192.0.2.0/24=0.02", or the same as a mapping with a "default"."""
    if text.lstrip().startswith("{"):
        pairs = [(name, str(delay)) for name, delay in json.loads(text).items()]
    elif "=" in text:
        pairs = [
            (name.strip(), delay) for name, _, delay in (part.rpartition("=") for part in text.split(","))
        ]
    else:
        return parse_seconds(text), {}
    default, networks = project_settings.ARCHIVER_IP_DELAY, {}
    for name, delay in pairs:
        if name in ("", "*", "default"):
            default = parse_seconds(delay)
        else:
            networks[ipaddress.ip_network(name, strict=False)] = parse_seconds(delay)
    return default, networks
