"""The part of a crawl's scope that is kept in its store, so that every worker and later run has it."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import fields

from archiver.crawls.control import Command, Steering, commands_in, stored_seed
from archiver.frontier.store import Store, fingerprint
from archiver.policies.scope import Scope
from archiver.seeds import Exclusions, Seed

_VERSION = "scope/version"
EXCLUSIONS = "scope/exclusions"
SEED = "scope/seed/"
_FIELDS = [field.name for field in fields(Seed)]


def seed_values(seeds: Iterable[Seed]) -> dict[str, str]:
    return {SEED + seed.url: json.dumps(_set_fields(seed)) for seed in seeds} | {
        _VERSION: secrets.token_hex(8)
    }


def _set_fields(seed: Seed) -> dict[str, object]:
    return {name: value for name in _FIELDS if (value := getattr(seed, name)) is not None}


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
        lists = (json.loads(values[name]) for name in sorted(values) if name.startswith(EXCLUSIONS))
        if (patterns := [pattern for listed in lists for pattern in listed]) != self.patterns:
            self.patterns, self._scope.exclusions = patterns, Exclusions(patterns) or None
        if (commands := commands_in(values)) != self.steering.commands:
            self.steering = steering = Steering(commands)
            self._scope.barred, self._scope.quotas = Exclusions(steering.exclusions) or None, steering.quotas
        for name, value in sorted(values.items()):
            if name.startswith(SEED) and name.removeprefix(SEED) not in self._scope.index.seeds:
                self._scope.add(stored_seed(json.loads(value)))
