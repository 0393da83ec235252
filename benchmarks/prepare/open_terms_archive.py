"""Turns the history of an Open Terms Archive repository into a trace for `archiver refresh simulate`.

    python -m benchmarks.prepare.open_terms_archive CLONE changes.csv [--revision COMMIT]

A commit records a new version of SERVICE/DOCUMENT.md, and the first word of its subject says why.
"""

import argparse
import csv
import subprocess
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

# Each has had two wordings. A technical version comes from a new extraction of the same page.
KINDS = {
    **dict.fromkeys(["Start", "First"], "first"),
    **dict.fromkeys(["Update", "Record"], "change"),
    **dict.fromkeys(["Refilter", "Apply"], "technical"),
}


def versions(clone, revision):
    command = ["git", "-C", clone, "-c", "core.quotePath=false", "log", "--no-renames", "--name-only"]
    command += ["--format=%x00%at %s", revision, "--"]
    for commit in subprocess.check_output(command, encoding="utf-8").split("\0")[1:]:
        subject, *files = commit.splitlines()
        seconds, _, subject = subject.partition(" ")
        time = datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        if kind := KINDS.get(subject.partition(" ")[0]):
            for path in map(PurePosixPath, files):
                if len(path.parts) == 2 and path.suffix == ".md" and not path.parent.name.startswith("."):
                    yield path.parent.name, path.stem, time, kind


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--revision", default="HEAD", help="the last commit to read")
    options = parser.parse_args()
    rows = sorted(versions(options.clone, options.revision))
    with options.out.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("service", "document", "time", "kind"), *rows])
    print(f"{len(rows):,} versions of {len({row[:2] for row in rows}):,} documents")


if __name__ == "__main__":
    main()
