"""The four reports of Heritrix 3 that libraries' tools read."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from archiver.crawls.report.totals import FRESH, NOT_MODIFIED, PENDING, SAME_DIGEST, LogTotals
from archiver.files import output_file
from archiver.frontier import reasons

HOSTS_HEADER = (
    "[#urls] [#bytes] [host] [#robots] [#remaining] [#novel-urls] [#novel-bytes] "
    "[#dup-by-hash-urls] [#dup-by-hash-bytes] [#not-modified-urls] [#not-modified-bytes]"
)
_SEEDS = """SELECT first.code, first.seed, next.url FROM hops first
LEFT JOIN hops next ON next.seed = first.seed AND next.hop = 1 AND first.code BETWEEN 300 AND 399
WHERE first.hop = 0 ORDER BY first.code > 0, first.code DESC, first.seed"""


def hosts(log: LogTotals) -> Iterator[tuple[int, int, str]]:
    """Rows of the hosts report, largest first."""

    def total(column: str, *kinds: str) -> str:
        return f"sum({column} * (kind IN ({', '.join(map(repr, kinds))})))"

    stored = (FRESH, SAME_DIGEST, NOT_MODIFIED)
    columns = [
        total("urls", *stored),
        "sum(bytes)",
        "host",
        total("urls", reasons.DISALLOWED),
        total("urls", PENDING),
    ]
    columns += (total(column, kind) for kind in stored for column in ("urls", "bytes"))
    return log.db.execute(f"SELECT {', '.join(columns)} FROM hosts GROUP BY host ORDER BY 1 DESC, host")


def write_heritrix(log: LogTotals, untried: Iterable[str], folder: Path) -> None:
    seeds = (
        (code, "CRAWLED" if code > 0 else "NOTCRAWLED", seed, *filter(None, [target]))
        for code, seed, target in chain(((0, url, None) for url in untried), log.db.execute(_SEEDS))
    )
    reports: dict[str, tuple[str, Iterable[Iterable[object]]]] = {
        "seeds": ("[code] [status] [seed] [redirect]", seeds),
        "hosts": (HOSTS_HEADER, ((*row, "") for row in hosts(log))),  # Heritrix ends these with a space
        "mimetype": (
            "[#urls] [#bytes] [mime-types]",
            ((n, log.type_bytes[mime], mime) for mime, n in log.types.most_common()),
        ),
        "responsecode": ("[#urls] [rescode]", ((n, code) for code, n in log.statuses.most_common())),
    }
    for name, (header, rows) in reports.items():
        with output_file(folder / f"{name}-report.txt") as file:
            file.write(f"{header}\n")
            file.writelines(" ".join(map(str, row)) + "\n" for row in rows)
