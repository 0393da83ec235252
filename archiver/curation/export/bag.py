"""BagIt 1.0 (RFC 8493). The payload is a collection."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from archiver import __version__
from archiver.collection.layout import Collection, crawl_of, is_imported
from archiver.collection.times import utc_now
from archiver.collection.warc.fixity import record_checksum, sha256_of
from archiver.collection.warc.moves import write_moves
from archiver.collection.warc.text import one_line
from archiver.curation.export.derived import copy_if_sound, derive_anew, write_index_304
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.parts import WarcPart, copy_part
from archiver.curation.export.provenance import copy_provenance
from archiver.curation.export.seed_records import copy_seed_records
from archiver.curation.importing import indexing
from archiver.errors import ArchiverError
from archiver.seeds import blank_passwords

Field = tuple[str, str]

_COMPUTED = ("bagging-date", "bag-software-agent", "payload-oxum")
_LABEL = re.compile(r"[!-9;-~]+")
_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})


def parse_field(text: str) -> Field:
    """A line of bag-info.txt, from LABEL=VALUE."""
    label, _, value = (piece.strip() for piece in text.partition("="))
    if not _LABEL.fullmatch(label) or not value:
        raise ArchiverError(f"--info {text}: give LABEL=VALUE, as in Contact-Name=Ada")
    if label.lower() in _COMPUTED:
        raise ArchiverError(f"--info {label}: the export fills in that field itself")
    return label, value


def write_bag(
    path: Path,
    inventory: Inventory,
    parts: Sequence[WarcPart],
    crawls: Sequence[str],
    seeds: Sequence[str],
    fields: Sequence[Field],
    texts: Mapping[str, Iterable[bytes]],
) -> int:
    """`fields` go into bag-info.txt, and `texts` are further tag files by name. Returns the WARCs' size."""
    payload = Collection.create(path / "data")
    # Imported files come first: a 304 must know where its original has been rewritten to.
    parts = sorted(parts, key=lambda part: not is_imported(part.source))
    known = {payload.warc_path(part.name): _add_warc(payload, inventory, part) for part in parts}
    if seeds:
        copy_seed_records(inventory, payload, crawls, seeds)
    else:
        copy_provenance(inventory.collection, payload, crawls)
    held = {*(folder.name for folder in payload.crawls.iterdir()), *map(crawl_of, payload.sealed_warcs())}
    scope = [
        *(("Crawl", name) for name in crawls if name in held),
        *(("Seed", blank_passwords(seed)) for seed in seeds),
    ]
    files = sorted(file for file in payload.root.rglob("*") if file.is_file())
    _write_manifest(path / "manifest-sha256.txt", files, known)
    computed = [
        ("Bagging-Date", utc_now()[:10]),
        ("Bag-Software-Agent", f"archiver {__version__}"),
        ("Payload-Oxum", f"{sum(file.stat().st_size for file in files)}.{len(files)}"),
    ]
    tags = {
        "bagit.txt": [b"BagIt-Version: 1.0\n", b"Tag-File-Character-Encoding: UTF-8\n"],
        "bag-info.txt": [_field_line(*field) for field in (*fields, *scope, *computed)],
        **texts,
    }
    for name, lines in tags.items():
        with (path / name).open("xb") as file:
            file.writelines(lines)
    _write_manifest(path / "tagmanifest-sha256.txt", sorted(filter(Path.is_file, path.iterdir())), {})
    return sum(warc.stat().st_size for warc in known)


def _add_warc(payload: Collection, inventory: Inventory, part: WarcPart) -> str:
    """Returns its SHA-256."""
    if is_imported(part.name):
        return _add_imported(payload, inventory, part)
    moves = inventory.db.execute(
        """SELECT revisit.place, original.new_warc || ' ' || original.new_offset AS new_place
        FROM captures AS revisit JOIN captures AS original ON original.id = revisit.original
        WHERE revisit.warc = ? AND revisit.place NOT IN ('', new_place)""",
        (part.source,),
    )
    if places := dict(moves):
        write_moves(payload, part.name, places)
    source, index_sum = inventory.collection, inventory.index_sums[part.source]
    are_copied = part.name == part.source and inventory.cores.start(
        copy_if_sound, source, payload, part.name, part.size, index_sum
    )
    with payload.warc_path(part.name).open("xb") as file:
        written = copy_part(inventory, part, file)
    if are_copied and are_copied():
        query = "SELECT target, micros, digest, place FROM captures WHERE warc = ? AND place LIKE '% %'"
        write_index_304(payload, part.name, inventory.db.execute(query, (part.source,)), places)
    else:
        derive_anew(inventory.cores, payload, part.name, written.size)
    record_checksum(payload, part.name, written.sha256)
    return written.sha256


def _add_imported(payload: Collection, inventory: Inventory, part: WarcPart) -> str:
    """As it is, and as a copy even if the collection only links to it."""
    with payload.warc_path(part.name).open("xb") as file:
        written = copy_part(inventory, part, file)
    payload.imports.mkdir(exist_ok=True)
    for path, copy in zip(
        *(each.derived_paths(part.name) for each in (inventory.collection, payload)), strict=True
    ):
        if os.path.lexists(path):
            shutil.copyfile(path, copy)
    index_sum = inventory.index_sums[part.name]
    if not copy_if_sound(inventory.collection, payload, part.name, written.size, index_sum):
        indexing.index(payload, part.name)
    return written.sha256


def _field_line(label: str, value: str) -> bytes:
    lines = [one_line(line.strip()) for line in value.splitlines() if line.strip()]
    return (f"{label}: " + "\n  ".join(lines) + "\n").encode()


def _write_manifest(path: Path, files: Sequence[Path], known: Mapping[Path, str]) -> None:
    with path.open("x", encoding="utf-8") as manifest:
        for file in files:
            name = file.relative_to(path.parent).as_posix().translate(_ESCAPES)
            manifest.write(f"{known.get(file) or sha256_of(file)}  {name}\n")
