"""The scope, limits and opt-outs that a refresh takes over from a collection's earlier crawls."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from archiver.collection.layout import Collection, is_imported
from archiver.crawls.control import Command, Steering, read_commands
from archiver.crawls.folder import SETTINGS, SHARED_EXCLUSIONS, copies_of, crawls_of, latest_run, state_of
from archiver.crawls.kept_lists import kept_exclusions, kept_seeds
from archiver.crawls.seeding import SeedFile
from archiver.errors import ArchiverError
from archiver.frontier.unqueued import url_in
from archiver.policies.held import HeldScope
from archiver.policies.national import NationalScope
from archiver.policies.scope import Scope
from archiver.seeds import Seed
from archiver.seeds.patterns import is_pattern
from archiver.web.http.credentials import is_secret

_PAUSES = {
    "DOWNLOAD_DELAY": "delay",
    "ARCHIVER_DELAY_FACTOR": "delay_factor",
    "ARCHIVER_RETRY_DELAY": "retry_delay",
}


class Terms(NamedTuple):
    """The terms under which a crawl ran."""

    folder: Path
    job: dict[str, Any]
    run: dict[str, Any]  # its latest, as in settings.json

    def term(self, name: str) -> str:
        return str(dict(term.partition("=")[::2] for term in self.run.get("terms", ())).get(name, ""))

    @property
    def render(self) -> str:
        return str(self.run.get("render", "never"))

    @property
    def logins(self) -> list[Path]:
        return [*map(Path, self.run.get("logins", ()))]

    def copy(self, stem: str) -> Path | None:
        """The latest version of an input file."""
        return next(reversed(copies_of(self.folder, stem)), None)

    def seeds(self) -> Iterator[Seed]:
        """Those that it chose from its seed list."""
        copy, chosen = self.copy("seeds"), self.job.get("frequency")
        for seed in kept_seeds(copy) if copy else ():
            if isinstance(seed, Seed) and (not chosen or seed.frequency in chosen):
                yield seed

    def seed_urls(self) -> Iterator[str]:
        """Those of `seeds`, which the crawl's folder may have ready."""
        listed = self._read_list()[1]
        return map(url_in, listed.lines() if listed else ())

    def scope(self) -> Scope:
        return self._read_list()[0]

    def _read_list(self) -> tuple[Scope, SeedFile | None]:
        scope = NationalScope(tuple(tlds.split(","))) if (tlds := self.term("tlds")) else Scope()
        copy, chosen = self.copy("seeds"), self.job.get("frequency") or ()
        return scope, SeedFile(kept_seeds(copy), scope, chosen, self.folder) if copy else None

    def exclusion_files(self) -> list[Path]:
        """The list as it was used, and its original, to which more may have been added since."""
        if not (copy := self.copy("exclusions")):
            return []
        original = Path(self.run.get("exclusions") or copy)
        return [copy, original] if original.is_file() else [copy]

    def limits(self) -> dict[str, Any]:
        """As settings."""
        run = self.run
        return {
            "DEPTH_LIMIT": run["limits"]["depth"] or 0,
            "ARCHIVER_DOMAIN_MAX_PAGES": run["limits"]["domain_pages"],
            "ARCHIVER_DOMAIN_MAX_BYTES": run["limits"]["domain_bytes"],
            "ARCHIVER_TRAP_PATIENCE": run["trap_patience"],
            "ARCHIVER_NOT_TRAPS": list(filter(is_pattern, run["not_traps"])) or None,  # checked as input is
            "ARCHIVER_OBEY_NOFOLLOW": run["obeys_nofollow"],
            "DOWNLOAD_MAXSIZE": run["fetch_limits"]["max_size"],
            "DOWNLOAD_TIMEOUT": run["fetch_limits"]["total_time"],
        }


