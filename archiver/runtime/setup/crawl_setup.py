"""What each process of a run holds: the options, scope and mode, the crawl's folder and its store."""

import socket
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from archiver.collection.layout import Collection, check_crawl_name
from archiver.crawls.folder import Crawl, continued, latest_run
from archiver.crawls.kept_lists import seeds_for
from archiver.crawls.opt_outs import OptOuts
from archiver.crawls.seeding import SeedFile
from archiver.crawls.shared_scope import SharedScope
from archiver.errors import ArchiverError
from archiver.fetch.descriptors import most_fetches
from archiver.fetch.dns import Resolver
from archiver.frontier.counters import Counters
from archiver.frontier.store import Store
from archiver.frontier.stores.sqlite import SqliteStore
from archiver.logins.login import read_logins
from archiver.logins.sessions import Sessions
from archiver.policies.orders import make_policy
from archiver.policies.policy import Policy
from archiver.policies.rules import CrawlRules
from archiver.policies.traversal import DepthFirst
from archiver.runtime.setup.chromium import check_chromium
from archiver.runtime.setup.options import read_options
from archiver.runtime.setup.plan import OWN_REQUESTS, CrawlPlan
from archiver.runtime.setup.stores import redis_settings, redis_store
from archiver.runtime.setup.values import need_file
from archiver.seeds import read_exclusions


class CrawlSetup:
    def __init__(self, crawler: Crawler, joined: str | None = None) -> None:
        """`joined` names the crawl that this process's parent has locked.

        Whatever can be refused is checked before anything is written.
        """
        spider = crawler.spider
        assert spider
        self.plan: CrawlPlan = spider.plan() if hasattr(spider, "plan") else OWN_REQUESTS
        settings = self.plan.settings or crawler.settings
        self.redis = redis_settings(settings)
        needs_seeds = self.plan.needs_seeds and not self.redis  # which may hold them
        self.options = options = read_options(
            spider, settings, self.plan.follows_links, needs_seeds, self.plan.render
        )
        check_chromium(options)
        self.concurrency = min(options.concurrency, most_fetches())
        self.resolver = Resolver(options.allow_networks, options.connect_to, proxies=options.proxy)
        if options.crawl:
            check_crawl_name(options.crawl)
        elif self.redis:
            raise ArchiverError("with REDIS_URL, name the crawl that the workers share: -a crawl=NAME")
        self.exclusions = self.plan.exclusions
        if options.exclusions:
            self.exclusions = read_exclusions(need_file(options.exclusions, "the exclusion list"))
        self._read_logins(options.logins or self.plan.logins, settings)
        self.scope = self.plan.scope()
        self.job = {
            "spider": options.spider,
            "seeds": str(options.seeds.resolve()) if options.seeds else None,
            "frequency": list(options.frequencies),
            "store": "redis" if self.redis else "sqlite",
            **self.plan.job,
        }
        self.seeds: SeedFile | None = None
        if options.seeds:
            folder = continued(Collection(options.collection.absolute()), joined or options.crawl, self.job)
            listed = seeds_for(folder, need_file(options.seeds, "the seed list"))
            self.seeds = SeedFile(listed, self.scope, options.frequencies, folder)
        self.mode = self.plan.mode(options, self.scope, self.seeds)
        self._check_order(options.order)
        self.redis_store = (
            redis_store(self.redis, options.spider, options.crawl or "") if self.redis else None
        )
        collection = Collection.create(options.collection)
        opt_outs = OptOuts(collection)
        self.crawl = (
            Crawl(collection, joined) if joined else Crawl.acquire(collection, options.crawl, self.job)
        )
        if not getattr(spider, "render", None):  # a resume goes on as the last run did
            self.options = replace(
                options, render=latest_run(self.crawl.folder).get("render", options.render)
            )
            check_chromium(self.options)
        if not self.options.logins:  # or a resume would go on logged out
            self._read_logins([*map(Path, latest_run(self.crawl.folder).get("logins", ()))], settings)
        self.commands = [*self.plan.commands, *opt_outs.commands_for(self.crawl.name)]
        self.order = self._stored_order()
        self.store: Store = self.redis_store or SqliteStore(self.crawl.frontier_path)
        self.shared = SharedScope(self.store, self.scope, self.seeds.digest if self.seeds else "")
        self.spider_middlewares: list[object] = []  # in a capture's order, once they are made

    def make_policy(self, rules: CrawlRules, counters: Counters) -> Policy:
        if self.mode.policy:
            policy = self.mode.policy
        elif self.order is None and self.plan.order == "dfs":
            policy = DepthFirst(rules.is_capped)
        else:
            options = self.options
            policy = make_policy(self.order or self.plan.order, options.location_scores, options.has_budgets)
        policy.bind(counters)
        return policy

    @property
    def warcinfo(self) -> dict[str, str]:
        options = self.options
        fields = {
            "isPartOf": self.crawl.name,
            "hostname": socket.gethostname(),
            "operator": options.operator or options.contact,
            "contact": options.contact,
            "http-header-user-agent": options.headers["User-Agent"],
            "robots": "obey" if options.limits.obeys_robots else "ignore",
            "spider": options.spider,
            "order": self.order or self.plan.order,
            "DOWNLOAD_DELAY": options.delay,
            "ARCHIVER_DELAY_FACTOR": options.delay_factor,
            "ARCHIVER_IP_DELAY": options.address_delay,
            "DOWNLOAD_MAXSIZE": options.fetch_limits.max_size,
            "DOWNLOAD_TIMEOUT": options.fetch_limits.total_time,
            "DEPTH_LIMIT": options.limits.depth,
        }
        return {name: str(value) for name, value in fields.items() if value is not None}

    async def close(self) -> None:
        await self.resolver.close()
        await self.store.close()
        self.crawl.release()

    def _read_logins(self, paths: Sequence[Path], settings: BaseSettings) -> None:
        if paths and not settings.getbool("COOKIES_ENABLED"):
            raise ArchiverError("logins need cookies: leave COOKIES_ENABLED on")
        for path in (path for path in paths if not path.exists()):
            raise ArchiverError(f"the logins file {path} is missing: say where it is with -a logins=FILE")
        self.options = replace(self.options, logins=tuple(paths))
        self.sessions = Sessions(read_logins(need_file(path, "the list of logins") for path in paths))

    def _check_order(self, order: str | None) -> None:
        order = order or self.plan.order
        if self.mode.policy:
            return
        if make_policy(order).needs_graph and (self.redis or self.options.processes > 1):
            raise ArchiverError(
                f"order={order} needs the whole graph in one process, so it cannot be used with "
                f"{'REDIS_URL' if self.redis else 'ARCHIVER_PROCESSES'}: use another, such as onepass"
            )

    def _stored_order(self) -> str | None:
        """The order to store, or None for the plan's. Queued URLs are ranked by it, so it cannot change."""
        former = self.plan.former_order
        new = self.options.order or (self.plan.order if former else None)
        order: str | None = self.crawl.state.get("order", new) or former
        if self.options.order not in (None, order or self.plan.order):
            raise ArchiverError(
                f"the crawl {self.crawl.name} was started with order={order or self.plan.order}: "
                "continue it that way, or start another with crawl=NAME"
            )
        self._check_order(order)
        return order
