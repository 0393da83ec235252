"""Reads back what a crawl left in its collection, with none of the crawler's own code.

URLs are looked up as a Site's routes are: "host/path", without the scheme.
"""

import json
from functools import cached_property
from typing import NamedTuple

from warcio.archiveiterator import ArchiveIterator


def key_of(url):
    return url.partition("://")[2]


class Record(NamedTuple):
    headers: dict
    block: bytes
    file: str
    offset: int

    def header(self, name):
        return self.headers.get(name)

    @property
    def type(self):
        return self.headers["WARC-Type"]

    @property
    def url(self):
        return self.header("WARC-Target-URI")

    @property
    def status(self):
        return int(self.block.split(maxsplit=2)[1])

    @property
    def fields(self):
        """Of a warcinfo or metadata record."""
        return dict(line.split(": ", 1) for line in self.block.decode().splitlines() if line)


class LogLine(NamedTuple):
    time: str
    status: int
    size: str
    url: str
    hops: str
    via: str
    mime: str
    worker: str
    timing: str
    digest: str
    seed: str
    annotations: list

    @classmethod
    def parse(cls, text):
        time, status, *middle, annotations = text.split(" ")
        return cls(time, int(status), *middle, annotations.split(","))


class RecordedCrawl:
    def __init__(self, collection):
        self.collection = collection

    @cached_property
    def records(self):
        """Of the sealed WARCs."""
        found = []
        for path in sorted(self.collection.glob("archive/*.warc.gz")):
            with path.open("rb") as file:
                for record in (reader := ArchiveIterator(file, no_record_parse=True)):
                    headers, block = dict(record.rec_headers.headers), record.raw_stream.read()
                    found.append(Record(headers, block, path.name, reader.get_record_offset()))
        return found

    @property
    def responses(self):
        return [record for record in self.records if record.type in ("response", "revisit")]

    @cached_property
    def captures(self):
        """All responses to each URL, oldest first."""
        found = {}
        for record in self.responses:
            found.setdefault(key_of(record.url), []).append(record)
        return found

    def capture(self, key):
        """The only response to a URL."""
        [record] = self.captures[key]
        return record

    def captured(self, *prefixes):
        """The URLs that start so, robots.txt aside."""
        return {key for key in self.captures if key.startswith(prefixes or "") and "/robots.txt" not in key}

    @cached_property
    def index(self):
        lines = (line for path in self.collection.glob("indexes/*.cdxj") for line in _lines(path))
        return [json.loads(line.split(" ", 2)[2]) for line in lines]

    @cached_property
    def links(self):
        from pyarrow.parquet import read_table

        paths = sorted(self.collection.glob("links/**/*.parquet"))
        return [row for path in paths for row in read_table(path).to_pylist()]

    @property
    def crawls(self):
        return sorted(path for path in self.collection.glob("crawls/*") if path.is_dir())

    @cached_property
    def log(self):
        """The lines of every crawl's log."""
        return [LogLine.parse(line) for crawl in self.crawls for line in _lines(crawl / "crawl.log")]

    def logged(self, key):
        """The last line about a URL."""
        lines = [line for line in self.log if key_of(line.url) == key]
        assert lines, f"crawl.log has no line for {key}"
        return lines[-1]

    @cached_property
    def summary(self):
        """The one written last."""
        paths = self.collection.glob("crawls/*/summary.json")
        return json.loads(max(paths, key=lambda path: path.stat().st_mtime_ns).read_bytes())

    def seed(self, key):
        """A seed's part of the summary."""
        [seed] = (seed for seed in self.summary["seeds"] if key_of(seed["url"]) == key)
        return seed


def _lines(path):
    return path.read_text().splitlines()
