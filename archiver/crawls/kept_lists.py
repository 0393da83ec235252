"""Reads the copies that a crawl keeps of its seed list and exclusions, as that crawl read them."""

import re
from pathlib import Path

from archiver.crawls.folder import SEED_RULES, state_of
from archiver.seeds import SeedList, read_exclusions
from archiver.seeds.address import address_as_written
from archiver.seeds.columns import SeedColumn
from archiver.seeds.patterns import pattern_as_written, split_patterns


def kept_seeds(copy: Path) -> SeedList:
    rules = state_of(copy.parent).get("seed_rules", 1)
    return (SeedList if rules >= SEED_RULES else _SeedsWithoutRender if rules == 2 else _SeedsAsWritten)(copy)


def kept_exclusions(copy: Path) -> list[str]:
    return read_exclusions(copy, pattern_as_written)


class _SeedsWithoutRender(SeedList):
    """Version 2 of the rules: a column such as "JavaScript" could hold anything."""

    @staticmethod
    def read_option(column: SeedColumn, text: str) -> object:
        return None if column.option == "render" else column.read(text)


class _SeedsAsWritten(SeedList):
    """Version 1 of the rules: a slip in an address or a pattern passed, and "1,500" was a size in bytes."""

    parse_address = staticmethod(address_as_written)

    @staticmethod
    def read_option(column: SeedColumn, text: str) -> object:
        if column.option == "exclude" and not column.is_blank(text):
            return split_patterns(text, pattern_as_written)
        is_bytes = column.option == "max_bytes" and not column.unit and re.search(r"\d$", text)
        return _SeedsWithoutRender.read_option(column, f"{text} bytes" if is_bytes else text)
