"""The store that a crawl's settings ask for, and the totals in it."""

import os
from typing import TYPE_CHECKING

from scrapy.settings import BaseSettings, Settings

from archiver.errors import ArchiverError
from archiver.frontier.store import Store

if TYPE_CHECKING:
    from archiver.frontier.stores.redis import RedisStore


def redis_settings(settings: BaseSettings) -> BaseSettings | None:
    """scrapy-redis's settings, if they name a server. REDIS_URL may be in the environment."""
    chosen = Settings({name: settings[name] for name in map(str, settings) if name.startswith("REDIS_")})
    if settings.get("REDIS_URL") is None and not settings.get("REDIS_HOST"):
        chosen["REDIS_URL"] = os.environ.get("REDIS_URL")
    return chosen if chosen.get("REDIS_URL") or chosen.get("REDIS_HOST") else None


def redis_store(settings: BaseSettings, spider: str, crawl: str) -> "RedisStore":
    from redis.asyncio import Redis
    from redis.asyncio.retry import Retry
    from redis.backoff import NoBackoff
    from scrapy_redis.connection import get_redis_from_settings

    from archiver.frontier.stores.redis import RedisStore
    from archiver.frontier.stores.redis_url import CONNECT_TIMEOUT, address_of, check_url

    # The store waits and repeats by itself, and knows when to give up.
    ours = {"redis_cls": Redis, "decode_responses": True, "retry": Retry(NoBackoff(), 1)}
    settings = settings.copy()
    try:
        given = settings.getdict("REDIS_PARAMS")
        settings["REDIS_PARAMS"] = {"socket_connect_timeout": CONNECT_TIMEOUT, **given, **ours}
        check_url(settings.get("REDIS_URL") or "")
        client = get_redis_from_settings(settings)
        client.connection_pool.make_connection()  # which checks the parameters, and connects nowhere
    except (ValueError, TypeError):  # whose message may quote the password
        raise ArchiverError(
            "REDIS_URL or REDIS_PARAMS is wrong. Write a URL like redis://:PASSWORD@HOST:6379/0, and "
            "percent-encode the password; the parameters are a JSON object of redis-py's"
        ) from None
    return RedisStore(client, f"{spider}:{crawl}", address_of(client))


async def totals_in(store: Store) -> dict[str, float]:
    """The counts of the whole crawl."""
    return (await store.tallies([""])).get("", {})
