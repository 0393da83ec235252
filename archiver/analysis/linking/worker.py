"""A process that reads one file after another. Both engines use it, so a crash costs only the file in hand.

It takes a source on each line of its input, and answers with a line: a receipt, or why it cannot write.
"""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

import archiver
from archiver.analysis.archives.ledger import Ledger
from archiver.analysis.archives.originals import Index
from archiver.analysis.archives.reading import FileResult, Reading
from archiver.analysis.linking.finding import ArchiveFile
from archiver.analysis.linking.output import Output, OutputReceipt
from archiver.errors import ArchiverError

ATTEMPTS = 2  # a worker may be killed for memory that another one took

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # each core has a worker already
_READY = b"ready\n"
_CANNOT_WRITE = "cannot write: "


class ReaderProcess:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False

    def read(self, source: ArchiveFile) -> OutputReceipt:
        for _ in range(ATTEMPTS):
            answer = self._ask(source)
            if answer.endswith("\n"):
                if answer.startswith(_CANNOT_WRITE):
                    cause = json.loads(answer.removeprefix(_CANNOT_WRITE))
                    raise cannot_write(self._output, cause)
                return OutputReceipt.from_json(answer)
            ending = self.close()
            if self._is_stopped:
                raise InterruptedError
        return _fail(self._output, source, f"the process that read it died ({ending})")

    def stop(self) -> None:
        """From another thread: end the `read` that is going on."""
        self._is_stopped = True
        if process := self._process:
            process.kill()

    def close(self) -> str:
        """End the process, and tell how it ended."""
        process, self._process = self._process, None
        if not process:
            return ""
        process.kill()
        process.communicate()
        code = process.returncode
        return f"{signal.strsignal(-code)}" if code < 0 else f"exit status {code}"

    def _ask(self, source: ArchiveFile) -> str:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        if self._is_stopped:
            return ""
        with suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), json.dumps(source).encode() + b"\n")
        return process.stdout.readline().decode()

    def _start(self) -> subprocess.Popen[bytes]:
        # The package may have come from a folder or a zip file that only this process knows about.
        paths = [str(Path(archiver.__file__).parents[1]), os.environ.get("PYTHONPATH")]
        output = self._output
        task = json.dumps([output.command, output.is_in_collection, output.is_second_pass])
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, output.root, task],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(filter(None, paths))},
            process_group=0,  # Ctrl-C is for the parent, which then stops its workers
        )
        assert process.stdout
        if process.stdout.readline() != _READY:
            raise ArchiverError(f"a worker process did not start ({self.close()})")
        return process


def cannot_write(output: Output, cause: object) -> ArchiverError:
    return ArchiverError(f"cannot write to {output.root}: {cause}; mend that, and the same command continues")


def _fail(output: Output, source: ArchiveFile, cause: str) -> OutputReceipt:
    receipt = OutputReceipt.of_failure(source, cause)
    output.path_of(source.path).unlink(missing_ok=True)
    output.record(receipt)
    return receipt


def _read(output: Output, source: ArchiveFile) -> OutputReceipt:
    product, target = output.product, output.unfiltered_path(source)
    if output.is_second_pass:
        receipt = output.receipt_of(source)
    else:
        try:
            receipt = OutputReceipt(source, FileResult(), None, source.sample(), maker=product.MAKER)
        except OSError as error:
            return _fail(output, source, f"cannot read it: {error.strerror}")
    with ExitStack() as stack:
        index = (
            stack.enter_context(closing(Index.open(output.index_path)))
            if output.index_path.exists()
            else None
        )
        try:
            ledger = stack.enter_context(
                closing(Ledger(output.ledger_path(source) if output.is_second_pass else None))
            )
            if index and output.is_second_pass:
                result = product.complete(
                    Reading(source.path, receipt.result), output.path_of, target, ledger, index
                )
            else:
                result = product.read(source.path, target, ledger, index)
        except (OSError, ArchiverError, sqlite3.OperationalError):
            raise  # a damaged source raises nothing, so this is about the output
        except Exception as error:
            return _fail(output, source, f"reading it failed: {error!r:.300}")
        return output.publish(replace(receipt, result=result), target, ledger)


def _listen(sources: SimpleQueue[ArchiveFile]) -> None:
    """The input ends when the parent does, however it dies. Leave at once then, also in mid-file."""
    try:
        for line in sys.stdin:
            sources.put(ArchiveFile.of(json.loads(line)))
    finally:
        os._exit(0)


def _serve(output: Output) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no answer
    sources: SimpleQueue[ArchiveFile] = SimpleQueue()
    threading.Thread(target=_listen, args=[sources], daemon=True).start()
    answer = _READY
    while True:
        answers.write(answer)
        answers.flush()
        try:
            line = _read(output, sources.get()).to_json()
        except (OSError, ArchiverError, sqlite3.OperationalError) as error:
            line = _CANNOT_WRITE + json.dumps(getattr(error, "strerror", None) or str(error))
        answer = line.encode() + b"\n"


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    _serve(Output(Path(sys.argv[1]), *json.loads(sys.argv[2])))
