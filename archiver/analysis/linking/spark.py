"""The Spark engine. Spark only deals out the paths: each task reads its files with an ordinary worker."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from archiver.analysis.extras import require
from archiver.analysis.linking.finding import ArchiveFile
from archiver.analysis.linking.output import Output, OutputReceipt
from archiver.analysis.linking.progress import Advance
from archiver.analysis.linking.reading import read_files
from archiver.cores import Cores, available_cores
from archiver.errors import ArchiverError

TASK_BYTES = 256 << 20  # enough work to be worth starting a worker for
TASKS_PER_CORE = 2
POLL_SECONDS = 0.5
LOOPBACK = "127.0.0.1"

_LOCAL_MASTER = re.compile(r"local(\[.*\])?")
_PYTHON_ERROR = re.compile(r"^(?:\w+\.)*\w*Error: (.+)", re.MULTILINE)


class SparkEngine:
    """Without a `master` it takes that of spark-submit, or else runs on `jobs` cores of this machine."""

    def __init__(self, master: str | None = None, jobs: int | None = None) -> None:
        if not find_spec("pyspark"):
            raise ArchiverError(
                "--engine spark needs pyspark: in archiver's folder, run pip install '.[spark]'"
            )
        is_submitted = "PYSPARK_GATEWAY_PORT" in os.environ
        home = os.environ.get("JAVA_HOME")
        if not is_submitted and not shutil.which(Path(home, "bin", "java") if home else "java"):
            lack = f"JAVA_HOME is {home}, which has no bin/java" if home else "there is no java on the PATH"
            raise ArchiverError(f"--engine spark needs Java 17 or later, and {lack}")
        if jobs and (master or is_submitted):
            raise ArchiverError("Spark's master sets the number of cores, as in local[4]: leave out --jobs")
        self._master = master or (None if is_submitted else f"local[{jobs or available_cores()}]")

    def __call__(
        self, sources: Sequence[ArchiveFile], output: Output, advance: Advance
    ) -> list[OutputReceipt]:
        from pyspark.errors import PySparkException

        try:
            with self._context(output.command) as context:
                return _run(context, sources, output, advance)
        except (require("py4j.protocol").Py4JError, PySparkException) as error:
            raise ArchiverError(f"Spark failed: {_cause(error)}") from error

    def _context(self, command: str) -> Any:
        from pyspark import SparkConf, SparkContext

        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        if self._master and _LOCAL_MASTER.fullmatch(self._master):
            os.environ.setdefault("SPARK_LOCAL_IP", LOOPBACK)  # or Java looks up this machine's name
        SparkContext._ensure_initialized()  # only then does a SparkConf hold what spark-submit was given
        conf = SparkConf().setAppName(f"archiver {command}")
        if self._master:
            conf.setMaster(self._master)
        if _LOCAL_MASTER.fullmatch(conf.get("spark.master") or ""):
            conf.set("spark.driver.bindAddress", LOOPBACK).set("spark.driver.host", LOOPBACK)
        conf.set("spark.ui.showConsoleProgress", "false")
        conf.setIfMissing("spark.ui.enabled", "false").setIfMissing("spark.log.level", "ERROR")
        return SparkContext(conf=conf)


def _run(
    context: Any, sources: Sequence[ArchiveFile], output: Output, advance: Advance
) -> list[OutputReceipt]:
    wanted = max(TASKS_PER_CORE * context.defaultParallelism, sum(s.size for s in sources) // TASK_BYTES)
    count = min(wanted, len(sources))
    batches = [sources[first::count] for first in range(count)]
    files, size = context.accumulator(0), context.accumulator(0)
    job = context.parallelize(batches, count).flatMap(partial(_read_batch, output, files, size))
    with ThreadPoolExecutor(1) as thread:
        answers = thread.submit(job.collect)
        shown = 0, 0
        try:
            while not answers.done():
                wait([answers], POLL_SECONDS)
                now = files.value, size.value
                advance(now[0] - shown[0], now[1] - shown[1])
                shown = now
        finally:
            context.cancelAllJobs()
    return [OutputReceipt.from_json(answer) for answer in answers.result()]


def _read_batch(output: Output, files: Any, size: Any, batch: Iterable[ArchiveFile]) -> Iterator[str]:
    """Runs on an executor."""
    if not output.state.is_dir():
        raise ArchiverError(
            f"an executor does not see {output.root}: put it on a file system that all machines share"
        )
    with closing(Cores()) as cores:
        for receipt in read_files(cores, output, batch):
            yield receipt.to_json()
            files.add(1)
            size.add(receipt.source.size)


def _cause(error: Exception) -> str:
    """The line that matters, out of the Java and Python stack traces."""
    text = str(error)
    if causes := _PYTHON_ERROR.findall(text):
        return str(causes[-1])
    lines = text.splitlines() or [repr(error)]
    return next((line.removeprefix(": ") for line in lines if line.startswith(": ")), lines[0])
