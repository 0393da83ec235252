"""Joins collections into one. Sources are only read, and every step can be cut short and done again."""

import errno
import fcntl
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from archiver.collection.indexes.cdxj import is_plain, read_entries
from archiver.collection.indexes.sorting import sorted_once
from archiver.collection.layout import INDEX_304, Collection, import_key, is_imported, parse_warc_name
from archiver.collection.unfinished import UNFINISHED, left_to_do, mark
from archiver.collection.warc.urns import is_rendering
from archiver.curation.importing.run import finish, importing
from archiver.curation.integrity.imports import is_importing
from archiver.curation.integrity.verify import check_folders
from archiver.curation.merge.crawls import join_crawl, mark_merged, plan_crawls
from archiver.curation.merge.drafts import copy_checked, drafting, is_same, linking
from archiver.curation.merge.lists import join_lists, plan_lists
from archiver.curation.replay_check.takedowns import renew_reports
from archiver.errors import ArchiverError
from archiver.files import descriptor_of, is_abandoned, remove_abandoned_drafts
from archiver.refresh import view

EXAMPLES = 20


class Merge(NamedTuple):
    files: dict[str, int]  # WARCs of the sources: linked, copied, or present already
    warcs: int  # this and the rest describe the whole output
    captures: int
    crawls: list[str]
    duplicate_urls: int
    duplicate_examples: list[str]
    notes: list[str]


def merge(paths: Sequence[Path], target: Path) -> Merge:
    """Whatever can be refused is checked before the output is made or changed."""
    try:
        with ExitStack() as locks:
            sources = [Collection.open(path) for path in dict.fromkeys(path.resolve() for path in paths)]
            out = Collection(target.resolve())
            for source in sources:
                _check_source(source, out, locks)
            view.check_view(out)
            warcs, crawls = _plan_warcs(sources, out), plan_crawls(sources, out)
            lists = plan_lists(sources, out)
            out.root.mkdir(parents=True, exist_ok=True)
            if not _lock(out.root, locks):
                raise ArchiverError(f"another merge is using {out.root}: wait until it has ended")
            _check_earlier_merge(out, warcs)
            if (out.root / "collection.json").exists():
                Collection.open(out.root, allow_unfinished=True)  # a newer format gets no mark
            if has_imports := any(map(is_imported, (*warcs, *out.sealed_warcs()))):
                locks.enter_context(importing(out))
            todo = {str(source.root): sorted(warcs.keys() & source.sealed_warcs()) for source in sources}
            mark(out.root, "merge", todo)
            Collection.create(out.root)
            for folder in (out.root, *out.warc_folders, *out.crawls.glob("*/")):
                remove_abandoned_drafts(folder)
            for path, parts in lists.items():
                join_lists(parts, path)
            for name, folders in crawls.items():
                mark_merged(folders, out.crawls / name)
            files = Counter(linked=0, copied=0, present=0)
            files.update(_add_warc(source, out, warc) for warc, source in warcs.items())
            notes = [
                note for name, folders in crawls.items() for note in join_crawl(folders, out.crawls / name)
            ]
            if has_imports:  # a revisit's original may have come from another source
                finish(out)
            captures, duplicates, examples = _count_captures(out)
            mark(out.root, "merge", {})
            renew_reports(out)
        # Outside the lock on the folder, which making a database needs too.
        if any((collection.root / view.FOLDER).exists() for collection in (*sources, out)):
            view.publish_view(out)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise ArchiverError(
                f"no room in {target} ({error.strerror}): make some, and the same command continues"
            ) from error
        raise ArchiverError(f"cannot merge: {error.filename or target}: {error.strerror}") from error
    names = sorted(folder.name for folder in out.crawls.glob("*/"))
    return Merge(dict(files), len(out.sealed_warcs()), captures, names, duplicates, examples, notes)


def _lock(path: Path, locks: ExitStack) -> bool:
    """Lock a file or folder without writing to it. False if another process has it."""
    descriptor = locks.enter_context(descriptor_of(path))
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # NFS locks only what is open for writing; a live WARC still shows there
        return not isinstance(error, BlockingIOError)
    return True


