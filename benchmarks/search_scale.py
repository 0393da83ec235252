"""Text and search on a million captures, against a bare loop and against a tenth of the captures.

    python -m benchmarks.search_scale [--large 1000000] [--small 100000] [--jobs N] [--folder DIR]
    python -m benchmarks.search_scale --pages FOLDER [--copies 4]

Every capture has another text, of 150 words, with a menu of 12 links and 3 links of its own. Every page is
captured in two years. The bare loop reads the small collection with FastWARC and resiliparse, on as many
processes, and keeps nothing. Memory is the peak, over all processes together, of what is not a mapped file.
These pages are far smaller than real ones, so that a million fit. `--pages` gives the rate on real ones.
"""

import argparse
import os
import re
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from pydoc_data.topics import topics
from tempfile import TemporaryDirectory

import numpy as np

from archiver.collection.layout import Collection
from archiver.web.extract import extract_links
from archiver.web.link import Link
from benchmarks.helpers.archives import HEAD, write_warc

WARCS_IN_SMALL = 10
SITE = 100  # pages
WORDS, RUN = 150, 15
LEAST_RATE, MOST_SECONDS, MOST_MEMORY = 0.5, 0.2, 1.5


@cache
def vocabulary() -> np.ndarray:
    syllables = [
        start + vowel + end for start in "bdgklmprstvw" for vowel in "aeiou" for end in ("", "n", "r")
    ]
    return np.array([*map("".join, np.random.default_rng(1).choice(syllables, (100_000, 3)))], object)


@cache
def prose() -> np.ndarray:
    return np.array(re.findall("[A-Za-z]+", " ".join(topics.values())), object)


