"""The part of a crawl's scope that is kept in its store, so that every worker and later run has it."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import asdict

from archiver.crawls.control import Command, Steering, commands_in, stored_seed
from archiver.frontier.store import Store
from archiver.policies.scope import Scope
from archiver.seeds import Exclusions, Seed

_VERSION = "scope/version"
_EXCLUSIONS = "scope/exclusions"
_SEED = "scope/seed/"


def seed_values(seeds: Iterable[Seed]) -> dict[str, str]:
    return {_SEED + seed.url: json.dumps(asdict(seed)) for seed in seeds} | {_VERSION: secrets.token_hex(8)}


def command_values(commands: Iterable[Command]) -> dict[str, str]:
    values = {name: value for command in commands for name, value in command.as_note().items()}
    return values | {_VERSION: secrets.token_hex(8)}


def exclusion_values(patterns: list[str]) -> dict[str, str]:
    return {_EXCLUSIONS: json.dumps(patterns), _VERSION: secrets.token_hex(8)}


class SharedScope:
    def __init__(self, store: Store, scope: Scope) -> None:
        self.patterns: list[str] = []
        self.steering = Steering()
        self._store, self._scope = store, scope
        self._version: str | None = None

    async def refresh(self) -> None:
        """Call between reading messages and delivering them, so that no seed arrives before its scope."""
        if (version := await self._store.value(_VERSION)) == self._version:
            return
        self._version, values = version, await self._store.values("scope/")
        if (patterns := json.loads(values.get(_EXCLUSIONS, "[]"))) != self.patterns:
            self.patterns, self._scope.exclusions = patterns, Exclusions(patterns) or None
        if (commands := commands_in(values)) != self.steering.commands:
            self.steering = steering = Steering(commands)
            self._scope.barred, self._scope.quotas = Exclusions(steering.exclusions) or None, steering.quotas
        for name, value in sorted(values.items()):
            if name.startswith(_SEED) and name.removeprefix(_SEED) not in self._scope.index.seeds:
                self._scope.add(stored_seed(json.loads(value)))
