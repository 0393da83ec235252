"""Sites as a seed list."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from archiver.files import replacing
from archiver.seeds.columns import recognise
from archiver.seeds.keyed import column_name
from archiver.seeds.writer import write_rows
from archiver.ui.sites.cells import FIELDS, text_of
from archiver.ui.sites.models import SEED_OPTIONS, Site


def write_seed_list(sites: Iterable[Site], path: Path) -> None:
    """For a crawl, which keeps and exports its list: so without notes and rights."""
    with replacing(path) as file:
        _write(file, sites, ("name", *SEED_OPTIONS), ())


def write_register(sites: Sequence[Site], file: TextIO) -> None:
    """All that is known of the sites."""
    _write(file, sites, FIELDS, list(dict.fromkeys(name for site in sites for name in site.metadata)))


def _write(file: TextIO, sites: Iterable[Site], fields: Sequence[str], others: Sequence[str]) -> None:
    rows = (
        [
            site.address,
            *(text_of(name, getattr(site, name)) for name in fields),
            *(site.metadata.get(name, "") for name in others),
        ]
        for site in sites
    )
    write_rows(file, [["url", *fields, *map(inert, others)], *rows])


@lru_cache(1000)
def inert(column: str) -> str:
    """A name under which a column sets nothing."""
    is_option = recognise(column).option or column_name(column) in ("url", "seed", "seedurl")
    return f"{column} (as written)" if is_option else column
