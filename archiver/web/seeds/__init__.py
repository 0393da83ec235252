"""Seed lists and exclusion lists, as people save them."""

from archiver.web.seeds.exclusions import Exclusions, read_exclusions
from archiver.web.seeds.passwords import blank_passwords
from archiver.web.seeds.reader import SeedList, read_seeds
from archiver.web.seeds.seed import Duplicate, Rejected, Seed
from archiver.web.seeds.starter import starter_list
from archiver.web.seeds.stored import without_passwords

__all__ = [
    "Duplicate",
    "Exclusions",
    "Rejected",
    "Seed",
    "SeedList",
    "blank_passwords",
    "read_exclusions",
    "read_seeds",
    "starter_list",
    "without_passwords",
]
