"""The part of a crawl's scope that is kept in its store, so that every worker and later run has it."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from itertools import islice

from archiver.crawls.control import Command, Steering, commands_in
from archiver.frontier.store import Batch, Store, fingerprint
from archiver.policies.scope import Scope
from archiver.seeds import Exclusions, Seed
from archiver.seeds.seed import set_fields, stored_seed

_VERSION = "scope/version"
EXCLUSIONS = "scope/exclusions"
SEED = "scope/seed/"
_LIST = "scope/list/"  # when a seed list was shared, and in how many parts
_PART = "list/"  # outside "scope/", which is read whole at each change
SEEDS_IN_A_PART = 1_000


def seed_values(seeds: Iterable[Seed]) -> dict[str, str]:
    values = {SEED + seed.url: json.dumps(set_fields(seed)) for seed in seeds}
    return values | {_VERSION: secrets.token_hex(8)}


async def share_list(store: Store, digest: str, seeds: Iterable[Seed]) -> None:
    """For the machines that do not have it. It counts once all its parts are there."""
    rows, parts = map(set_fields, seeds), 0
    while part := list(islice(rows, SEEDS_IN_A_PART)):
        await store.commit(Batch(values={f"{_PART}{digest}/{parts}": json.dumps(part)}))
        parts += 1
    values = {_LIST + digest: json.dumps([time.time(), parts]), _VERSION: secrets.token_hex(8)}
    await store.commit(Batch(values=values))


async def is_shared_seed(store: Store, url: str) -> bool:
    async for seeds in _shared_seeds(store, await store.values("scope/")):
        if any(seed.url == url for seed in seeds):
            return True
    return False


async def _shared_seeds(store: Store, values: Mapping[str, str]) -> AsyncIterator[list[Seed]]:
    """Those of the lists in `values`, the latest list first, and then those that came one by one."""
    lists = {name.removeprefix(_LIST): json.loads(values[name]) for name in values if name.startswith(_LIST)}
    for digest in sorted(lists, key=lists.__getitem__, reverse=True):
        for number in range(lists[digest][1]):
            yield [*map(stored_seed, json.loads(await store.value(f"{_PART}{digest}/{number}") or "[]"))]
    yield [stored_seed(json.loads(values[name])) for name in sorted(values) if name.startswith(SEED)]


def command_values(commands: Iterable[Command]) -> dict[str, str]:
    values = {name: value for command in commands for name, value in command.as_note().items()}
    return values | {_VERSION: secrets.token_hex(8)}


def exclusion_values(patterns: list[str]) -> dict[str, str]:
    return {EXCLUSIONS: json.dumps(patterns), _VERSION: secrets.token_hex(8)}


def inherited_exclusion_values(patterns: list[str]) -> dict[str, str]:
    """They add up, since each machine may have kept other lists."""
    text = json.dumps(patterns)
    return {f"{EXCLUSIONS}/{fingerprint(text)}": text, _VERSION: secrets.token_hex(8)}


class SharedScope:
    def __init__(self, store: Store, scope: Scope, digest: str = "") -> None:
        """`digest` is that of the seed list which the scope has already."""
        self.patterns: list[str] = []
        self.steering = Steering()
        self._store, self._scope = store, scope
        self._version: str | None = None
        self._read = {_LIST + digest}  # the names of the lists and seeds that the scope has
        self._lock = asyncio.Lock()  # a second caller must not go on while a list is half read

    async def refresh(self) -> None:
        """Call between reading messages and delivering them, so that no seed arrives before its scope."""
        async with self._lock:
            if (version := await self._store.value(_VERSION)) != self._version:
                await self._take(await self._store.values("scope/"))
                self._version = version

    async def _take(self, values: dict[str, str]) -> None:
        lists = (json.loads(values[name]) for name in sorted(values) if name.startswith(EXCLUSIONS))
        if (patterns := [pattern for listed in lists for pattern in listed]) != self.patterns:
            self.patterns, self._scope.exclusions = patterns, Exclusions(patterns) or None
        if (commands := commands_in(values)) != self.steering.commands:
            self.steering = steering = Steering(commands)
            self._scope.barred, self._scope.quotas = Exclusions(steering.exclusions) or None, steering.quotas
        new = {name: value for name, value in values.items() if name not in self._read}
        async for seeds in _shared_seeds(self._store, new):
            for seed in [seed for seed in seeds if seed.url not in self._scope.index.seeds]:
                self._scope.add(seed)
        self._read.update(new)
