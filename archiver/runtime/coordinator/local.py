"""What happens once on a machine, however many workers it has: seeding, progress, limits, the summary."""

import asyncio
import hashlib
import json
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from archiver import __version__
from archiver.collection.times import utc_now
from archiver.crawls import seeding
from archiver.crawls.folder import SHARED_EXCLUSIONS
from archiver.crawls.packing import send_seeds
from archiver.crawls.report import announce_report
from archiver.crawls.shared_scope import command_values, exclusion_values, share_list
from archiver.crawls.summary import FINAL_REASONS, describe
from archiver.errors import ArchiverError
from archiver.frontier import reasons
from archiver.frontier.store import Batch
from archiver.runtime.coordinator.base import TRIAL_FETCHES, Coordinator, Ending
from archiver.runtime.coordinator.command_watch import CommandWatch
from archiver.runtime.coordinator.console import Console
from archiver.runtime.coordinator.redis_seeds import FEED_INTERVAL, RedisSeeds
from archiver.runtime.coordinator.summary import write_summary
from archiver.runtime.failures import explain
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.runtime.setup.stores import totals_in
from archiver.seeds import without_passwords
from archiver.terminal import counted
from archiver.web.http.credentials import without_secrets

REJECTED_SHOWN = 20
SAVE_INTERVAL = 30.0
PATIENCE_WHEN_STOPPING = 10.0
LOST = "Redis has lost this crawl. Turn its persistence on; a worker with the seeds then starts it again"


