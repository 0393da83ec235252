"""Divides what `qa` says of a harvest into results, one for each decision that a curator makes."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext_noop

from archiver.collection.access import Access
from archiver.collection.layout import Collection
from archiver.collection.renderings.stored import Place, renderings_of
from archiver.crawls.control import Steering
from archiver.crawls.gaps.states import ABSENT, ELSEWHERE, KEPT_OUT, MISSING
from archiver.crawls.outcomes.verdict import COMPLETE, INCOMPLETE, LIMITS, SOUND
from archiver.crawls.recorded import RecordedCrawl
from archiver.curation.overview.document import NO_VERDICT, overview_of
from archiver.curation.qa.check import Thresholds, check
from archiver.curation.seeds import options_of
from archiver.frontier.labels import UNREAD
from archiver.frontier.reasons import cause_of
from archiver.policies.limits import EVERYWHERE
from archiver.ui.harvests.models import Harvest, Kind
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

BY_SEED = (Kind.SITES, Kind.TRIAL)
LISTED = 25  # URLs of each result and cause
MOST_UNTOUCHED = 100  # of the seeds that a harvest never came to; the others are only counted
NO_VERDICT_SEVERITY, CHANGE, GAP, LOSS, UNCHECKED = 0.5, 1, 2, 3, 4

_COUNTS = ("pages", "embeds", "missing_pages", "missing_embeds", "absent", "kept_out", "dead_elsewhere")
_SOME_FAIL = gettext_noop("Starting addresses that fail the check: %(failed)s of %(all)s.")
_NONE_FAILS = gettext_noop("Every starting address passes the check.")
_DOUBT = gettext_noop("The records of this harvest are not complete, so the verdict is uncertain.")

Row = dict[str, Any]


@dataclass
class Assessment:
    seed: str = ""
    outcome: str = ""
    finding: str = ""
    failures: list[str] = field(default_factory=list)
    severity: float = 0
    urls: int = 0
    size: int | None = None
    figures: Row = field(default_factory=dict)
    listed: list[Row] = field(default_factory=list)
    rendering: Place | None = None


def assess(harvest: Harvest) -> tuple[str, list[Assessment]]:
    """The verdict, and the results."""
    collection = Collection.open(harvest.root)
    if harvest.kind == Kind.IMPORTED:
        return "unknown", [_imported(overview_of(collection, harvest.folder), harvest.size)]
    recorded = RecordedCrawl.pick(collection, harvest.crawl)
    whole, results = _Whole(), []
    if harvest.kind in BY_SEED:
        document = check(recorded, Thresholds(), listed_of_seed=LISTED, tell=whole.add)
        results = list(_by_seed(document, recorded))
    else:
        document = check(recorded, Thresholds(), most_seeds=0, most_untouched=MOST_UNTOUCHED, tell=whole.add)
    results = results or [whole.assessment(document)]
    for result in results if document["doubts"] else ():
        result.failures = [*result.failures, _DOUBT]
        result.severity = max(result.severity, GAP)
        result.figures["doubts"] = document["doubts"]
    return document["verdict"], results


def unchecked(cause: str) -> Assessment:
    finding = gettext_noop("This harvest could not be checked.")
    return Assessment(finding=finding, failures=[cause], severity=UNCHECKED, figures={"is_unchecked": True})


def _by_seed(document: Row, recorded: RecordedCrawl) -> Iterator[Assessment]:
    index, renderings = recorded.scope().index, _renderings(recorded)
    quotas = Steering(recorded.commands).quotas
    listed = defaultdict(list)
    for row in _lacking(document):
        listed[row["seed"]].append(row)
    for seed in document["seeds"]:
        if url := seed["url"]:  # a URL that was patched in may belong to no seed
            terms = options_of(index.seeds[url]) | {"scope": index.extents[url]} if url in index.seeds else {}
            targets = (url, domain_of(host_of(url)), EVERYWHERE) if quotas else ()
            commanded = sorted({f"max_{kind}" for target in targets for kind in quotas.get(target, ())})
            yield Assessment(
                *(url, seed["outcome"], seed["finding"], seed["failures"], _severity(seed)),
                *(seed["totals"]["urls"], seed["totals"]["bytes"]),
                figures=seed | {"terms": terms, "commanded": commanded},
                listed=_few(listed[url]),
                rendering=renderings.get(url),
            )


class _Whole:
    """Adds up the seeds one by one, since a national harvest has millions."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._outcomes: Counter[str] = Counter()  # of those that fail
        self._now, self._earlier = _Sum(), _Sum()
        self._worst: list[Row] = []
        self._severity = 0.0
        self._shown = (False, False, "")  # of the seed whose page is shown: one that passes, if any does

    def add(self, seed: Row, times: int) -> None:
        for name in _COUNTS:
            self._counts[name] += seed[name] * times
        self._now.add(seed["totals"], times)
        if seed["previous"]:
            self._earlier.add(seed["previous"], 1)
        self._shown = max(self._shown, (bool(seed["url"]), not seed["failures"], seed["url"]))
        if seed["failures"]:
            self._outcomes[seed["outcome"]] += times
            self._severity += _severity(seed) * times
            insort(self._worst, seed, key=lambda seed: (-_severity(seed), seed["url"]))
            del self._worst[2 * LISTED :]

    def assessment(self, document: Row) -> Assessment:
        failed, checked, url = document["seeds_failed"], document["seeds_checked"], self._shown[-1]
        outcomes, totals = self._outcomes.most_common(), self._now.row()
        finding = _SOME_FAIL % {"failed": f"{failed:,}", "all": f"{checked:,}"}
        return Assessment(
            outcome=outcomes[0][0] if outcomes else COMPLETE if url else "",
            finding=finding if failed else _NONE_FAILS if url else "",
            failures=[finding] if failed else [],
            severity=self._severity / checked if failed else 0,
            urls=totals["urls"],
            size=totals["bytes"],
            figures={name: self._counts[name] for name in _COUNTS}
            | {
                "url": url,
                "totals": totals,
                "previous": self._earlier.row() if self._earlier.crawls else None,
                "outcomes": outcomes,
                "failing": [
                    {name: seed[name] for name in ("url", "outcome", "finding")} for seed in self._worst
                ],
            },
            listed=_few(_lacking(document)),
        )


