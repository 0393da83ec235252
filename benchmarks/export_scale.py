"""Times `verify` and `export` on a large collection, and one seed's export on a small one too.

    python -m benchmarks.export_scale [--large 96000] [--small 10000] [--folder FOLDER] [--against CHECKOUT]
                                      [--only seed verify WACZ bag]

Each seed has 50 generated pages, which lie scattered over one WARC. A later run uses FOLDER again.
With --against, the commands also run from that checkout of another version.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from archiver.collection.indexes.catalog import Catalog
from archiver.collection.layout import Collection
from archiver.collection.writing.writer import Provenance
from archiver.crawls.log import format_line
from benchmarks.helpers.generated_web import WORDS, home, routes
from support.captures import NOON, exchange, store, writer_for

PAGES = 50
CRAWL = "harvest"


def build(root, captures):
    collection, sites = Collection.create(root), captures // PAGES
    writer, answer, ends = writer_for(collection, CRAWL), routes(sites, PAGES)["*"], {}
    collection.crawl_dir(CRAWL).mkdir()
    with (collection.crawl_dir(CRAWL) / "crawl.log").open("w") as log:
        for serial in range(sites * PAGES):
            number, site = divmod(serial, sites)
            seed, path = home(site), f"{WORDS[number % 9]}/{number}" if number else ""
            body = answer(SimpleNamespace(host=seed[7:-1], target=f"/{path}"))
            capture = exchange(seed + path, body.encode(), started=NOON + serial / 100)
            provenance = Provenance(seed if number else "", "L" if number else "", seed, "page")
            position = store(writer, capture, provenance=provenance)
            ends[position.warc] = position.end
            log.write(format_line(time=capture.started, status=200, url=capture.url, seed=seed))
    writer.close(ends)
    with closing(Catalog(collection)) as catalog:  # as a crawl leaves it
        catalog.catch_up()


def measure(checkout, *arguments):
    """Wall and CPU seconds, workers included."""
    started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "archiver", *arguments]
    subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(options, scratch):
    folder = (options.folder or scratch).resolve()
    large, small = folder / str(options.large), folder / str(options.small)
    for root in (large, small):
        if not root.exists():
            build(root, int(root.name))
    out, seed = scratch / "out", ("--seed", home(7))
    commands = {
        "one seed, small": ("export", small, *seed, "--out", out / "a.wacz"),
        "one seed, large": ("export", large, *seed, "--out", out / "a.wacz"),
        "verify": ("verify", large),
        "WACZ": ("export", large, "--out", out / "a.wacz"),
        "bag": ("export", large, "--out", out / "bag"),
    }
    print(f"{options.large:,} and {options.small:,} captures, {os.cpu_count()} cores")
    walls = {}
    for title, arguments in commands.items():
        if options.only and not any(word in title for word in options.only):
            continue
        times = []
        for checkout in filter(None, (Path.cwd(), options.against)):
            times.append(measure(checkout, *arguments))
            shutil.rmtree(out, ignore_errors=True)
        (walls[title], cpu), *others = times
        line = f"{title:<17}{walls[title]:6.1f} s wall {cpu:6.1f} s CPU"
        for other_wall, other_cpu in others:
            line += f"; the other version {other_wall:.1f} s and {other_cpu:.1f} s"
            line += f", {other_wall / walls[title]:.1f} and {other_cpu / cpu:.1f} times as much"
        print(line, flush=True)
    if "one seed, large" in walls:
        print(f"one seed, large to small: {walls['one seed, large'] / walls['one seed, small']:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=96_000)
    parser.add_argument("--small", type=int, default=10_000)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--only", nargs="+", choices=["seed", "verify", "WACZ", "bag"])
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args(), Path(temporary))
