"""scrapy-redis's seed key: `LPUSH nl_broad:start_urls URL` feeds a running crawl."""

import asyncio
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from archiver.crawls import seeding
from archiver.crawls.shared_scope import seed_values
from archiver.frontier.store import Batch
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.seeds import Seed
from archiver.seeds.address import parse_address

if TYPE_CHECKING:
    from archiver.frontier.stores.redis import RedisStore

AT_ONCE = 1_000
FEED_INTERVAL = 0.5


class RedisSeeds:
    """A value leaves the key only after its seed is in the frontier, so a crash loses none."""

    def __init__(self, setup: CrawlSetup, store: "RedisStore", say: Callable[[str], None]) -> None:
        from scrapy_redis import defaults

        assert setup.redis
        template: str = setup.redis.get("REDIS_START_URLS_KEY", defaults.START_URLS_KEY)
        self.key = template.replace("%(name)s", setup.options.spider)
        self._scope, self._store, self._say = setup.scope, store, say

    async def run(self) -> None:
        while True:
            if not await self.take():
                await asyncio.sleep(FEED_INTERVAL)

    async def take(self) -> bool:
        """Move the oldest values to the frontier. False if there are none."""
        kind = await self._command("TYPE", self.key)
        if not (values := await self._oldest(kind)):
            return False
        if seeds := self._seeds(values):
            for seed in seeds:
                if seed.url not in self._scope.index.seeds:
                    self._scope.add(seed)
            kept = [known for seed in seeds if (known := self._scope.index.seeds.get(seed.url))]
            stored = (seed_values(kept) if kept else {}) | {"fed": "yes"}
            await self._store.commit(Batch(sent=seeding.seed_messages(seeds), values=stored))
        await self._store.call(lambda: self._remove(kind, values))
        return True

    async def _oldest(self, kind: bytes) -> list[bytes]:
        match kind:
            case b"list":
                return list(reversed(await self._command("LRANGE", self.key, -AT_ONCE, -1)))
            case b"set":
                return list(await self._command("SRANDMEMBER", self.key, AT_ONCE))
            case b"zset":
                return list(await self._command("ZREVRANGE", self.key, 0, AT_ONCE - 1))
        return []

    async def _remove(self, kind: bytes, values: list[bytes]) -> None:
        async with self._store.client.pipeline(transaction=False) as commands:
            for value in values:
                if kind == b"list":
                    commands.execute_command("LREM", self.key, -1, value)
                else:
                    commands.execute_command("SREM" if kind == b"set" else "ZREM", self.key, value)
            await commands.execute()

    def _seeds(self, values: list[bytes]) -> list[Seed]:
        """A value is a URL, a bare host, or scrapy-redis's JSON with a "url"."""
        seeds = []
        for value in values:
            text = value.decode(errors="replace").strip()
            try:
                url, bare = parse_address(str(json.loads(text)["url"]) if text.startswith("{") else text)
            except (ValueError, KeyError, RecursionError) as error:
                self._say(f"Left out {text[:200]!r} from {self.key}: {error}")
            else:
                seeds.append(Seed(url, bare=bare))
        return seeds

    async def _command(self, *words: object) -> Any:
        """Undecoded, since anything may have been pushed."""
        return await self._store.call(lambda: self._store.client.execute_command(*words, NEVER_DECODE=True))  # type: ignore[no-untyped-call]
