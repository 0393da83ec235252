"""Time and peak memory of `archiver topics`, with its default settings, on generated links and topics.

    python -m benchmarks.topics_scale [--links 50000000] [--topics 3000000] [--folder DIR]

Exits with 1 if the command takes more than 4 GB. Data in --folder is kept, and used again.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from archiver.analysis.database import open_database

MOST_BYTES = 4_000_000_000
ROWS_PER_FILE = 1_000_000

# Raising a uniform draw to a power gives a few popular values and a long tail.
MACROS = """
CREATE MACRO draw(i, salt, most, skew) AS
    (most * pow(hash(i * 16 + salt) % 1000000007 / 1000000007, skew))::BIGINT;
CREATE MACRO host(n) AS 'www.site' || n || ['.nl', '.com', '.nl', '.org', '.co.uk', '.de'][1 + n % 6];
CREATE MACRO phrase(n) AS
    ['Museum ', 'De haven van ', 'History of the ', 'Nieuws over '][1 + n % 4] || 'Plaats' || n;
"""


def generate(folder: Path, links: int, topics: int) -> None:
    """Pages of 50 links. Half of the links leave their host: far more than on the web, and harder."""
    (folder / "links").mkdir(parents=True, exist_ok=True)
    with open_database() as db:
        db.execute(MACROS)
        for start in range(0, links, ROWS_PER_FILE):
            db.sql(f"""
                SELECT 'https://' || source || '/page/' || i // 50 AS source_url,
                       'https://' || if(i % 2 = 0, source, host(draw(i, 1, {links // 25}, 3)))
                           || '/item/' || i % 9973 AS target_url,
                       phrase(draw(i, 2, {links // 2}, 3)) AS anchor_text,
                       'a' AS kind, TIMESTAMPTZ '2014-03-01' AS crawl_time
                FROM (SELECT i, host(draw(i // 50, 0, {links // 250}, 2)) AS source
                      FROM range({start}, {min(start + ROWS_PER_FILE, links)}) rows(i))
            """).write_parquet(str(folder / "links" / f"{start}.parquet"))
        db.sql(f"SELECT phrase(i * 7) FROM range({topics}) rows(i)").write_csv(
            str(folder / "topics.txt"), header=False
        )


def measure(folder: Path) -> int:
    command = [sys.executable, "-c", "from archiver.cli import main; main()", "topics", "--json"]
    command += ["--links", f"made={folder / 'links'}", "--topics", f"made={folder / 'topics.txt'}"]
    started = time.monotonic()
    with tempfile.TemporaryFile() as output:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
        if status:
            sys.exit("archiver topics failed")
        output.seek(0)
        made = json.load(output)["datasets"]["made"]
    peak, coverage = usage.ru_maxrss * 1024, made["coverage"]["made"]
    print(f"{made['stages']['records']:,} rows, {made['links']:,} distinct external links")
    print(f"{made['anchors']:,} anchors, {made['target_hosts']:,} target hosts")
    print(f"{coverage['found']:,} of {coverage['of']:,} topics found")
    print(f"{time.monotonic() - started:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
    print(f"peak RSS {peak / 1e9:.2f} GB, {peak / MOST_BYTES:.0%} of the 4 GB allowed")
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=50_000_000)
    parser.add_argument("--topics", type=int, default=3_000_000)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)) / f"{options.links}-{options.topics}"
        if not (folder / "topics.txt").exists():
            generate(folder, options.links, options.topics)
        sys.exit(measure(folder) > MOST_BYTES)


if __name__ == "__main__":
    main()
