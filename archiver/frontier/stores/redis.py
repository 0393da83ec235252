"""The frontier in Redis or Valkey, shared by the workers of many machines.

Each method is one round trip for a whole batch, and can be repeated safely. So when Redis is away, every
call simply waits for it.
"""

import base64
import itertools
import math
import random
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import orjson
from redis.asyncio import Redis

from archiver.errors import ArchiverError
from archiver.formats import refuse_newer
from archiver.frontier.counters import Tallies
from archiver.frontier.queue import Place
from archiver.frontier.store import (
    FORMAT_VERSION,
    Batch,
    Fenced,
    HostRow,
    IncomingMessage,
    Leases,
    Receipt,
    UrlRow,
)
from archiver.frontier.stores import redis_scripts as scripts
from archiver.frontier.stores.leases import divide
from archiver.frontier.stores.redis_connection import RedisConnection

SCAN_ROWS = 2_000
SHORT_RECORD = 8  # so that a host's finished URLs fit one of Redis's compact hashes
_HOST_PLACE_LENGTH = 24
_MESSAGE_ID_LENGTH = 22


class RedisStore:
    def __init__(self, client: Redis, crawl: str, address: str) -> None:
        """`client` must decode responses. `address` names the server in messages."""
        self.client, self.address = client, address
        self._connection = RedisConnection(client, address)
        self.call = self._connection.call
        self._prefix = f"archiver:{crawl}:"
        self._scripts: dict[str, Any] = {}
        self._commits: Counter[str] = Counter()
        self._message_ids = itertools.count(time.time_ns() // 1000)
        self._sender = secrets.token_hex(4)

    async def open(self) -> None:
        """Fails at once if the server cannot be used. From then on, calls wait for it."""
        await self.exists()
        await self.call(lambda: self.client.set(self._prefix + "format", FORMAT_VERSION))
        policy = (await self.call(lambda: self.client.info("memory"))).get("maxmemory_policy", "")
        if policy.startswith("allkeys"):
            raise ArchiverError(f"Redis at {self.address} may evict URLs: set maxmemory-policy noeviction")
        self._connection.is_open = True

    async def exists(self) -> bool:
        """Writes nothing, and refuses a newer format."""
        version = int(await self.call(lambda: self.client.get(self._prefix + "format")) or 0)
        refuse_newer(f"this crawl in Redis at {self.address}", version, FORMAT_VERSION)
        return bool(version)

    def hurry(self, seconds: float) -> None:
        self._connection.hurry(seconds)

    async def close(self) -> None:
        await self.client.aclose()

    async def _run(self, source: str, **arguments: Any) -> Any:
        if source not in self._scripts:
            self._scripts[source] = self.client.register_script(source)
        encoded = orjson.dumps(arguments, default=list)
        return await self.call(lambda: self._scripts[source](args=(self._prefix, encoded)))

    async def _scan(self, scan: Callable[..., Any], key: str, **options: Any) -> AsyncIterator[Any]:
        cursor = None
        while cursor != 0:
            cursor, found = await self.call(
                partial(scan, self._prefix + key, cursor or 0, count=SCAN_ROWS, **options)
            )
            if found:
                yield found

    # Reading

    async def values(self, prefix: str = "") -> dict[str, str]:
        scan = self._scan(self.client.hscan, "notes", match=f"{prefix}*")
        return {name: value async for found in scan for name, value in found.items()}

    async def value(self, name: str) -> str | None:
        return (await self._fields("notes", [name]))[0]

    async def tallies(self, accounts: Collection[str] | None = None) -> Tallies:
        if accounts is None:
            accounts = await self.call(lambda: self.client.smembers(self._prefix + "accounts"))
        return _tallies(await self._run(scripts.TALLIES, accounts=accounts))

    async def hosts(self, names: Sequence[str]) -> list[str | None]:
        return await self._fields("hosts", names)

    async def domains(self, names: Sequence[str]) -> list[str | None]:
        return await self._fields("domains", names)

    async def _fields(self, key: str, names: Sequence[str]) -> list[str | None]:
        return list(await self.call(lambda: self.client.hmget(self._prefix + key, list(names))))

    async def urls(self, keys: Sequence[tuple[str, int]]) -> list[str | None]:
        found = await self._run(scripts.URLS, urls=[(host, _key(key)) for host, key in keys])
        return [value and _record(value) for value in found]

    async def queues(self, wanted: Sequence[tuple[str, Place, int]]) -> list[list[str]]:
        found = await self._run(
            scripts.QUEUES, queues=[(host, _place(*at), count) for host, at, count in wanted]
        )
        return [[_record(value) for value in values] for values in found]

    async def queue_lengths(self, hosts: Sequence[str]) -> list[int]:
        return list(await self._run(scripts.QUEUE_LENGTHS, hosts=hosts))

    async def queue_sample(self, host: str, step: int) -> AsyncIterator[list[str]]:
        """Each place is drawn from its own stretch, since a site's links come in a rhythm."""
        (length,) = await self.queue_lengths([host])
        places = [start + random.randrange(step) for start in range(0, length, step)]
        for start in range(0, len(places), SCAN_ROWS):
            found = await self._run(scripts.QUEUED_AT, host=host, places=places[start : start + SCAN_ROWS])
            yield [_record(value) for value in found if value]

    async def all_hosts(self) -> AsyncIterator[list[str]]:
        async for found in self._scan(self.client.hscan, "hosts"):
            yield list(found)

    async def best_hosts(self, shards: Collection[int], limit: int) -> tuple[list[str], bool]:
        """Shards are alike, so the best of each are about the best of all."""
        each = math.ceil(limit / max(len(shards), 1))
        found = await self._run(scripts.BEST_HOSTS, shards=shards, each=each)
        names = [member[_HOST_PLACE_LENGTH:] for members in found for member in members]
        return names, any(len(members) == each for members in found)

    async def messages(
        self, shards: Collection[int], now: float, limit: int, since: float = 0
    ) -> list[IncomingMessage]:
        in_turn = random.sample(list(shards), len(shards))  # so that a full shard keeps no other waiting
        found = await self._run(
            scripts.MESSAGES, shards=in_turn, since=repr(since), now=repr(now), limit=limit
        )
        return [
            IncomingMessage(shard, member, member[_MESSAGE_ID_LENGTH:])
            for shard, members in found
            for member in members
        ]

    async def held(self, causes: Collection[str]) -> AsyncIterator[list[str]]:
        length = scripts.KEY_LENGTH
        for cause in causes:
            async for members in self._scan(self.client.sscan, f"x:{cause}"):
                found = await self._run(
                    scripts.URLS, urls=[(member[length:], member[:length]) for member in members]
                )
                yield [_record(value) for value in found if value and value[0] == "h"]

    async def all_domains(self) -> AsyncIterator[list[tuple[str, str]]]:
        async for found in self._scan(self.client.hscan, "domains"):
            yield list(found.items())

    # Writing

    async def commit(self, batch: Batch, worker: str = "", shards: Collection[int] = ()) -> Receipt:
        self._commits[worker] += 1
        answer = await self._run(
            scripts.COMMIT,
            worker=worker,
            number=self._commits[worker],
            shards=shards,
            urls=[(row.host, _key(row.key), _tag(row), row.data) for row in map(UrlRow._make, batch.urls)],
            hosts=[(row.name, row.shard, row.data, _host_place(row)) for row in batch.hosts],
            domains=batch.domains,
            values=batch.values,
            sent=[
                (shard, repr(due), f"{next(self._message_ids):014x}{self._sender}{body}")
                for shard, due, body in batch.sent
            ],
            read=[(message.shard, message.id) for message in batch.read],
            tallies={
                account: {name: repr(n + 0) for name, n in counts.items()}
                for account, counts in batch.tallies.items()
            },
        )
        if isinstance(answer, str):
            raise Fenced(
                "Redis has lost its latest commits" if answer == "rolled back" else "its lease has run out"
            )
        has_hosts, next_message, totals = answer
        return Receipt(
            _tallies(totals), bool(has_hosts or next_message), float(next_message) if next_message else None
        )

    async def lease(
        self,
        worker: str,
        seconds: float,
        release: Collection[int] = (),
        period: int | None = None,
        expected: int = 1,
    ) -> Leases:
        async def renew(release: Iterable[int], wanted: Iterable[int]) -> tuple[Leases, dict[int, str]]:
            own_period = "" if period is None else str(period)
            live, periods, table = await self._run(
                scripts.LEASE,
                worker=worker,
                seconds=seconds,
                period=own_period,
                release=release,
                wanted=wanted,
            )
            owners = {int(shard): owner for shard, owner in _pairs(table)}
            lowest = min((int(text) for text in periods if text), default=None)
            return divide(worker, live, owners, lowest, expected), owners

        leases, owners = await renew(release, ())
        if wanted := [shard for shard in leases.owned if owners.get(shard) != worker]:
            _, owners = await renew((), wanted)  # another worker may have been quicker
        owned = frozenset(shard for shard in leases.owned if owners.get(shard) == worker)
        return leases._replace(
            owned=owned, inherited=leases.inherited & owned, surplus=leases.surplus & owned
        )

    async def live_workers(self) -> list[str]:
        now, _ = await self.call(self.client.time)
        return list(await self.call(lambda: self.client.zrangebyscore(self._prefix + "workers", now, "+inf")))

    async def dismiss(self, workers: Collection[str]) -> None:
        await self._run(scripts.DISMISS, workers=workers)

    async def attend(self, member: str, note: str, seconds: float) -> dict[str, str]:
        return dict(await self._run(scripts.ATTEND, member=member, note=note, seconds=seconds))

    async def reserve(self, gaps: Mapping[str, float]) -> list[float]:
        return [float(wait) for wait in await self._run(scripts.RESERVE, gaps=list(gaps.items()))]


def _key(key: int) -> str:
    return base64.b64encode(key.to_bytes(8, signed=True))[: scripts.KEY_LENGTH].decode()


def _place(rank: int, serial: int) -> str:
    return f"{rank + 2**63:016x}{serial:014x}"


def _host_place(row: HostRow) -> str:
    return "" if row.rank is None else f"{row.period:08x}{row.rank + 2**63:016x}"


def _tag(row: UrlRow) -> str:
    if row.rank is not None and row.serial is not None:
        return "q" + _place(row.rank, row.serial)
    if row.held:
        return "h" + row.held.replace("|", " ")
    return "d" if len(row.data) <= SHORT_RECORD and "|" not in row.data else ""


def _record(value: str) -> str:
    return value[value.find("|") + 1 :]


def _pairs(flat: Sequence[str]) -> Iterable[tuple[str, str]]:
    return zip(flat[::2], flat[1::2], strict=True)


def _tallies(accounts: Iterable[tuple[str, Sequence[str]]]) -> Tallies:
    return {
        account: {name: float(value) for name, value in _pairs(flat)} for account, flat in accounts if flat
    }
