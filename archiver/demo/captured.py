"""Tells from a crawl.log what a crawl took, and what it left on purpose."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from archiver.crawls.log import LogLine
from archiver.frontier import reasons
from archiver.web.urls import host_of

KINDS = ("pages", "styles", "images", "redirects", "missing", "other")
LEFT_OUT = {
    -9998: "robots.txt forbids it",
    -5001: "the seed list excludes it",
    -4000: "it is a trap that brings nothing new",
}


def describe_captures(log: Sequence[LogLine]) -> Iterator[str]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in log:
        if line.status > 0 and line.status != reasons.RENDERED:
            counts[host_of(line.url)][_kind(line)] += 1
    width = max(map(len, counts), default=0)
    yield "".join([" " * width, *(f"  {kind}" for kind in KINDS)])
    for host in sorted(counts, key=lambda host: (-counts[host]["pages"], host)):
        yield "".join([host.ljust(width), *(f"  {counts[host][kind] or '-':>{len(kind)}}" for kind in KINDS)])
    yield ""
    for status, reason in LEFT_OUT.items():
        if urls := [line.url for line in log if line.status == status]:
            yield f"Left out, as {reason}: {urls[0]}" + (f" and {len(urls) - 1} more" if urls[1:] else "")


def _kind(line: LogLine) -> str:
    if line.url.endswith(("/robots.txt", "/sitemap.xml")):
        return "other"
    if line.status >= 300:
        return "redirects" if line.status < 400 else "missing"
    if line.mime.startswith("image/"):
        return "images"
    return {"text/html": "pages", "text/css": "styles"}.get(line.mime, "other")
