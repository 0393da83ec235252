"""The counts of each seed and domain, taken again from the logs of a harvest and its patches."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from urllib.parse import unquote

from archiver.crawls.folder import LOG, job_of
from archiver.crawls.log import RENDER_CODES, read_all
from archiver.crawls.marks import Marks
from archiver.crawls.outcomes.verdict import WAITS
from archiver.frontier import labels, reasons, render_notes
from archiver.frontier.entry import EMBED, PAGE, ROBOTS, SITEMAP, Role
from archiver.frontier.recorder import names_of_refusal
from archiver.web.pages.placeholders import CHALLENGE
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

_SCHEMA = "CREATE TABLE urls (url TEXT PRIMARY KEY, seed, domain, is_held, of_seed, of_domain, urls, bytes)"
# The latest word on a URL counts, but a page that is held stays so.
_ADD = """INSERT INTO urls VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (url) DO UPDATE SET
urls = urls + excluded.urls, bytes = bytes + excluded.bytes, is_held = max(is_held, excluded.is_held),
seed = iif(is_held > excluded.is_held, seed, excluded.seed),
of_seed = iif(is_held > excluded.is_held, of_seed, excluded.of_seed),
of_domain = iif(is_held > excluded.is_held, of_domain, excluded.of_domain)"""

_CODE, _URL, _SEED = 1, 3, 10  # fields of the log

Row = tuple[str, str, str, bool, str, str, int, int]


def role_of(url: str, path: str, notes: Sequence[str]) -> Role:
    hops = path.rstrip("R")
    if hops.endswith("E") or "rule:embed" in notes:
        return EMBED
    if hops.endswith("P"):
        return ROBOTS
    # The log does not say whether a sitemap's entry that failed is a page or another sitemap.
    is_sitemap = hops.endswith("PM") or (hops.endswith("M") and url.endswith((".xml", ".xml.gz")))
    return SITEMAP if is_sitemap or "rule:sitemap" in notes else PAGE


def is_foreign(url: str, role: str, path: str, via: str, seed: str, is_broad: bool) -> bool:
    """A broad crawl goes from site to site, so there only an embed can be another party's."""
    return (
        role == EMBED and not labels.is_own(url, path, via)
        if is_broad
        else not labels.is_own(url, path, seed)
    )


def counts_by_seed(crawls: Sequence[Path]) -> dict[str, Counter[str]]:
    with closing(Recount(crawls)) as recount:
        return recount.seeds()


class Recount:
    """Spills to disk. `unreached` has the URL and the seed of what is still to fetch.

    With `only`, the counts of those seeds and their domains alone are right, and come sooner.
    """

    def __init__(
        self,
        crawls: Sequence[Path],
        unreached: Iterable[tuple[str, str]] = (),
        only: Collection[str] | None = None,
    ) -> None:
        is_broad = job_of(crawls[0]).get("spider") == "nl_broad"
        self._db = sqlite3.connect("")
        self._db.execute(_SCHEMA)
        self.is_broad, self.captures = is_broad, 0
        lines = self._lines(crawls)
        if only is not None and is_broad:
            lines = _about(only, lines)
        self._db.executemany(_ADD, filter(None, (_row(line, is_broad) for line in lines)))
        rows = (
            (url, seed, domain_of(host_of(url)), False, "pending", "pending", 0, 0) for url, seed in unreached
        )
        self._db.executemany(_ADD, rows)

    def note_waiting(self, url: str) -> None:
        query = "UPDATE urls SET of_seed = of_seed || ?1, of_domain = of_domain || ?1 WHERE url = ?2"
        self._db.execute(query, (f" {WAITS}", url))

    def seeds(self, wanted: Sequence[str] | None = None) -> dict[str, Counter[str]]:
        if wanted is None:
            return defaultdict(Counter, self._by("seed"))
        self._index("seed")
        among = "WHERE seed IN (SELECT value FROM json_each(?))"
        return defaultdict(Counter, self._by("seed", among, json.dumps(wanted)))

    def domains(self) -> Iterator[tuple[str, Counter[str]]]:
        return self._by("domain")

    def sites_of(self, seed: str) -> set[str]:
        """Its domain, those that it redirects to, and those at which it has led to a page."""
        self._index("seed")
        query = (
            "SELECT domain FROM urls WHERE seed = ? AND (instr(of_seed, 'seed/') OR of_seed LIKE 'pages%')"
        )
        return {domain_of(host_of(seed)), *(name for (name,) in self._db.execute(query, (seed,)))}

    def around(self, url: str) -> Counter[str] | None:
        """The counts of its domain, if the URL has been dealt with."""
        query = "SELECT domain FROM urls WHERE url = ? AND of_domain != 'pending'"
        if not (row := self._db.execute(query, (url,)).fetchone()):
            return None
        self._index("domain")
        return dict(self._by("domain", "WHERE domain = ?", *row))[row[0]]

    def close(self) -> None:
        self._db.close()

    def _index(self, key: str) -> None:
        self._db.execute(f"CREATE INDEX IF NOT EXISTS {key}s ON urls ({key})")

    def _lines(self, crawls: Sequence[Path]) -> Iterator[list[str]]:
        for line in chain.from_iterable(read_all(crawl / LOG) for crawl in crawls):
            self.captures += int(line[_CODE]) > 0 and line[_CODE] not in RENDER_CODES
            yield line

    def _by(self, key: str, where: str = "", *values: str) -> Iterator[tuple[str, Counter[str]]]:
        query = f"""SELECT {key}, of_{key}, count(*), sum(urls), sum(bytes) FROM urls {where}
                    GROUP BY 1, 2 ORDER BY 1"""
        with closing(self._db.execute(query, values)) as rows:
            for account, group in groupby(rows, itemgetter(0)):
                counts: Counter[str] = Counter()
                for _, names, n, urls, size in group:
                    counts.update(dict.fromkeys(names.split(), n), urls=urls, bytes=size)
                yield account, counts


