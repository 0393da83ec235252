"""What becomes of a launch, its harvest's row and its files, by what the timer has seen."""

import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from archiver.crawls.folder import runs_of, state_of
from archiver.schedule.state import Run, Status
from archiver.ui.harvests.models import Harvest, Kind, State
from archiver.ui.launch.models import Launch, inputs_folder

TRIES = 4  # in a row, before a crawl that keeps breaking off is left to a curator
DRAFT_SECONDS = 3600  # for which a launch's files may exist before its row does

BROKE_OFF = gettext_noop("It broke off, and will go on by itself: %(why)s")
NOT_TAKEN = gettext_noop("It cannot start yet, and will be tried again: %(why)s")


def follow(launch: Launch, run: Run, trouble: str) -> None:
    """`trouble` is what is wrong with scrapyd, if anything."""
    worker = run.workers[0]
    why = worker.detail.removeprefix("ended without a summary, after: ")
    if not run.status.is_open:
        close(launch, why if run.status is Status.FAILED else "")
    elif trouble and run.status is not Status.RUNNING:
        tell(launch, NOT_TAKEN % {"why": trouble})
    elif run.status is not Status.WAITING or not worker.failures:
        tell(launch, "")
    elif worker.attempt == 1:
        tell(launch, NOT_TAKEN % {"why": why})
    elif worker.failures >= TRIES or not _has_run(launch) or state_of(launch.crawl_folder).get("finished"):
        close(launch, why)
    else:
        tell(launch, BROKE_OFF % {"why": why})


def tell(launch: Launch, problem: str) -> None:
    if launch.harvest.problem != problem:
        launch.harvest.problem = problem
        Harvest.objects.filter(pk=launch.harvest_id).update(problem=problem)


def close(launch: Launch, problem: str = "") -> None:
    has_run, has_begun = _has_run(launch), bool(runs_of(launch.harvest.folder))
    with transaction.atomic():
        row, harvest = Launch.objects.filter(pk=launch.pk), Harvest.objects.filter(pk=launch.harvest_id)
        if row.filter(is_discarded=True).exists():
            harvest.delete()
            return
        harvest.update(problem=problem)
        if not has_begun:
            harvest.update(state=State.FAILED if problem else State.STOPPED, ended=timezone.now())
            row.update(is_open=False)  # a resume has nothing else to start from
            return
        if not has_run:  # so the folder has no news that would put the state right
            harvest.filter(state=State.WAITING).update(state=launch.state_before)
        row.delete()


def remove_leftovers() -> None:
    """The files of launches that have ended, and of trials that were thrown away."""
    trials = list(Path(settings.FOLDER, "var", "trials").glob("*"))  # first, as a row comes before its folder
    _remove(trials, Harvest.objects.filter(kind=Kind.TRIAL).values_list("crawl", flat=True))
    old = [path for path in inputs_folder().glob("*") if _age(path) > DRAFT_SECONDS]
    _remove(old, Launch.objects.values_list("name", flat=True))


def _remove(folders: list[Path], kept: Iterable[str]) -> None:
    names = set(kept) if folders else set()
    for folder in (folder for folder in folders if folder.name not in names):
        shutil.rmtree(folder, ignore_errors=True)


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0


def _has_run(launch: Launch) -> bool:
    return len(runs_of(launch.crawl_folder)) > launch.runs_before
