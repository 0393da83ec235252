"""One worker process, as its parent sees it.

multiprocessing would run the caller's script again in each worker, or fork a process that has threads.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError


class WorkerDied(ArchiverError):
    def __init__(self, ending: str) -> None:
        super().__init__("a worker process was killed, perhaps for lack of memory: run the command again")
        self.ending = ending


class Worker:
    """It starts at the first call, and again after it has died."""

    def __init__(self, hash_seed: int) -> None:
        self._hash_seed = hash_seed
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False

    def call(self, call: bytes) -> Any:
        """Takes a function and its arguments, pickled."""
        process = self._process or self._start()
        assert process.stdin and process.stdout
        if self._is_stopped:  # perhaps while it started
            raise InterruptedError
        try:
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerDied(self.close()) from None
        if error:
            raise error
        return result

    def stop(self) -> None:
        """From another thread: end the call that is going on, and refuse any other."""
        self._is_stopped = True
        if process := self._process:
            process.kill()

    def close(self) -> str:
        """End the process, and tell how it ended."""
        process, self._process = self._process, None
        if not process:
            return ""
        process.kill()
        with suppress(BrokenPipeError), process:  # closes its pipes
            process.wait()
        code = process.returncode
        return f"{signal.strsignal(-code)}" if code < 0 else f"exit status {code}"

    def _start(self) -> subprocess.Popen[bytes]:
        # The package may have come from a folder or a zip file that only this process knows about.
        paths = filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")])
        own = {
            "PYTHONPATH": os.pathsep.join(paths),
            "PYTHONHASHSEED": str(self._hash_seed),
            "OPENBLAS_NUM_THREADS": "1",  # each core has a worker already
            "MALLOC_TOP_PAD_": str(16 << 20),  # or glibc gives back after each call what the next one needs
        }
        try:
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "archiver.cores.serving"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **own},
                process_group=0,  # Ctrl-C is for the parent, which then ends its workers
            )
        except OSError as error:  # which says nothing of the file that is being read
            raise ArchiverError(f"cannot start a worker process: {error.strerror}") from error
        assert process.stdout
        if process.stdout.readline() != b"ready\n":
            raise ArchiverError(f"a worker process did not start ({self.close()})")
        return process