def generate(root: Path, serial: int, size: int) -> None:
    """Runs of English from Python's own help, with an invented word, drawn by Zipf's law, after each."""
    chance, known = np.random.default_rng(serial), vocabulary()
    starts = chance.integers(len(prose()) - RUN, size=(size, WORDS // RUN, 1))
    drawn = prose()[starts + np.arange(RUN)]
    drawn[:, :, -1] = known[(len(known) ** chance.random(drawn.shape[:2])).astype(int) - 1]
    drawn = drawn.reshape(size, WORDS)

    def pages():
        for number, words in enumerate(drawn.tolist(), serial // 2 * size):
            site = f"http://site{number // SITE}.example"
            menu = [Link(f"{site}/{at}", "a", known[200 + at * 50 + number // SITE % 50]) for at in range(12)]
            targets = (
                f"{site}/{(number + 1) % SITE}",
                f"{site}/{number * 7 % SITE}",
                f"{site}/old/{number % 50}",
            )
            own = [Link(url, "a", " ".join(words[at * 3 : at * 3 + 3])) for at, url in enumerate(targets)]
            items = "".join(f'<li><a href="{link.url}">{link.text}</a></li>' for link in menu)
            story = "".join(
                f'<p>{" ".join(words[15 + at * 45 : 60 + at * 45])} <a href="{link.url}">{link.text}</a>.</p>'
                for at, link in enumerate(own)
            )
            title = " ".join(words[9:15])
            body = f"<html lang=en><title>{title}</title><nav><ul>{items}</ul></nav><h1>{title}</h1>{story}"
            yield f"{site}/{number % SITE}", body.encode(), menu + own

    write_warc(Collection.open(root), serial, 2010 + serial % 10, pages())


def copy_pages(root: Path, serial: int, folder: Path) -> None:
    """Each copy differs, so that none is skipped as a duplicate."""

    def pages():
        for path in sorted(folder.rglob("*.html")):
            url = f"http://copy{serial}.example/{path.relative_to(folder)}"
            body = path.read_bytes().replace(b"</title>", b" %d</title>" % serial)
            yield url, body, extract_links(url, HEAD, body).links

    write_warc(Collection.open(root), serial, 2010, pages())


def bare_rate_of(collection: Collection, jobs: int) -> tuple[int, float]:
    """The captures, and how many a second."""
    with ProcessPoolExecutor(jobs, get_context("spawn"), bare, (Path(os.devnull),)) as pool:
        list(pool.map(time.sleep, [2] * jobs))  # until they have started, and imported
        started = time.perf_counter()
        count = sum(pool.map(bare, collection.archive.iterdir()))
        return count, count / (time.perf_counter() - started)


def compare_on(folder: Path, copies: int, jobs: int, root: Path) -> None:
    collection = Collection.create(root)
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        list(pool.map(copy_pages, [root] * copies, range(copies), [folder] * copies))
    count, bare_rate = bare_rate_of(collection, jobs)
    (text, index), _ = watched(build, root, jobs)
    print(
        f"{count:,} real pages: bare loop {count / bare_rate:.1f} s, text {text:.1f} s, index {index:.1f} s"
    )
    print(f"Rate: {count / (text + index) / bare_rate:.2f} of the bare loop's (at least {LEAST_RATE})")
    sys.exit(count / (text + index) / bare_rate < LEAST_RATE)


def bare(path: Path) -> int:
    from fastwarc.warc import ArchiveIterator, WarcRecordType
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.encoding import detect_encoding
    from resiliparse.parse.html import HTMLTree

    count = 0
    with path.open("rb") as file:
        for record in ArchiveIterator(file, record_types=WarcRecordType.response):
            body = record.reader.read()
            tree = HTMLTree.parse_from_bytes(body, record.http_charset or detect_encoding(body))
            count += bool(extract_plain_text(tree, main_content=True))
    return count


def build(root: Path, jobs: int) -> tuple[float, float]:
    """The seconds for text, and for the index."""
    from archiver.analysis.search.building.update import update_index
    from archiver.analysis.text.derived import update_text

    started = time.perf_counter()
    update_text(Collection.open(root), jobs)
    between = time.perf_counter()
    update_index(Collection.open(root), jobs)
    return between - started, time.perf_counter() - between


def ask(root: Path) -> dict[str, tuple[int, float]]:
    """For each query, the pages found and the median seconds of three, with ten hits and all counts."""
    from archiver.analysis.search.hits import search
    from archiver.analysis.search.storage.index import SearchIndex
    from archiver.analysis.search.view import Filters, View
    from archiver.collection.access import Access

    view, word = View(SearchIndex(Collection.open(root)), Access()), vocabulary()
    queries = {
        "a word on nearly every page": ("the", None),
        "the same, on one site": ("the", Filters(sites=("site3.example",))),
        "a word on many pages, and in links": ("objects", None),
        "a rare word": (word[50_000], None),
        "a word in menus": (word[200], None),
        "two words": (f"the {word[300]}", None),
        "a phrase": ('"global variable"', None),
        "OR and NOT": (f"{word[300]} OR {word[400]} NOT {word[150]}", None),
    }
    found = {}
    for name, (query, filters) in queries.items():
        seconds = []
        for _ in range(3):
            started = time.perf_counter()
            total = search(view, query, filters).total
            seconds.append(time.perf_counter() - started)
        found[name] = total, statistics.median(seconds)
    return found


def memory_below(pid: int) -> int:
    """Bytes, of all its descendants."""
    total = 0
    with suppress(OSError, IndexError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                status = Path(f"/proc/{child}/status").read_text()
                total += int(status.split("RssAnon:")[1].split()[0]) * 1024 + memory_below(int(child))
    return total


def watched(function, *arguments):
    """Its result and its peak memory, in a new process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        future, peak = pool.submit(function, *arguments), 0
        while not future.done():
            peak = max(peak, memory_below(os.getpid()))
            time.sleep(0.05)
        return future.result(), peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=1_000_000)
    parser.add_argument("--small", type=int, default=100_000)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--folder", type=Path, help="for 5 GB of passing files")
    parser.add_argument("--pages", type=Path, help="only compare rates, on the HTML files in this folder")
    parser.add_argument("--copies", type=int, default=4, help="of those, each in a WARC")
    arguments = parser.parse_args()
    size, jobs = arguments.small // WARCS_IN_SMALL, arguments.jobs
    with TemporaryDirectory(dir=arguments.folder) as name:
        if arguments.pages:
            compare_on(arguments.pages, arguments.copies, jobs, Path(name))
        small, large = (Collection.create(Path(name, each)) for each in ("small", "large"))
        with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
            for collection, count in ((small, WARCS_IN_SMALL), (large, arguments.large // size)):
                list(pool.map(generate, [collection.root] * count, range(count), [size] * count))
        _, bare_rate = bare_rate_of(small, jobs)
        print(f"Bare loop, {jobs} processes: {bare_rate:,.0f} captures a second", flush=True)
        peaks = []
        for collection in (small, large):
            count = size * len(collection.sealed_warcs())
            (text, index), building = watched(build, collection.root, jobs)
            answers, asking = watched(ask, collection.root)
            peaks.append(max(building, asking))
            rate = count / (text + index)
            print(f"{count:,} captures: text {text:.1f} s, index {index:.1f} s, {rate:,.0f} a second")
            print(f"  memory: {building / 1e6:.0f} MB to build, {asking / 1e6:.0f} MB to search")
            for query, (total, seconds) in answers.items():
                print(f"  {query}: {total:,} pages, {seconds:.3f} s", flush=True)
    slowest, growth = max(seconds for _, seconds in answers.values()), peaks[1] / peaks[0]
    print(f"Rate: {rate / bare_rate:.2f} of the bare loop's (at least {LEAST_RATE})")
    print(f"Slowest query: {slowest:.3f} s (at most {MOST_SECONDS})")
    print(f"Peak memory: {growth:.2f} times that of the small collection (at most {MOST_MEMORY})")
    sys.exit(rate / bare_rate < LEAST_RATE or slowest > MOST_SECONDS or growth > MOST_MEMORY)


if __name__ == "__main__":
    main()
