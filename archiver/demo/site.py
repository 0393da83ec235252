"""What an imaginary site is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files

_ASSET_TYPES = {"css": "text/css; charset=utf-8", "js": "text/javascript", "svg": "image/svg+xml"}


@dataclass(frozen=True)
class Reply:
    body: bytes
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    location: str | None = None


def not_found(_target: str) -> Reply:
    return Reply(b"Niet gevonden\n", "text/plain", 404)


@dataclass(frozen=True)
class Site:
    host: str  # or "*.domain", for all its subdomains
    replies: Mapping[str, Reply] = field(default_factory=dict)  # by path, or by path and query
    otherwise: Callable[[str], Reply] = not_found

    def answer(self, target: str) -> Reply:
        return self.replies.get(target) or self.otherwise(target)


def asset(name: str) -> Reply:
    content = files("archiver.demo").joinpath("assets", name).read_bytes()
    return Reply(content, _ASSET_TYPES[name.rpartition(".")[2]])


def text(content: str, content_type: str = "text/plain") -> Reply:
    return Reply(content.encode(), f"{content_type}; charset=utf-8")


def redirect(location: str) -> Reply:
    return Reply(b"", status=301, location=location)
