"""The records in a bag of some seeds. They are written anew, so that nothing about others comes along."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from archiver.collection.access import OPT_OUTS, TAKEDOWNS, Access
from archiver.collection.layout import Collection
from archiver.collection.warc.urns import page_of
from archiver.crawls.folder import CONTROL, LOG, SETTINGS, STATE, SUMMARY, copies_of, next_copy, state_of
from archiver.crawls.kept_lists import kept_exclusions, kept_seeds
from archiver.crawls.log import read_all
from archiver.crawls.opt_outs import OptOuts, write_opt_outs
from archiver.crawls.outcomes.counts import counts_of
from archiver.crawls.outcomes.recount import counts_by_seed
from archiver.crawls.outcomes.seeds import tally_outcomes
from archiver.crawls.report import announce_report
from archiver.crawls.report.replay_results import ReplayResults
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.provenance import public_document, replaced, secret_seeds
from archiver.curation.export.selection import on_any_scheme
from archiver.curation.seeds import options_of
from archiver.errors import ArchiverError
from archiver.files import write_json
from archiver.policies.limits import EVERYWHERE
from archiver.seeds import Exclusions, Seed, blank_passwords
from archiver.seeds.patterns import is_pattern, pattern_as_written
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of
from archiver.web.urls.surt import surt

Json = dict[str, Any]

_ABOUT_THE_RUN = ("format_version", "crawl", "spider", "state", "stop_reason", "started", "ended", "seconds")
_URL, _SEED = 3, 10  # fields of the log


def copy_seed_records(
    inventory: Inventory, payload: Collection, crawls: Sequence[str], seeds: Sequence[str]
) -> None:
    source = inventory.collection
    own = _Own(payload, {url for seed in seeds for url in on_any_scheme(seed)})
    folders = [source.crawls / name for name in crawls if own.copy_log(source.crawls / name)]
    for folder in folders:
        own.copy_records(folder)
    if patterns := own.matching(OptOuts(source).patterns):
        write_opt_outs(payload.root / OPT_OUTS, patterns)
    if access := Access.of(source):
        held = (page_of(url) for (url,) in inventory.db.execute("SELECT target FROM captures WHERE chosen"))
        if entries := {entry.text for url in held for entry in access.covering(surt(url))}:
            _write_lines(payload.root / TAKEDOWNS, sorted(entries))
    for folder in folders:
        own.copy_summary(folder)
    for folder in folders:
        announce_report(payload.crawls / folder.name)


class _Own:
    def __init__(self, payload: Collection, seeds: set[str]) -> None:
        self._crawls, self._seeds = payload.crawls, seeds
        hosts = set(map(host_of, seeds))
        self._targets = {EVERYWHERE, *seeds, *map(domain_of, hosts), *(h.removeprefix("www.") for h in hosts)}

    def copy_log(self, folder: Path) -> bool:
        """Returns whether the crawl has to do with these seeds."""
        lines = ((" ".join(f) + "\n").encode() for f in read_all(folder / LOG) if f[_SEED] in self._seeds)
        first, target = next(lines, b""), self._crawls / folder.name
        has_captures = Collection(self._crawls.parent).sealed_warcs(folder.name)
        if not (first or has_captures or self._rows(public_document(folder / SUMMARY).get("seeds", ()))):
            return False
        target.mkdir()
        with (target / LOG).open("xb") as log:
            log.writelines(replaced(chain([first], lines), secret_seeds(folder)))
        return True

    def copy_records(self, folder: Path) -> None:
        target = self._crawls / folder.name
        for path in copies_of(folder, "seeds"):
            if own := [seed for seed in _seeds_in(path) if seed.url in self._seeds]:
                _write_seeds(next_copy(target, "seeds", ".csv"), own)
        for path in copies_of(folder, "exclusions"):
            patterns = self.matching(kept_exclusions(path))
            _write_lines(next_copy(target, "exclusions", ".txt"), patterns)
        documents = {name: public_document(folder / name) for name in (STATE, SETTINGS, CONTROL)}
        for run in documents[SETTINGS].get("runs", ()):  # these options name sites
            run |= {name: {} for name in ("connect_to", "location_scores", "network_delays") if name in run}
            run["not_traps"] = self.matching(filter(is_pattern, run.get("not_traps", ())))
        if commands := documents[CONTROL].get("commands"):
            documents[CONTROL]["commands"] = list(self._commands(commands))
        for name, document in documents.items():
            if document:
                write_json(target / name, document)
        if replay := ReplayResults.of(folder):
            replay.of_seeds(self._seeds).save(target)

    def copy_summary(self, folder: Path) -> None:
        if not (whole := public_document(folder / SUMMARY)):
            return
        target, rows = self._crawls / folder.name, self._rows(whole["seeds"])
        own = counts_of(sum(counts_by_seed([target]).values(), Counter()))
        totals = {name: sum(row[name] for row in rows) for name in ("urls", "pages", "bytes", "pending")}
        totals = {
            **totals,
            **{name: sum((Counter(row[name]) for row in rows), Counter()) for name in ("skipped", "failed")},
            "seeds": len(rows),
            **(tally_outcomes(rows, state_of(folder)["job"]) if "outcomes" in whole["totals"] else {}),
        }
        summary = {name: whole[name] for name in _ABOUT_THE_RUN} | {"error": None, "seeds": rows}
        summary |= {"domain_stop_reasons": {}, "domains": [], "traps": [], "rejected_seeds": []}
        if patches := [name for name in whole.get("patches", ()) if (self._crawls / name).exists()]:
            summary |= {"patches": patches, "before_patches": totals | own}
        write_json(target / SUMMARY, summary | {"totals": totals})

    def matching(self, patterns: Iterable[str]) -> list[str]:
        """Those that match a URL of these seeds."""
        if not (patterns := list(patterns)):
            return []
        lines = (fields for log in self._crawls.glob(f"*/{LOG}") for fields in read_all(log))
        # A link to an excluded site is logged too, but that site's opt-out is not these seeds' affair.
        logged = (f[_URL] for f in lines if domain_of(host_of(f[_URL])) in self._targets)
        hosts = {host_of(seed).removeprefix("www.") for seed in self._seeds}
        found = set(map(Exclusions(patterns).match, chain(self._seeds, logged)))
        return [
            text
            for text in patterns
            if text in found or pattern_as_written(text).value.partition("/")[0] in hosts
        ]

    def _rows(self, seeds: Iterable[Json]) -> list[Json]:
        shown = {*self._seeds, *map(blank_passwords, self._seeds)}
        return [seed for seed in seeds if seed["url"] in shown]

    def _commands(self, commands: list[Json]) -> Iterator[Json]:
        """What they did to these seeds, and not why."""
        patterns = set(self.matching(text for one in commands for text in one["details"].get("patterns", ())))
        for command in commands:
            details = command["details"]
            kept = {
                "patterns": [text for text in details.get("patterns", ()) if text in patterns],
                "seeds": self._rows(details.get("seeds", ())),
            }
            kept = {name: items for name, items in kept.items() if name in details}
            if all(kept.values()) and details.get("target", EVERYWHERE) in self._targets:
                yield command | {"details": details | kept, "reason": ""}


def _seeds_in(path: Path) -> Iterator[Seed]:
    with suppress(ArchiverError):  # the summary still names them
        yield from (seed for seed in kept_seeds(path) if isinstance(seed, Seed))


def _write_seeds(path: Path, seeds: Sequence[Seed]) -> None:
    rows = [
        options_of(seed)
        | dict(seed.metadata)
        | {"url": blank_passwords(seed.url.removeprefix("https://") if seed.bare else seed.url)}
        for seed in seeds
    ]
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(chain(["url"], *rows))))
        writer.writeheader()
        writer.writerows(rows)


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