class Inheritance:
    """Of each job only the latest crawl counts, so a seed that has left its list is not refreshed."""

    def __init__(self, collection: Collection | None) -> None:
        self._root = collection.root if collection else None
        self._has_imports = bool(collection and any(map(is_imported, collection.sealed_warcs())))
        crawls = _earlier_crawls(collection) if collection else []
        latest: dict[str, Terms] = {}
        for crawl in sorted(crawls, key=lambda crawl: crawl.run["started"]):
            if "refresh" not in crawl.job:
                latest[json.dumps(crawl.job, sort_keys=True)] = crawl
            elif crawl.copy("exclusions"):
                latest["refresh"] = crawl
        self._all = sorted(latest.values(), key=lambda crawl: crawl.run["started"])[::-1]
        self._harvests = [crawl for crawl in self._all if "refresh" not in crawl.job]

    @property
    def is_html_only(self) -> bool:
        return bool(self._harvests) and all(crawl.term("content") == "html" for crawl in self._harvests)

    @property
    def names(self) -> list[str]:
        return sorted(crawl.folder.name for crawl in self._harvests)

    @property
    def render(self) -> str:
        return self._harvests[0].render if self._harvests else "never"

    def settings(self) -> dict[str, Any]:
        """The limits and headers of the latest harvest, and of each pause the longest that any had."""
        if not self._harvests:
            return {}
        runs = [crawl.run for crawl in self._harvests]
        networks = {network for run in runs for network in run["network_delays"]}
        return {
            **self._harvests[0].limits(),
            **self._identity(),
            **{name: max(run[key] for run in runs) for name, key in _PAUSES.items()},
            "CONCURRENT_REQUESTS": min(run["concurrency"] for run in runs),
            "ARCHIVER_IP_DELAY": {
                "default": max(run["address_delay"] for run in runs),
                **{
                    network: max(run["network_delays"].get(network, run["address_delay"]) for run in runs)
                    for network in networks
                },
            },
        }

    def _identity(self) -> dict[str, Any]:
        """Sites choose a language by our headers, and robots.txt rules by our name."""
        latest = self._harvests[0]
        headers = {name: value for name, value in latest.run["headers"].items() if not is_secret(name)}
        if latest.term("content") == "html" and not self.is_html_only:
            headers.pop("Accept", None)
        agent = headers.pop("User-Agent").removesuffix(f" (+{latest.run['contact']})")
        is_default = agent.startswith("Mozilla/5.0 (compatible; archiver/")
        return {"DEFAULT_REQUEST_HEADERS": headers, "USER_AGENT": None if is_default else agent}

    def secret_headers(self) -> set[str]:
        """The names of those that the harvests sent. Their values are not kept."""
        return {name for crawl in self._harvests for name in crawl.run["headers"] if is_secret(name)}

    def logins(self) -> list[Path]:
        return list(dict.fromkeys(path for crawl in self._harvests for path in crawl.logins))

    def exclusions(self) -> list[str]:
        own = patterns_in(file for crawl in self._all for file in crawl.exclusion_files())
        shared = (text for crawl in self._all for text in state_of(crawl.folder).get(SHARED_EXCLUSIONS, ()))
        return list(dict.fromkeys([*own, *shared]))

    def commands(self) -> list[Command]:
        """The harvests' exclusions and delays from `archiver control`. Of two delays, the longer holds."""
        given = [
            c
            for at in self._harvests
            for c in Steering(read_commands(at.folder)).inherited_by_later_crawls(at.folder.name)
        ]
        delays = sorted((c for c in given if c.action == "delay"), key=lambda c: c.details["seconds"])
        longest = {command.details["target"]: command for command in delays}
        return [*(command for command in given if command.action != "delay"), *longest.values()]

    def scope(self, may_be_empty: bool = False) -> Scope:
        suffixes = {suffix for crawl in self._harvests for suffix in crawl.term("tlds").split(",") if suffix}
        scope = NationalScope(tuple(sorted(suffixes))) if suffixes else Scope()
        for crawl in self._harvests:
            own = crawl.scope().index
            for url, seed in own.seeds.items():
                if url not in scope.index.seeds:
                    scope.index.add(seed, own.extents[url])
        if not (suffixes or scope.index.seeds or may_be_empty):
            if self._has_imports:
                return HeldScope()
            raise ArchiverError(
                f"no crawl in {self._root} has left its seed list: give one with -a seeds=FILE"
            )
        return scope


def patterns_in(files: Iterable[Path]) -> list[str]:
    return list(dict.fromkeys(text for file in files for text in kept_exclusions(file)))


def _earlier_crawls(collection: Collection) -> list[Terms]:
    crawls = []
    for folder in crawls_of(collection, SETTINGS):
        state = state_of(folder)
        if state and "patches" not in state["job"]:  # a patch has no terms of its own
            if not (run := latest_run(folder)):
                raise ArchiverError(f"{folder / SETTINGS} is damaged: it has no runs")
            crawls.append(Terms(folder, state["job"], run))
    return crawls
