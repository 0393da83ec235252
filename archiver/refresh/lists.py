"""The seeds and exclusions that a refresh inherits, of which each machine may have kept only some.

They travel with the news, so a machine still has them when the one that kept them is away.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from archiver.crawls.shared_scope import EXCLUSIONS, SEED, inherited_exclusion_values, seed_values
from archiver.policies.seed_index import SeedIndex
from archiver.refresh.state import RefreshState

_HARVESTS = "machines/harvests"


class Inherited(NamedTuple):
    harvests: list[str]  # their names
    exclusions: list[str] | None  # None if the operator gives others
    has_seeds: bool  # likewise False


def list_rows(refresh_state: RefreshState) -> list[Sequence[Any]]:
    return [*refresh_state.starting_with(SEED), *refresh_state.starting_with(EXCLUSIONS)]


def pool_lists(refresh_state: RefreshState, inherited: Inherited, index: SeedIndex) -> dict[str, str]:
    """Add this machine's to those heard of since the last harvest. Returns values for the shared scope."""
    if refresh_state.get(_HARVESTS) != (harvests := " ".join(inherited.harvests)):
        refresh_state.db.execute(
            "DELETE FROM facts WHERE name GLOB ? OR name GLOB ?", (f"{SEED}*", f"{EXCLUSIONS}*")
        )
        refresh_state.set(_HARVESTS, harvests)
    seeds = seed_values(replace(seed, scope=index.extents[url]) for url, seed in index.seeds.items())
    if inherited.has_seeds:
        refresh_state.set_all(seeds.items())
        seeds |= refresh_state.starting_with(SEED)
    if inherited.exclusions is None:
        return seeds
    refresh_state.set_all(inherited_exclusion_values(inherited.exclusions).items())
    return seeds | dict(refresh_state.starting_with(EXCLUSIONS))
