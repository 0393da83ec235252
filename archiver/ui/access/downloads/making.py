"""Makes the downloads that wait, one at a time, and clears away the old ones."""

import logging
import os
import shutil
from pathlib import Path
from zipfile import ZipFile

from django.utils import timezone
from django.utils.translation import gettext_noop

from archiver.collection.access import Access
from archiver.collection.layout import Collection
from archiver.curation.export.exporter import export
from archiver.curation.export.selection import with_patches
from archiver.errors import ArchiverError
from archiver.files import descriptor_of
from archiver.ui.access.models import UNDER_WAY, Download, Format, Progress

logger = logging.getLogger(__name__)


def make_downloads() -> None:
    """One that a restart cut short is made anew."""
    if not (download := Download.objects.filter(state__in=UNDER_WAY).order_by("asked").first()):
        return
    row = Download.objects.filter(pk=download.pk)  # which may be removed meanwhile
    row.update(state=Progress.MAKING)
    try:
        facts = _make(download)
        row.update(state=Progress.READY, made=timezone.now(), **facts)
    except Exception as error:
        if not isinstance(error, ArchiverError | OSError):
            logger.exception("cannot make %s", download)
        shutil.rmtree(download.path.parent, ignore_errors=True)
        row.update(
            state=Progress.FAILED, problem=getattr(error, "strerror", None) or str(error) or repr(error)
        )


def clear_downloads() -> None:
    for download in Download.objects.filter(state=Progress.READY).select_related("collection"):
        if (state := state_of(download)) != Progress.READY:
            Download.objects.filter(pk=download.pk, made=download.made, state=Progress.READY).update(
                state=state
            )
    folders = list(Download.home().glob("*"))  # first, or a new download's could be taken for an old one's
    kept = Download.objects.filter(state__in=[*UNDER_WAY, Progress.READY]).values_list("pk", flat=True)
    for folder in set(folders) - {Download.home() / str(pk) for pk in kept}:
        shutil.rmtree(folder, ignore_errors=True)


def state_of(download: Download) -> str:
    """At this moment. A bag is for preservation, so it keeps what is taken down."""
    if download.state != Progress.READY:
        return download.state
    if (download.expires and download.expires <= timezone.now()) or not download.path.exists():
        return Progress.EXPIRED
    try:
        if download.format == Format.WACZ and _hidden(download.collection.open()).difference(download.hidden):
            return Progress.OUTDATED
    except ArchiverError:
        return Progress.OUTDATED  # nobody knows what a list that cannot be read hides
    return Progress.READY


def _make(download: Download) -> dict[str, object]:
    collection, path, is_bag = download.collection.open(), download.path, download.format == Format.BAG
    shutil.rmtree(path.parent, ignore_errors=True)
    path.parent.mkdir(parents=True)
    _check_room(download, collection)
    before, out = _hidden(collection), path.with_suffix("") if is_bag else path
    done = export(
        collection, out, as_bag=is_bag, crawls=download.crawls, seeds=download.seeds, title=download.title
    )
    if is_bag:
        _move_into_zip(out, path)
    return {"size": path.stat().st_size, "notes": done.notes, "hidden": sorted(before & _hidden(collection))}


def _check_room(download: Download, collection: Collection) -> None:
    """A full disk would stop the harvests too. The size of one site is not known beforehand."""
    if not download.seeds:
        warcs = [
            warc
            for crawl in with_patches(collection, download.crawls)
            for warc in collection.sealed_warcs(crawl)
        ]
        size = sum(collection.warc_path(warc).stat().st_size for warc in warcs)
        if size * 1.2 > shutil.disk_usage(download.path.parent).free:
            raise ArchiverError(
                gettext_noop("The server has too little room for it. Download a part at a time.")
            )


def _hidden(collection: Collection) -> set[str]:
    return {key for keys in Access.of(collection).entries.values() for key in keys}


def _move_into_zip(folder: Path, path: Path) -> None:
    """File by file, so that the disk never holds all of it twice."""
    with ZipFile(path, "w", strict_timestamps=False) as package:
        for each in sorted(folder.rglob("*")):
            package.write(each, each.relative_to(folder.parent))
            if each.is_file():
                each.unlink()
    with descriptor_of(path) as descriptor:
        os.fsync(descriptor)
    shutil.rmtree(folder)
