"""Bodies that reach a limit, or are the most work that one allows. Run, it reads them all under a cap."""

import gzip
import io
import json
import resource
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from archiver.errors import ArchiverError
from archiver.seeds import read_seeds
from archiver.seeds.exclusions import Exclusions
from archiver.web.extract import extract_links
from archiver.web.http.content import MAX_BODY_BYTES, MAX_SITEMAP_BYTES, read_body
from archiver.web.http.framing import BadResponse, HeadParser, parse_head
from archiver.web.robots import is_allowed, parse_robots
from support.web import response

MEMORY_CAP = 1 << 30
CPU_CAP = 60  # seconds; many times what linear work takes, and far below quadratic work
QUICK_SIZE = 1 << 20  # enough for quadratic work to reach the cap
HTML, XML, CSS = "text/html", "text/xml", "text/css"


class Hostile(NamedTuple):
    mime: str
    body: Callable[[int], bytes]  # of about the size given, where that is free

    def response(self, size):
        return response(gzip.compress(self.body(size), 1), mime=self.mime, headers=["Content-Encoding: gzip"])


def filled(start, unit, size):
    return start + unit * ((size - len(start)) // len(unit))


def numbered(unit, count):
    return b"".join(unit % number for number in range(count))


def entities(size):
    levels = b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(30))
    return b'<!DOCTYPE urlset [<!ENTITY e0 "ha">%s]><urlset><loc>/&e30;</loc></urlset>' % levels


BODIES = {
    "bomb": Hostile(HTML, lambda size: filled(b"<a href=/x></a>", b" ", 2 * MAX_BODY_BYTES)),
    "nesting": Hostile(HTML, lambda size: filled(b"<a href=/x></a>", b"<div>", size)),
    "attributes": Hostile(HTML, lambda size: filled(b"<a href=/x></a><p", b" a", size)),
    "links": Hostile(HTML, lambda size: numbered(b"<a href=/%d>x</a>", 100_001)),
    "long links": Hostile(
        HTML, lambda size: b"<base href=/%s/>" % (b"x" * 60_000) + b"<a href=y></a>" * 2000
    ),
    "srcset": Hostile(HTML, lambda size: b'<img srcset="%s">' % numbered(b"/%d 2x,", 200_001)),
    "xhtml": Hostile("application/xhtml+xml", lambda size: filled(b"<html>", b"<a />", size)),
    "css": Hostile(CSS, lambda size: filled(b"a{b:url(/x)}", b"(", size)),
    "css tokens": Hostile(CSS, lambda size: filled(b"a{b:url(/x)}", b"/**/", max(size, 5 << 20))),
    "css string": Hostile(CSS, lambda size: filled(b'a{b:url(/x)}@import "', b"\\x", size)),
    "textarea": Hostile(HTML, lambda size: filled(b"<a href=/x></a><textarea", b" a", size)),
    "script": Hostile("text/javascript", lambda size: filled(b'import "/x";', b"i", size)),
    "sitemap": Hostile(XML, lambda size: filled(b"<urlset><loc>/x</loc>", b"<url>", size)),
    "sitemap bomb": Hostile(
        XML, lambda size: filled(b"<urlset><loc>/x</loc><url>", b" ", MAX_SITEMAP_BYTES + 9)
    ),
    "entities": Hostile(XML, entities),
}


def _links(hostile):
    sent = hostile.response(QUICK_SIZE)
    head = parse_head(sent)
    body = read_body(head, io.BytesIO(sent))
    found = extract_links("http://a.nl/", head, body.data)
    return [len(found.links), *body.notes, *found.notes]


def _endless_head():
    parser = HeadParser()
    parser.feed(b"HTTP/1.1 200 OK\r\n")
    while True:
        parser.feed(b"a: b\r\n" * 100)


def _robots():
    rules = numbered(b"Disallow: /*a*a*a*a*a*a*a*a*b%d$\n", 60_000)
    kept = parse_robots(b"User-agent: *\n" + rules, "http://a.nl/robots.txt").rules
    return [is_allowed(kept, f"http://a.nl/{'a' * 2000}b{number}") for number in (1, 59_999)]


def _seed_bomb():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "seeds.gz")
        path.write_bytes(gzip.compress(b"a" * (1 << 20)) * 2048)  # one line, of twice the cap
        return list(read_seeds(path))


def _expression():
    exclusions = Exclusions(["re:(a+)+b$"])
    return [bool(exclusions.match(f"http://a.nl/{'a' * 60_000}{end}")) for end in "bc"]


def _outcome(trial, *arguments):
    try:
        return trial(*arguments)
    except (ArchiverError, BadResponse) as error:
        return type(error).__name__


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP, CPU_CAP))
    others = {"head": _endless_head, "robots": _robots, "seeds": _seed_bomb, "expression": _expression}
    outcomes = {name: _outcome(_links, hostile) for name, hostile in BODIES.items()}
    json.dump(outcomes | {name: _outcome(trial) for name, trial in others.items()}, sys.stdout)
