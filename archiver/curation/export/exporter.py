"""One export, from the choice of captures to the finished package."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from archiver.collection.access import Access
from archiver.collection.layout import OPEN, Collection, crawl_of
from archiver.collection.times import iso_date
from archiver.collection.warc.foreign.imported import MISSING
from archiver.collection.warc.text import one_line
from archiver.crawls.losses import lacks_of
from archiver.curation.export.bag import Field, write_bag
from archiver.curation.export.destination import creating
from archiver.curation.export.finder import Finder
from archiver.curation.export.inventory import IS_OUTSIDE, Inventory
from archiver.curation.export.needs import Needs, Place
from archiver.curation.export.parts import WarcPart, plan_parts
from archiver.curation.export.selection import ORIGINAL, choose, choose_given, spellings, with_patches
from archiver.curation.export.wacz import write_wacz
from archiver.curation.takedowns import review, unmatched_warnings
from archiver.errors import ArchiverError
from archiver.seeds import blank_passwords
from archiver.terminal import counted

OUTSIDE = "outside-originals.txt"
LEFT_OUT = "left-out.txt"
_IS_OUTSIDE = f"chosen AND {IS_OUTSIDE}"
_IS_HIDDEN = "is_hidden AND NOT chosen"
_IS_OF_SEEDS = "(is_asked OR id IN (SELECT original FROM captures))"


class Export(NamedTuple):
    path: str
    format: str
    crawls: list[str]
    warcs: int
    bytes: int  # of the WARCs
    captures: int
    originals: int  # of those captures, the ones that are there only for a revisit
    outside_revisits: int  # whose original is in a baseline, or was never imported
    left_out: list[str]  # open WARCs
    taken_down: int  # the captures that a WACZ lacks for that reason
    notes: list[str]


def export(
    collection: Collection,
    out: Path,
    *,
    as_bag: bool = False,
    crawls: Sequence[str] = (),
    seeds: Sequence[str] = (),
    captures: Sequence[Place] | None = None,
    title: str = "",
    description: str = "",
    info: Sequence[Field] = (),
    takedown: Path | None = None,
) -> Export:
    """Without `crawls`, `seeds` or `captures`, the whole collection.

    `captures` are the pages of a WACZ, which also gets what they need to replay.
    `info` is for bag-info.txt, and `takedown` is a further list for a WACZ.
    """
    if captures is not None and (as_bag or crawls or seeds):
        raise ArchiverError("single captures can only be exported by themselves, as a WACZ")
    if captures is not None and not captures:
        raise ArchiverError("there is no capture to export")
    if info and not as_bag:
        raise ArchiverError("--info is for bag-info.txt, which only --format bagit has")
    if takedown and as_bag:
        raise ArchiverError(
            "--takedown is for a WACZ: a bag keeps everything, with the collection's own list"
        )
    if out.resolve().is_relative_to(collection.root.resolve()):
        raise ArchiverError(f"{out} lies in the collection: choose another --out")
    title = one_line(title or collection.root.resolve().name)
    access = Access.of(collection, more=takedown)
    applied = Access() if as_bag else access
    keeps_imports = as_bag and not seeds
    try:
        needs = Needs(collection, access, captures) if captures else None
        names = (
            sorted(filter(None, set(map(crawl_of, needs.offsets))))
            if needs
            else with_patches(collection, crawls)
        )
        with (
            creating(out.absolute()) as draft,
            closing(Finder(collection, [url for seed in seeds for url in spellings(seed.strip())])) as finder,
            closing(Inventory(collection, draft.parent, applied, finder, as_bag)) as inventory,
        ):
            if needs:
                choose_given(inventory, needs)
            left_out = [] if needs else choose(inventory, names if crawls else None, seeds, keeps_imports)
            parts = plan_parts(inventory, keeps_imports)
            outside = inventory.count(_IS_OUTSIDE)
            texts = {OUTSIDE: _outside_originals(inventory)} if outside else {}
            lacks = [f"archive/{warc}{OPEN}, which was still being written" for warc in left_out]
            lacks += (
                gaps := [
                    gap
                    for name in (() if needs else names)
                    for gap in lacks_of(collection, collection.crawls / name)
                ]
            )
            if lacks:
                texts[LEFT_OUT] = (
                    f"This export is incomplete: it lacks {what}.\n".encode() for what in lacks
                )
            if as_bag:
                given = [("Title", title), ("External-Description", description), *info]
                given += (("Incomplete", f"Left out {what}") for what in lacks)
                size = write_bag(draft, inventory, parts, names, seeds, [f for f in given if f[1]], texts)
            else:
                about = {"title": title} | ({"description": description} if description else {})
                size = write_wacz(draft, inventory, parts, needs.urls if needs else seeds, about, texts)
            hidden = inventory.count_captures(_IS_HIDDEN + (f" AND {_IS_OF_SEEDS}" if seeds else ""))
            notes = [*_notes(inventory, parts, left_out), *_secret_notes(inventory)]
            notes += (f"This export is incomplete: it lacks {gap}." for gap in gaps)
            notes += (
                unmatched_warnings(collection, access)
                if as_bag
                else _takedown_notes(collection, access, hidden)
            )
            return Export(
                *(str(out), "bagit" if as_bag else "wacz", names),
                *(len(parts), size),
                *(
                    inventory.count_captures("chosen"),
                    inventory.count_captures("chosen = ?", ORIGINAL),
                    outside,
                ),
                left_out=[warc + OPEN for warc in left_out],
                taken_down=hidden,
                notes=notes,
            )
    except OSError as error:
        raise ArchiverError(f"cannot export: {error.filename or out}: {error.strerror}") from error
    except sqlite3.OperationalError as error:
        raise ArchiverError(f"cannot export to {out}: {error}") from error


def _outside_originals(inventory: Inventory) -> Iterator[bytes]:
    columns = "coalesce(original_url, target), original_micros, digest"
    query = f"SELECT DISTINCT {columns} FROM captures WHERE {_IS_OUTSIDE}"
    for url, micros, digest in inventory.db.execute(f"{query} ORDER BY 1, 2"):
        yield f"{url} {iso_date(micros) if micros else '-'} {digest}\n".encode()


def _takedown_notes(collection: Collection, access: Access, hidden: int) -> Iterator[str]:
    if hidden:
        yield f"Left out {counted(hidden, 'capture')} because of takedowns."
    yield from review(collection, access).warnings()


def _secret_notes(inventory: Inventory) -> Iterator[str]:
    if blanked := inventory.count("chosen AND has_keys"):
        yield (
            f"Your keys are blanked in {counted(blanked, 'request record')}, "
            "so those WARCs have other names and checksums than in the collection."
        )
    for (seed,) in inventory.db.execute(
        "SELECT DISTINCT seed FROM captures WHERE chosen AND seed LIKE '%=%'"
    ):
        if (shown := blank_passwords(seed)) != seed:
            yield (
                f"This export holds a password: it is part of the seed's URL {shown}, "
                "which its records cannot do without. Change that password before you hand the export on."
            )


def _outside_notes(inventory: Inventory) -> Iterator[str]:
    for place, where in (("baseline", "in a baseline"), (MISSING, "in no imported file")):
        if outside := inventory.count("chosen AND place = ?", place):
            yield (
                f"For {counted(outside, 'revisit')} the original is {where}, and not in this export. "
                f"Its {OUTSIDE} names them."
            )


def _notes(inventory: Inventory, parts: list[WarcPart], left_out: list[str]) -> Iterator[str]:
    for warc in left_out:
        yield f"Left out archive/{warc}{OPEN}, which is still open. Export again once its crawl has ended."
    yield from _outside_notes(inventory)
    if unchecked := sum(not inventory.collection.checksum_path(part.source).exists() for part in parts):
        yield f"No checksum is recorded for {counted(unchecked, 'WARC')}, so only the records were checked."
