"""A harvest with its patches, and the terms under which it ran."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from archiver.collection.indexes.bodies import Bodies
from archiver.collection.layout import Collection
from archiver.crawls.control import Command, Steering, read_commands
from archiver.crawls.folder import (
    LOG,
    SETTINGS,
    crawls_of,
    is_imported_crawl,
    is_running,
    job_of,
    latest_run,
    patched_by,
    patches_of,
    pick_crawl,
    summary_of,
)
from archiver.crawls.inheritance import Inheritance, Terms, patterns_in
from archiver.crawls.machines import why_partial
from archiver.errors import ArchiverError
from archiver.policies.limits import Limits
from archiver.policies.recall import Recall
from archiver.policies.scope import Scope
from archiver.seeds import Exclusions, Seed


class RecordedCrawl:
    def __init__(self, collection: Collection, folder: Path) -> None:
        self.collection, self.folder, self.name = collection, folder, folder.name
        self.job: dict[str, Any] = job_of(folder)
        self.patches = patches_of(folder)
        self.crawls = [folder, *self.patches]

    @classmethod
    def pick(cls, collection: Collection, name: str | None) -> "RecordedCrawl":
        """A patch that is named stands for its harvest."""
        own = (crawl for crawl in crawls_of(collection) if not is_imported_crawl(crawl))
        harvests = [crawl.name for crawl in own if not patched_by(crawl)]
        folder = pick_crawl(collection, name)
        if harvest := patched_by(folder):
            folder = pick_crawl(collection, harvest if name or not harvests else harvests[-1])
        if is_imported_crawl(folder):
            raise ArchiverError(
                f"{folder.name} was imported, so its scope and what it failed to get are not known. "
                "Name another harvest, or harvest its sites anew with `archiver crawl`"
            )
        return cls(collection, folder)

    @cached_property
    def record(self) -> Terms:
        path = self.folder / SETTINGS
        if not (run := latest_run(self.folder)):
            raise ArchiverError(f"{path} is missing or empty, so the terms of that crawl are not known")
        return Terms(self.folder, self.job, run)

    @cached_property
    def bodies(self) -> Bodies:
        return Bodies(self.collection, {crawl.name for crawl in self.crawls})

    @property
    def is_refresh(self) -> bool:
        return "refresh" in self.job

    @property
    def wants_whole_sites(self) -> bool:
        """A refresh or a focused crawl chooses among the pages in scope, so the rest are not missing."""
        return not (self.is_refresh or "topic" in self.job)

    @property
    def is_html_only(self) -> bool:
        return self.record.term("content") == "html"

    @property
    def kinds(self) -> frozenset[str] | None:
        kinds = self.record.run.get("link_kinds", "all")
        return None if kinds == "all" else frozenset(kinds)

    @property
    def limits(self) -> Limits:
        return Limits(**self.record.run["limits"])

    @cached_property
    def exclusions(self) -> list[str]:
        files = self.record.exclusion_files()
        return (
            Inheritance(self.collection).exclusions() if self.is_refresh and not files else patterns_in(files)
        )

    @property
    def commands(self) -> list[Command]:
        """Those of `archiver control` that set its terms."""
        kept = ("exclude", "delay", "quota")
        return [
            command for command in read_commands(self.folder) if command.action.removeprefix("undo-") in kept
        ]

    def scope(self) -> Scope:
        is_inherited = self.is_refresh and not self.record.copy("seeds")
        scope = Inheritance(self.collection).scope() if is_inherited else self.record.scope()
        for seed in self._later_seeds():
            if seed.url not in scope.index.seeds:
                scope.add(seed)
        scope.exclusions = Exclusions(self.exclusions) or None
        scope.barred = Exclusions(Steering(self.commands).exclusions) or None
        scope.reach.recall = Recall(self.collection, scope.index, self.bodies.read)
        return scope

    def _later_seeds(self) -> Iterator[Seed]:
        """Added by a command, or through Redis, of which only the summary knows."""
        yield from Steering(read_commands(self.folder)).seeds
        yield from (Seed(seed["url"]) for seed in summary_of(self.folder).get("seeds", ()))

    def unsettled(self, crawl: Path) -> str:
        """Why the records of the harvest, or of one of its patches, cannot be relied on yet."""
        if is_running(crawl):
            return f"the crawl {crawl.name} is still running: wait until it has ended"
        if self.collection.open_warcs(crawl.name):
            return f"the crawl {crawl.name} was cut short: continue it, or repair the collection"
        if not (crawl / LOG).is_file():
            return f"the crawl {crawl.name} has no crawl.log: restore it"
        return why_partial(crawl)
