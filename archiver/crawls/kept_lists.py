"""Reads the copies that a crawl keeps of its seed list and exclusions, as that crawl read them."""

import re
from pathlib import Path

from archiver.crawls.folder import SEED_RULES, state_of
from archiver.seeds import SeedList, read_exclusions
from archiver.seeds.address import address_as_written
from archiver.seeds.columns import SeedColumn, recognise
from archiver.seeds.patterns import pattern_as_written, split_patterns


def kept_seeds(copy: Path) -> SeedList:
    rules = state_of(copy.parent).get("seed_rules", 1)
    return (SeedList if rules >= SEED_RULES else _SeedsWithoutRender if rules == 2 else _SeedsAsWritten)(copy)


def seeds_for(crawl: Path | None, path: Path) -> SeedList:
    """For a run that continues `crawl`: a column that held notes when it began still does."""
    is_older = crawl and (state := state_of(crawl)) and state.get("seed_rules", 1) < 3
    return _SeedsWithoutRender(path) if is_older else SeedList(path)


def kept_exclusions(copy: Path) -> list[str]:
    return read_exclusions(copy, pattern_as_written)


class _SeedsWithoutRender(SeedList):
    """Version 2 of the rules: a column such as "JavaScript" could hold anything."""

    @staticmethod
    def recognise(name: str) -> SeedColumn:
        column = recognise(name)
        return SeedColumn(name) if column.option in ("render", "not_traps") else column


class _SeedsAsWritten(_SeedsWithoutRender):
    """Version 1 of the rules: a slip in an address or a pattern passed, and "1,500" was a size in bytes."""

    parse_address = staticmethod(address_as_written)

    @staticmethod
    def read_option(column: SeedColumn, text: str) -> object:
        if column.option == "exclude" and not column.is_blank(text):
            return split_patterns(text, pattern_as_written)
        is_bytes = column.option == "max_bytes" and not column.unit and re.search(r"\d$", text)
        return column.read(f"{text} bytes" if is_bytes else text)