def _about(seeds: Collection[str], lines: Iterable[list[str]]) -> Iterator[list[str]]:
    """A URL of theirs may have a later line under another seed."""
    domains, urls = {domain_of(host_of(seed)) for seed in seeds if seed}, Marks()
    for line in lines:
        if line[_SEED].removeprefix("-") in seeds:
            urls.update([line[_URL]])
            yield line
        elif (url := line[_URL]) in urls or ("://" in url and domain_of(host_of(url)) in domains):
            yield line


def _row(fields: list[str], is_broad: bool) -> Row | None:
    _, code, size, url, path, via, mime, _, _, _, seed, annotations = fields
    status, notes = int(code), annotations.split(",")
    path, via, seed = ("" if field == "-" else field for field in (path, via, seed))
    if "://" not in url or (status <= 0 and "other-scheme" in notes):
        return None
    if code in RENDER_CODES:
        counts = " ".join(render_notes.counts_of_line(status, notes))
        return url, seed, domain_of(host_of(url)), status > 0, counts, counts, 0, 0
    role, domain, hop = role_of(url, path, notes), domain_of(host_of(url)), len(path)
    if status > 0:
        found = labels.of_capture(url, role, path, status, mime, notes)
        names, end = (
            ["pages"] * labels.is_page(role, path, status, mime, notes),
            f"seed/status/{hop}/{status}",
        )
    else:
        reason = unquote(notes[0]).replace(" ", "%20")
        is_outside = reasons.cause_of(reason) == reasons.SCOPE and not labels.is_own(url, "L", via)
        if is_outside or reason == f"{reasons.EXCLUDED}:nofollow":
            return None  # only logged
        found = labels.of_refusal(url, role, path, seed, reason)
        names, end = (
            names_of_refusal(role, path, reason, found),
            f"seed/held/{hop}/{reasons.cause_of(reason)}",
        )
    of_domain = [*names, *(f"sign/{sign}" for sign in found)]
    if found and is_foreign(url, role, path, via, seed, is_broad):
        of_seed = [name for name in names if name.startswith(("pages", "held/"))]
        of_seed += (f"sign/{sign}" for sign in labels.as_foreign(found))
    else:
        of_seed = of_domain.copy()
    if role == PAGE and not path.strip("R"):
        is_away = path and ("rule:redirect" in notes or (status <= 0 and not labels.is_own(url, "L", seed)))
        of_seed += [end, f"seed/moved/{hop}/{url if is_away else ''}"]
        of_seed += (f"seed/sign/{hop}/{sign}" for sign in found[:1])
    is_held = 0 < status < 400 and not {labels.TRUNCATED, CHALLENGE, labels.LOST_EMBED} & {*found}
    length = int(size) if status > 0 and size.isdigit() else 0
    return url, seed, domain, is_held, " ".join(of_seed), " ".join(of_domain), status > 0, length
