"""Chooses the captures of an export: those asked for, and all that they need to replay."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import count

from archiver.collection.indexes.cdxj import REVISIT, read_index
from archiver.collection.layout import Collection, crawl_of, is_imported
from archiver.crawls.folder import patched_by
from archiver.curation.export.finder import folder_of
from archiver.curation.export.inventory import IS_OUTSIDE, IS_RENDERING, Inventory
from archiver.curation.export.needs import Needs, needed_urls
from archiver.curation.integrity.verify import check_folders
from archiver.errors import ArchiverError
from archiver.policies.seed_index import spelling_of
from archiver.web.urls import normalize

ORIGINAL = -1  # the round of a capture that is there only for its payload
_UNRESOLVED = f"chosen AND is_revisit AND original IS NULL AND NOT {IS_OUTSIDE}"


def with_patches(collection: Collection, names: Sequence[str]) -> list[str]:
    """These crawls and the crawls that patch them; without names, all crawls."""
    folders = {folder.name: folder for folder in collection.crawls.glob("[!.]*/")}
    warcs = (*collection.sealed_warcs(), *collection.open_warcs())
    known = sorted(folders.keys() | set(filter(None, map(crawl_of, warcs))))
    if unknown := [name for name in names if name not in known]:
        raise ArchiverError(
            f"{collection.root} has no crawl {unknown[0]}. It has: {', '.join(known) or 'none'}"
        )
    patched = {name: patched_by(folder) for name, folder in folders.items()}
    chosen = list(dict.fromkeys(names or known))
    for harvest in chosen:  # which grows, so that a patch of a patch comes too
        chosen += [name for name in patched if patched[name] == harvest and name not in chosen]
    return sorted(chosen)


def choose(
    inventory: Inventory, crawls: Sequence[str] | None, seeds: Sequence[str], keeps_imports: bool
) -> list[str]:
    """Marks the captures in the inventory, and returns the open WARCs that are left out."""
    collection = inventory.collection

    def is_wanted(warc: str) -> bool:
        return crawls is None or crawl_of(warc) in crawls

    left_out = list(filter(is_wanted, collection.open_warcs()))  # first, since one may be sealed meanwhile
    for problem in check_folders(collection)[0]:
        folder, _, warc = problem.file.partition("/")
        if folder == "archive" and warc.endswith(".gz") and is_wanted(warc):
            raise inventory.refusal(warc, problem.cause)
    warcs = list(filter(is_wanted, collection.sealed_warcs()))
    inventory.expect(warcs)
    for warc in warcs:
        inventory.add(warc)
    left_out = [warc for warc in left_out if warc not in inventory.added]
    is_empty = inventory.is_empty
    if is_empty and keeps_imports and any(map(is_imported, inventory.preambles)):
        return left_out  # WAT and WET files hold no captures
    if is_empty:
        advice = ": end the crawl, or after a crash resume it" if left_out else ""
        raise ArchiverError(f"there is no capture in a sealed WARC to export{advice}")
    if seeds:
        _choose_seeds(inventory, seeds)
        _choose_embeds(inventory)
    else:
        inventory.db.execute("UPDATE captures SET chosen = 1 WHERE NOT is_hidden")
    _complete(inventory, seeds)
    return left_out


def choose_given(inventory: Inventory, needs: Needs) -> None:
    for warc, offsets in sorted(needs.offsets.items()):
        inventory.add_some(warc, offsets)
        rows = inventory.db.execute("SELECT id FROM captures WHERE warc = ? ORDER BY id", (warc,)).fetchall()
        shown = (row for row, at in zip(rows, sorted(offsets), strict=True) if (warc, at) in needs.shown)
        inventory.db.executemany("UPDATE captures SET chosen = NOT is_hidden WHERE id = ?", shown)
    _complete(inventory, ())


def _complete(inventory: Inventory, seeds: Sequence[str]) -> None:
    if not inventory.count("chosen"):
        raise ArchiverError("there is nothing to export, since all of it is taken down")
    _choose_originals(inventory)
    own = {url for seed in seeds for url in on_any_scheme(seed)}
    inventory.db.create_function("is_other", 1, lambda seed: bool(own) and seed not in own)
    if own or inventory.access:
        inventory.withhold_origins("is_other(seed) OR hides(seed) OR hides(via) OR hides(referer)")


def spellings(seed: str) -> list[str]:
    """The URLs that a seed may stand for. One without a scheme is tried on both."""
    texts = [seed] if "://" in seed.partition("?")[0] else [f"https://{seed}", f"http://{seed}"]
    return list(filter(None, map(normalize, texts)))


def on_any_scheme(seed: str) -> list[str]:
    """The crawl may have had to try the other one."""
    return spellings(seed.strip().split("://", 1)[-1])


def _choose_seeds(inventory: Inventory, seeds: Sequence[str]) -> None:
    inventory.find()
    inventory.db.execute("CREATE INDEX by_seed ON captures (seed)")
    choice = "UPDATE captures SET chosen = NOT is_hidden, is_asked = 1 WHERE seed = :url OR url = :url"
    # What was imported names no seed, so it goes by the scope that a seed has by default.
    by_scope = (
        "UPDATE captures SET chosen = NOT is_hidden, is_asked = 1 "
        "WHERE start IS NULL AND covers(:url, target)"
    )
    inventory.db.create_function("covers", 2, _covers)
    for seed in seeds:
        urls = [{"url": url} for url in spellings(seed.strip())]
        if sum(inventory.db.executemany(query, urls).rowcount for query in (choice, by_scope)) < 1:
            raise ArchiverError(f"nothing was captured for the seed {seed}: give it as the seed list has it")


def _covers(seed: str, url: str) -> bool:
    return spelling_of(url).startswith(folder_of(seed))


def _choose_embeds(inventory: Inventory) -> None:
    """A URL is fetched once, so what a page needs may be filed under another seed."""
    db = inventory.db
    db.execute("CREATE TABLE needed (url PRIMARY KEY, round) WITHOUT ROWID")
    for number in count(1):
        inventory.find(
            "SELECT coalesce(original_url, url) FROM captures WHERE chosen = ? AND is_revisit", number
        )
        for row in db.execute("SELECT * FROM captures WHERE chosen = ?", (number,)):
            urls = _needs(inventory, row)
            db.executemany("INSERT OR IGNORE INTO needed VALUES (?, ?)", [(url, number) for url in urls])
        inventory.find("SELECT url FROM needed WHERE round = ?", number)
        if not db.execute(
            "UPDATE captures SET chosen = :round + 1 "
            "WHERE NOT (chosen OR is_hidden) AND url IN (SELECT url FROM needed WHERE round = :round)",
            {"round": number},
        ).rowcount:
            db.execute("UPDATE captures SET is_asked = 1 WHERE url IN (SELECT url FROM needed)")
            return


def _needs(inventory: Inventory, row: sqlite3.Row) -> list[str]:
    holder = "SELECT * FROM captures WHERE url = ? AND digest = ? AND NOT is_revisit"
    content = inventory.db.execute(holder, (row["original_url"] or row["url"], row["digest"])).fetchone()
    with inventory.read(row) as capture, inventory.read(content or row) as stored:
        return needed_urls(capture, stored if row["is_revisit"] else capture)


def _choose_originals(inventory: Inventory) -> None:
    db, collection = inventory.db, inventory.collection
    _link_originals(inventory)
    db.execute("CREATE TABLE sought (digest PRIMARY KEY) WITHOUT ROWID")
    if db.execute(f"INSERT OR IGNORE INTO sought SELECT digest FROM captures WHERE {_UNRESOLVED}").rowcount:
        for warc in collection.sealed_warcs():
            if warc not in inventory.added and any(
                db.execute("SELECT 1 FROM sought WHERE digest = ?", (digest,)).fetchone()
                for digest in _payloads(inventory, warc)
            ):
                inventory.add(warc)
        _link_originals(inventory)
    if row := db.execute(f"SELECT * FROM captures WHERE {_UNRESOLVED}").fetchone():
        raise inventory.refusal(
            row["warc"], f"a revisit's original, a capture of {row['original_url']}, is in no sealed WARC"
        )
    db.execute(
        "UPDATE captures SET chosen = ? "
        "WHERE NOT (chosen OR is_hidden) AND id IN (SELECT original FROM captures)",
        (ORIGINAL,),
    )
    db.execute(
        "UPDATE captures SET chosen = 0, original = NULL "
        f"WHERE {IS_RENDERING} AND original IN (SELECT id FROM captures WHERE is_hidden)"
    )
    # As in replay, a payload that another URL served too is still shown under that URL.
    db.execute(
        """UPDATE captures SET holder = first.id FROM (
            SELECT id, original, min(micros) FROM captures
            WHERE original IN (SELECT id FROM captures WHERE is_hidden) GROUP BY original
        ) AS first WHERE captures.original = first.original"""
    )


def _link_originals(inventory: Inventory) -> None:
    inventory.find(f"SELECT original_url FROM captures WHERE {_UNRESOLVED}")
    inventory.db.execute(
        f"""UPDATE captures SET original = (
            SELECT id FROM captures AS other WHERE NOT other.is_revisit AND other.digest = captures.digest
            AND other.url = captures.original_url AND other.micros = captures.original_micros
        ) WHERE {_UNRESOLVED}"""
    )


def _payloads(inventory: Inventory, warc: str) -> Iterator[str]:
    """The digests that a WARC holds, by its index, so that only the WARCs with originals are read."""
    try:
        for mime, digest in read_index(inventory.collection, warc, "mime", "digest"):
            if mime != REVISIT:
                yield f"sha1:{digest}"
    except ArchiverError as error:
        raise inventory.refusal(warc, "its index is missing or damaged") from error