class LocalCoordinator(Coordinator):
    def __init__(self, setup: CrawlSetup, console: Console) -> None:
        self._setup, self._console, state = setup, console, setup.crawl.state
        self._mode = setup.mode
        self._seconds_before = 0.0 if state["finished"] else state.get("seconds", 0.0)
        self._started = self._saved = time.monotonic()
        self._totals: Mapping[str, float] = {}
        self._feeds: list[asyncio.Task[None]] = []
        self._is_announced = self._is_prepared = False
        self._commands = CommandWatch(setup, self.say, self.stop)
        self._redis_seeds = RedisSeeds(setup, setup.redis_store, self.say) if setup.redis_store else None
        self._mode.open(setup.crawl, setup.store, self.say)

    def say(self, text: str) -> None:
        self._console.say(text)

    def stop(self, reason: str) -> None:
        super().stop(reason)
        self._setup.store.hurry(PATIENCE_WHEN_STOPPING)

    @property
    def seconds(self) -> float:
        """How long the crawl has run, resumes included."""
        return self._seconds_before + time.monotonic() - self._started

    async def prepare(self) -> None:
        setup, store = self._setup, self._setup.store
        await store.open()
        before = await store.values("rules/")
        if self._is_prepared and not before:
            self._is_prepared = False
            raise ArchiverError(LOST)
        await self._check_terms(before)
        await self._check_logins()
        if before and setup.seeds:
            await seeding.refuse_lost_seeds(setup.seeds, setup.scope, store)
        if not self._is_announced:
            self._begin()
        if setup.exclusions is not None:
            await store.commit(Batch(values=exclusion_values(setup.exclusions)))
        if setup.commands:
            await store.commit(Batch(values=command_values(setup.commands)))
        await setup.shared.refresh()
        await self._commands.open()
        await self._queue_work(before)
        is_first = not self._feeds
        if is_first:
            await self._mode.prepare()
            self._feeds.append(asyncio.ensure_future(self._run_mode()))
        self._is_prepared = True
        await self._use_shared_start()
        if is_first and self._redis_seeds:
            await self._await_seeds(self._redis_seeds)
            self._feeds.append(asyncio.ensure_future(self._redis_seeds.run()))

    def report(self, totals: Mapping[str, float], remark: str) -> None:
        self._totals = totals
        self._started += self._commands.tick()
        self._console.progress(totals, self.seconds, remark or self._mode.remark())
        for task in self._feeds:
            if task.done():
                task.result()
        if (limit := self._setup.options.max_duration) and self.seconds >= limit:
            self.stop("time")
        if time.monotonic() - self._saved > SAVE_INTERVAL:
            self._saved = time.monotonic()
            self._save()

    async def conclude(self, ending: Ending) -> str:
        self._console.end_progress()
        for task in self._feeds:
            task.cancel()
        setup, failure = self._setup, ending.failure
        reason = "failed" if failure else ending.reason
        setup.store.hurry(0 if failure else PATIENCE_WHEN_STOPPING)
        outcome: dict[str, Any] = {
            "crawl": setup.crawl.name,
            "state": "failed",
            "stop_reason": "failed",
            "error": failure,
        }
        try:
            if self._is_prepared:
                await self._mode.conclude(reason in FINAL_REASONS)
                summary = await write_summary(setup, self.seconds, reason, failure)
                self._save(finished=reason in FINAL_REASONS)
                outcome = {key: summary[key] for key in (*outcome, "totals")}
                outcome["totals"] = summary["totals"] | {"folder": str(setup.crawl.folder.resolve())}
                for line in describe(summary, ending.errors, setup.crawl.folder):
                    self.say(line)
                del summary  # the report reads its own, and a long list's is large
                self.say(f"  {announce_report(setup.crawl.folder)}")
        except (OSError, sqlite3.Error, ArchiverError) as error:
            outcome["error"] = failure or explain(error)
        self._console.log(f"archiver-summary {json.dumps(outcome)}")  # what a scheduler reads through scrapyd
        return outcome["error"] or ""

    def _save(self, **more: object) -> None:
        """With the exclusions that another machine gave, so that a refresh here obeys them without it."""
        setup = self._setup
        if setup.redis and setup.exclusions is None and not setup.plan.picks_urls and setup.shared.patterns:
            more[SHARED_EXCLUSIONS] = setup.shared.patterns
        setup.crawl.update(seconds=round(self.seconds, 1), **more)

    async def _run_mode(self) -> None:
        await self._mode.feed()
        if self._setup.plan.picks_urls:
            self.stop("finished")

    async def _queue_work(self, before: dict[str, str]) -> None:
        """Queue the seeds, and give held URLs a new look if the rules have changed since the last run."""
        setup, store, picks_urls = self._setup, self._setup.store, self._setup.plan.picks_urls
        rules = before | {
            "rules/all": self._rules_digest(),
            "rules/terms": self._terms(),
            "rules/limits": self._limits(),
        }
        if (seeds := setup.seeds) and not picks_urls and before.get("rules/seeds") != seeds.digest:
            rules["rules/seeds"] = seeds.digest
            if setup.redis:
                await share_list(store, seeds.digest, setup.scope.index.seeds.values())
            await send_seeds(store, seeds.lines())
        totals = await totals_in(store)
        is_retry = setup.options.retries_failed and not self._is_prepared
        has_begun = picks_urls or totals.get("seeds/captured") or totals.get("pending")
        if before and (is_retry or not has_begun):
            await seeding.reconsider(store, reasons.REVISABLE | reasons.FAILURES)
        elif before and before != rules and not picks_urls:
            await seeding.reconsider(store, reasons.REVISABLE)
        await store.commit(
            Batch(values={name: value for name, value in rules.items() if before.get(name) != value})
        )

    async def _await_seeds(self, feed: RedisSeeds) -> None:
        store, has_said = self._setup.store, False
        while not self.stop_reason:
            await feed.take()
            if (
                not (self._setup.plan.follows_links and self._setup.plan.needs_seeds)
                or await store.value("rules/seeds")
                or await store.value("fed")
            ):
                return
            if not has_said:
                self.say(f"Waiting for seeds: LPUSH {feed.key} URL, or start a worker with -a seeds=FILE.")
                has_said = True
            await self._setup.shared.refresh()
            self.report({}, "")
            await asyncio.sleep(FEED_INTERVAL)

    # The start

    def _terms(self) -> str:
        return f"order={self._setup.order or self._setup.plan.order}"

    def _limits(self) -> str:
        options = self._setup.options
        return repr((self._setup.plan.terms, options.limits, options.trap_patience, options.not_traps))

    async def _use_shared_start(self) -> None:
        """On Redis, max_duration counts from the start of the first machine, whenever this one joins."""
        store, limit = self._setup.store, self._setup.options.max_duration
        if limit and self._setup.redis:
            if not (started := await store.value(name := f"started/{limit}")):
                await store.commit(Batch(values={name: (started := str(time.time()))}))
            self._seconds_before, self._started = time.time() - float(started), time.monotonic()
            self.report({}, "")

    async def _check_terms(self, before: Mapping[str, str]) -> None:
        if before.get("rules/limits", self._limits()) != self._limits():
            if self._setup.redis and await self._setup.store.live_workers():
                raise ArchiverError(
                    f"the workers of the crawl {self._setup.crawl.name} have another scope or limits: "
                    "join with the same arguments and settings, or stop them first"
                )
            self.say("The scope or the limits differ from the last run's, and now hold for the whole crawl.")
        if (terms := before.get("rules/terms", self._terms())) != self._terms():
            raise ArchiverError(
                f"the crawl {self._setup.crawl.name} was started with {terms}: join it that way"
            )

    async def _check_logins(self) -> None:
        """A worker without them would archive what outsiders get."""
        setup = self._setup
        if setup.sessions:
            await setup.store.commit(Batch(values={"has-logins": "yes"}))
        elif await setup.store.value("has-logins"):
            raise ArchiverError(f"the crawl {setup.crawl.name} has logins: join it with -a logins=FILE")

    def _rules_digest(self) -> str:
        options, setup = self._setup.options, self._setup
        traps = (options.trap_patience, options.not_traps)
        rules = (setup.shared.patterns, options.limits, options.allow_networks, traps, setup.plan.terms)
        commands = "".join(command.id for command in setup.shared.steering.commands)
        return hashlib.sha256((repr(rules) + commands).encode()).hexdigest()

    def _begin(self) -> None:
        setup, options, crawl = self._setup, self._setup.options, self._setup.crawl
        self._is_announced = True
        if options.metrics:
            from archiver.runtime.coordinator.metrics import serve_metrics

            serve_metrics(options.metrics, crawl.name, lambda: self._totals)
        self._announce()
        crawl.update(job=setup.job, order=setup.order, finished=False)
        if setup.seeds and not setup.seeds.is_cached:
            with without_passwords(setup.seeds.path) as seeds:
                crawl.keep_copy(seeds, "seeds")
            setup.seeds.write_cache(crawl.folder)
        if options.exclusions:
            crawl.keep_copy(options.exclusions, "exclusions")
        used: dict[str, Any] = asdict(options)
        used["headers"] = without_secrets(options.headers)
        used["network_delays"] = {str(network): delay for network, delay in options.network_delays.items()}
        used["proxy"] = options.proxy.public_setting
        used["fetch_limits"] = options.fetch_limits._asdict()
        used["link_kinds"] = "all" if setup.plan.kinds is None else sorted(setup.plan.kinds)
        crawl.record_run({"started": utc_now(), "version": __version__, "terms": setup.plan.terms, **used})

    def _announce(self) -> None:
        crawl, seeds = self._setup.crawl, self._setup.seeds
        verb = "Joining" if self._setup.redis else "Starting" if crawl.is_new else "Continuing"
        what = f" with {counted(seeds.count, 'seed')} from {seeds.path}" if seeds else ""
        self.say(f"{verb} the crawl {crawl.name}{what}.")
        if seeds:
            for note in seeds.notes:
                self.say(f"In the seed list, {note}")
            for rejected in seeds.rejected[:REJECTED_SHOWN]:
                self.say(f"Left out line {rejected.line}, {rejected.text}: {rejected.reason}")
            if seeds.rejected_count > REJECTED_SHOWN:
                self.say(f"Left out {seeds.rejected_count:,} lines in all; `archiver seeds` lists them.")
        for line in self._setup.options.proxy.describe():
            self.say(line)
        if self._setup.concurrency < self._setup.options.concurrency:
            self.say(f"The limit on open files (ulimit -n) allows {self._setup.concurrency} fetches at once.")
        if not self._setup.options.contact:
            self.say(
                f"This is a trial, which stops after {TRIAL_FETCHES:,} fetches. For a real crawl, "
                "tell site owners who you are: -s ARCHIVER_CONTACT=URL"
            )
