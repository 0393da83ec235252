import asyncio
import inspect
import secrets

import pytest
from scrapy.settings import Settings

from archiver.frontier.stores.sqlite import SqliteStore
from archiver.runtime.setup.stores import redis_store
from support.redis import RedisServer


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(params=["sqlite", "redis"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return SqliteStore(tmp_path / "frontier.sqlite")
    url = request.getfixturevalue("redis").url
    return redis_store(Settings({"REDIS_URL": url}), "test", secrets.token_hex(4))


def pytest_pyfunc_call(pyfuncitem):
    """Runs a test that is a coroutine, with its store open on the same event loop."""
    if not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}

    async def run(store):
        await store.open()
        try:
            await test(**arguments)
        finally:
            await store.close()

    asyncio.run(run(arguments["store"]))
    return True
