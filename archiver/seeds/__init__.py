"""Seed lists and exclusion lists, as people save them."""

from archiver.seeds.exclusions import Exclusions, read_exclusions
from archiver.seeds.passwords import blank_passwords
from archiver.seeds.reader import SeedList, read_seeds
from archiver.seeds.seed import Duplicate, Rejected, Seed
from archiver.seeds.starter import starter_list
from archiver.seeds.stored import without_passwords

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
