"""A progress bar on stderr, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from archiver.analysis.linking.finding import ArchiveFile

Advance = Callable[[int, int], None]  # so many more files and bytes are done


@contextmanager
def progress_bar(sources: Sequence[ArchiveFile]) -> Iterator[Advance]:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn(f"{{task.fields[files]:,}} of {len(sources):,} files"),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        speed_estimate_period=600,  # a large file takes minutes
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )
    task = bar.add_task("", total=sum(source.size for source in sources), files=0)

    def advance(files: int, size: int) -> None:
        bar.update(task, advance=size, files=bar.tasks[0].fields["files"] + files)

    with bar:
        yield advance