class _Sum:
    def __init__(self) -> None:
        self.crawls: Counter[str] = Counter()
        self._sums = dict.fromkeys(("urls", "bytes", "errors"), 0)

    def add(self, totals: Row, times: int) -> None:
        self.crawls[totals["crawl"]] += times
        for name in self._sums:
            self._sums[name] += (totals[name] or 0) * times

    def row(self) -> Row:
        return self._sums | {"crawl": max(self.crawls, key=self.crawls.__getitem__, default="")}


def _imported(overview: Row, size: int) -> Assessment:
    urls, gaps = overview["totals"]["urls"], overview["gaps"]
    return Assessment(
        finding=NO_VERDICT,
        severity=NO_VERDICT_SEVERITY,
        urls=urls,
        size=size,
        figures={
            "url": next((f"http://{host}/" for host in overview["hosts"] if host), ""),
            "totals": {"urls": urls, "bytes": size, "errors": None},
            "missing_embeds": gaps["missing_embeds"],
        },
        listed=_few(row | {"state": MISSING, "reason": "not-imported"} for row in gaps["missing"]),
    )


def _severity(seed: Row) -> float:
    """A site that was lost comes before one with gaps, and of those the one that lacks most comes first."""
    if not seed["failures"]:
        return 0
    if seed["outcome"] not in (*SOUND, *LIMITS, INCOMPLETE, "pending"):
        return LOSS + 1 / (2 + int(seed["pages"]))
    lacking = seed["missing_pages"] + seed["missing_embeds"] + seed["kept_out"] * (seed["outcome"] in LIMITS)
    share: float = lacking / (lacking + seed["totals"]["urls"] + 1)
    return (CHANGE if seed["outcome"] in SOUND else GAP) + share


def _lacking(document: Row) -> Iterator[Row]:
    for state in (MISSING, UNREAD, KEPT_OUT, ABSENT, ELSEWHERE):
        yield from (row | {"state": state} for row in document[state])


def _few(rows: Iterable[Row]) -> list[Row]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["state"], cause_of(row["reason"])].append(row)
    return [row for group in groups.values() for row in group[:LISTED]]


def _renderings(recorded: RecordedCrawl) -> dict[str, Place]:
    """Of each seed's own page, or else its first. Takedowns count when it is shown, as they can be lifted."""
    places: dict[str, Place] = {}
    for each in renderings_of(recorded.collection, [crawl.name for crawl in recorded.crawls], Access()):
        if each.has_screenshot and (each.info.seed not in places or each.info.url == each.info.seed):
            places[each.info.seed] = each.place
    return places
