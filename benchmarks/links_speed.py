"""`archiver links` on one core, against a plain script of warcio, lxml and urljoin.

    python -m benchmarks.links_speed [WARC ...]

Without arguments it reads a generated WARC. Both write a Parquet file of links. Each round of each is a new
process, so that no cache is warm, and counts CPU time after the imports and a first tiny file.
"""

import argparse
import gzip
import random
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import datetime
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urldefrag, urljoin

import lxml.etree
import lxml.html
import pyarrow as pa
import pyarrow.parquet as pq
from warcio.archiveiterator import ArchiveIterator

from archiver.analysis.archives.extract import extract_file

ATTRIBUTES = {"a": "href", "area": "href", "link": "href", "img": "src", "script": "src", "iframe": "src"}
COLUMNS = ("source_url", "target_url", "anchor_text", "kind", "crawl_time", "nofollow")


def plain_script(source: str, target: str) -> int:
    rows = []
    with Path(source).open("rb") as file:
        for record in ArchiveIterator(file, arc2warc=True):
            head = record.http_headers
            if record.rec_type != "response" or not head or head.get_statuscode() != "200":
                continue
            if "html" not in head.get_header("Content-Type", ""):
                continue
            url = record.rec_headers["WARC-Target-URI"]
            date = datetime.fromisoformat(record.rec_headers["WARC-Date"])
            try:
                tree = lxml.html.fromstring(record.content_stream().read())
            except lxml.etree.ParserError:
                continue
            for element in tree.iter(*ATTRIBUTES):
                if (reference := element.get(ATTRIBUTES[element.tag])) is None:
                    continue
                with suppress(ValueError):
                    link = urldefrag(urljoin(url, reference.strip())).url
                    if link.startswith(("http://", "https://")):
                        text = " ".join(element.text_content().split()) if element.tag == "a" else ""
                        rows.append(
                            (url, link, text, element.tag, date, "nofollow" in element.get("rel", ""))
                        )
    columns = {name: [row[at] for row in rows] for at, name in enumerate(COLUMNS)}
    pq.write_table(pa.table(columns), target, compression="zstd")
    return len(rows)


def archiver_links(source: str, target: str) -> int:
    return extract_file(source, target).links


def generate(path: Path, pages: int) -> None:
    """Sites of 25 pages. A page has its site's menu of 60 links, and 40 paragraphs with a link each."""
    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubdgklmnprst", k=chance.randint(2, 10))) for _ in range(5000)]

    def text(count: int, between: str = " ") -> str:
        return between.join(chance.choices(words, k=count))

    with path.open("wb") as file:
        for number in range(pages):
            if number % 25 == 0:
                site = f"http://{text(1)}.example"
                menu = "".join(f'<li><a href="/{text(2, "/")}">{text(2)}</a></li>' for _ in range(60))
            starts = chance.choices(["", "../", "/", f"https://{text(1)}.example/"], k=40)
            story = "".join(
                f'<p class="story">{text(40)} <a href="{start}{text(3, "-")}.html">{text(3)}</a></p>'
                for start in starts
            )
            block = (
                "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
                f'<!doctype html><title>{text(5)}</title><link rel="stylesheet" href="/site.css">'
                f'<script src="/site.js"></script><ul>{menu}</ul><img src="{text(1)}.jpg">{story}'
            )
            header = (
                f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {site}/news/{number}\r\n"
                f"WARC-Date: 2025-03-01T12:00:00Z\r\nWARC-Record-ID: <urn:page:{number}>\r\n"
                f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
            )
            file.write(gzip.compress(f"{header}{block}\r\n\r\n".encode(), 6))


def measure(is_ours: bool, source: str, folder: Path) -> tuple[float, int]:
    """CPU seconds and links."""
    read, target = archiver_links if is_ours else plain_script, str(folder / "links.parquet")
    read(str(folder / "tiny.warc.gz"), target)
    started = time.process_time()
    links = read(source, target)
    return time.process_time() - started, links


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warcs", nargs="*", type=Path)
    parser.add_argument("--pages", type=int, default=1000, help="of the generated WARC")
    parser.add_argument("--rounds", type=int, default=3, help="the fastest counts")
    arguments = parser.parse_args()
    with (
        TemporaryDirectory() as name,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        folder = Path(name)
        generate(folder / "tiny.warc.gz", 1)
        if not arguments.warcs:
            generate(folder / "generated.warc.gz", arguments.pages)
        for warc in arguments.warcs or [folder / "generated.warc.gz"]:
            rounds = [
                [pool.submit(measure, is_ours, str(warc), folder).result() for is_ours in (False, True)]
                for _ in range(arguments.rounds)
            ]
            (plain, plain_links), (ours, our_links) = map(min, zip(*rounds, strict=True))
            print(
                f"{warc.name}: plain script {plain:.3f} s ({plain_links:,} links), "
                f"archiver {ours:.3f} s ({our_links:,} links): {plain / ours:.1f}x"
            )


if __name__ == "__main__":
    main()
