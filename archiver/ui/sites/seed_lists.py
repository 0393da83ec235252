"""Sites as a seed list."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from archiver.seeds.writer import inert, write_rows, write_seeds
from archiver.ui.sites.cells import FIELDS, text_of
from archiver.ui.sites.models import Site


def write_seed_list(sites: Iterable[Site], path: Path) -> None:
    """For a crawl, which keeps and exports its list: so without notes, rights and other columns."""
    write_seeds((replace(site.seed(), metadata={"name": site.name}) for site in sites), path)


def write_register(sites: Sequence[Site], file: TextIO) -> None:
    """All that is known of the sites."""
    others = list(dict.fromkeys(name for site in sites for name in site.metadata))
    rows = (
        [
            site.address,
            *(text_of(name, getattr(site, name)) for name in FIELDS),
            *(site.metadata.get(name, "") for name in others),
        ]
        for site in sites
    )
    write_rows(file, [["url", *FIELDS, *map(inert, others)], *rows])
