"""How often a search for a page's own heading has that page among its first five hits.

    python -m benchmarks.search_headings [FOLDER ...] [--pages 200] [--seed 1]

The default folders are those of Debian's python3-doc and postgresql-doc. Every page is archived, and each
folder gives an equal share of the sample. A page's heading is its first, as lxml reads it.
"""

import argparse
import random
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import lxml.html

from archiver.analysis.search.building.update import update_index
from archiver.analysis.search.hits import search
from archiver.analysis.search.view import View
from archiver.collection.access import Access
from archiver.collection.layout import Collection
from archiver.web.extract import extract_links
from benchmarks.helpers.archives import HEAD, write_warc

DOCS = Path("/usr/share/doc")
TARGET = 0.9


def heading_of(path: Path) -> str:
    found = lxml.html.fromstring(path.read_bytes()).xpath("//h1") or lxml.html.parse(path).xpath("//h2|//h3")
    return " ".join(found[0].text_content().replace("¶", "").split()) if found else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    folders = arguments.folders or [*DOCS.glob("python3-doc/html"), *DOCS.glob("postgresql-doc-*/html")]
    if not folders:
        sys.exit("install python3-doc and postgresql-doc, or name folders with HTML pages")
    chance, sample = random.Random(arguments.seed), []
    with TemporaryDirectory() as name:
        collection = Collection.create(name)
        for number, folder in enumerate(folders):
            paths = sorted(folder.rglob("*.html"))
            pages = {f"http://manual{number}.example/{path.relative_to(folder)}": path for path in paths}
            bodies = ((url, path.read_bytes()) for url, path in pages.items())
            captures = ((url, body, extract_links(url, HEAD, body).links) for url, body in bodies)
            write_warc(collection, number, 2025, captures)
            shuffled = chance.sample(list(pages), len(pages))
            headed = ((url, heading) for url in shuffled if (heading := heading_of(pages[url])))
            sample += islice(headed, arguments.pages // len(folders))
        view = View(update_index(collection), Access())
        first = among_five = 0
        for url, heading in sample:
            found = [hit.url for hit in search(view, heading, limit=5).hits]
            first += found[:1] == [url]
            among_five += url in found
            if url not in found:
                print(f"missed: {heading} ({url})")
    print(f"Of {len(sample)} pages, {among_five} are among the first five hits and {first} come first.")
    sys.exit(among_five < TARGET * len(sample))


if __name__ == "__main__":
    main()
