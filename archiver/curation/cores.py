"""Calls functions on all cores. They must only read, since a worker may be ended at any moment.

multiprocessing would run the caller's script again in each worker, or fork a process that has threads.
"""

import os
import pickle
import secrets
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self, TypeVar

import archiver
from archiver.errors import ArchiverError

Result = TypeVar("Result")

BYTES_PER_WORKER = 16 << 20  # of WARCs; less is read sooner than a worker starts


class Cores:
    """All calls run in workers, or all in this process. Either way they agree on `hash`."""

    def __init__(self, count: int = 1) -> None:
        self._count, self._threads = count, ThreadPoolExecutor(count)
        self._workers: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._hash_seed = str(secrets.randbits(32))

    @classmethod
    def for_files(cls, paths: Iterable[Path]) -> Self:
        from archiver.analysis.linking.local import available_cores  # which a worker need not load

        size = sum(path.stat().st_size for path in paths if os.path.exists(path))  # noqa: PTH110
        return cls(max(1, min(available_cores(), size // BYTES_PER_WORKER)))

    def start(self, function: Callable[..., Result], *arguments: object) -> Callable[[], Result]:
        """Returns what waits for the result."""
        if self._count == 1:
            return partial(function, *arguments)
        while len(self._workers) < self._count:
            try:
                self._workers.append(self._new_worker())
            except OSError as error:  # which says nothing of the file that is being read
                raise ArchiverError(f"cannot start a worker process: {error.strerror}") from error
            self._idle.put(self._workers[-1])
        return self._threads.submit(self._call, pickle.dumps((function, arguments))).result

    def map(self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        """In order, and only a few calls ahead of the reader."""
        started: deque[Callable[[], Result]] = deque()
        for arguments in calls:
            started.append(self.start(function, *arguments))
            if len(started) > 2 * self._count:
                yield started.popleft()()
        while started:
            yield started.popleft()()

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            with suppress(BrokenPipeError), worker:  # closes its pipes
                worker.wait()

    def _new_worker(self) -> subprocess.Popen[bytes]:
        # The package may have come from a folder that only this process knows about.
        paths = filter(None, [str(Path(archiver.__file__).parents[1]), os.environ.get("PYTHONPATH")])
        own = {"PYTHONPATH": os.pathsep.join(paths), "PYTHONHASHSEED": self._hash_seed}
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **own, "OPENBLAS_NUM_THREADS": "1"},
            process_group=0,  # Ctrl-C is for the parent, which then ends its workers
        )

    def _call(self, call: bytes) -> Any:
        worker = self._idle.get()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump(call, worker.stdin)
            worker.stdin.flush()
            result, error = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ArchiverError(
                "a worker process was killed, perhaps for lack of memory: run the command again"
            ) from None
        finally:
            self._idle.put(worker)
        if error:
            raise error
        return result


def _listen(calls: SimpleQueue[bytes]) -> None:
    """The input ends when the parent does, however it dies. Leave at once then, also in mid-call."""
    try:
        with os.fdopen(os.dup(0), "rb") as given:
            while True:
                calls.put(pickle.load(given))
    finally:
        os._exit(0)


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no answer
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[calls], daemon=True).start()
    while True:
        try:
            function, arguments = pickle.loads(calls.get())
            answer = pickle.dumps((function(*arguments), None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            answer = pickle.dumps((None, error))
        try:
            answers.write(answer)
            answers.flush()
        except BrokenPipeError:
            os._exit(0)


if __name__ == "__main__":
    _serve()