def _check_source(source: Collection, out: Collection, locks: ExitStack) -> None:
    if out.root.is_relative_to(source.root):
        raise ArchiverError(f"the output cannot be, or lie in, the source {source.root}: choose another")
    is_free = all(_lock(path, locks) for path in (source.root, *source.crawls.glob("*/lock")))
    if not is_free or not all(is_abandoned(source.open_path(warc)) for warc in source.open_warcs()):
        raise ArchiverError(f"a crawl or a merge is running in {source.root}: stop it, or wait until it ends")
    if is_importing(source):
        raise ArchiverError(f"an import is running in {source.root}: wait until it has ended")
    problems = [str(problem) for problem in check_folders(source)[0]]
    for warc in source.sealed_warcs():
        needed = (source.links_path(warc), source.index_path(warc))
        problems += [f"{path.name} is missing" for path in needed if not path.exists()]
    if problems:
        raise ArchiverError(f"{source.root}: {problems[0]}. Run `archiver repair {source.root}` first")


def _check_earlier_merge(out: Collection, warcs: dict[str, Collection]) -> None:
    """Its sources are known by their WARCs, since a disk may be mounted elsewhere now."""
    for source, names in left_to_do(out.root).items():
        if not warcs.keys() >= set(names):
            raise ArchiverError(
                f"an earlier merge of {source} into {out.root} has not finished: name that source too. "
                f"To do without it, delete {out.root / UNFINISHED}"
            )


def _plan_warcs(sources: list[Collection], out: Collection) -> dict[str, Collection]:
    chosen: dict[str, Collection] = {}
    names = {import_key(warc): warc for warc in out.sealed_warcs() if is_imported(warc)}
    for source in sources:
        for warc in source.sealed_warcs():
            if is_imported(warc):  # known by its content, whichever harvest a source has put it in
                if names.setdefault(import_key(warc), warc) == warc or _is_named_by_304(source, warc):
                    chosen.setdefault(warc, source)
                continue
            first = chosen.setdefault(warc, source)
            path, other = source.warc_path(warc), (out if first is source else first).warc_path(warc)
            if other.exists() and not is_same(path, other):
                raise ArchiverError(
                    f"{path} and {other} have the same name and other content: "
                    "`archiver verify` shows which one is damaged"
                )
    return chosen


def _is_named_by_304(source: Collection, warc: str) -> bool:
    return any(warc.encode() in path.read_bytes() for path in source.indexes.glob(f"*{INDEX_304}"))


def _files_of(collection: Collection, warc: str) -> tuple[Path, ...]:
    """The index comes last, since that is what makes pywb look for the WARC."""
    return collection.warc_path(warc), *collection.derived_paths(warc)


def _add_warc(source: Collection, out: Collection, warc: str) -> str:
    """None of its files gets its name until all of them are whole on disk."""
    pairs = zip(_files_of(source, warc), _files_of(out, warc), strict=True)
    missing = [(one, path) for one, path in pairs if not os.path.lexists(path) and os.path.lexists(one)]
    outcome = "linked" if missing else "present"
    with ExitStack() as drafts:
        for original, path in reversed(missing):  # the stack publishes the last one first
            if is_imported(warc) and original.is_symlink():  # it stays in place
                drafts.enter_context(linking(path, original.readlink()))
                continue
            draft = drafts.enter_context(drafting(path))
            try:
                os.link(original.resolve(), draft)
            except OSError:
                copy_checked(original, draft)
                outcome = "copied"
    return outcome


def _count_captures(out: Collection) -> tuple[int, int, list[str]]:
    """All captures, the URLs that more than one worker of a crawl stored, and the first of those."""
    captures = duplicates = 0
    examples: list[str] = []

    def holders() -> Iterator[bytes]:
        nonlocal captures
        for warc in out.sealed_warcs():
            name = parse_warc_name(warc)
            for url, is_get in read_entries(out, warc, lambda entry: (entry["url"], is_plain(entry))):
                captures += not is_rendering(url)
                if name and is_get and url.split("/", 3)[3:] != ["robots.txt"]:  # fetched again by design
                    yield f"{url} {name.crawl} {name.worker}\n".encode()

    for key, workers in groupby(sorted_once(holders(), out.root), lambda line: line.rpartition(b" ")[0]):
        if len(list(workers)) > 1:
            duplicates += 1
            if len(examples) < EXAMPLES:
                examples.append(key.rpartition(b" ")[0].decode())
    return captures, duplicates, examples
