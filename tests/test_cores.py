import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from archiver.cores import Cores
from archiver.errors import ArchiverError


def is_running(process):
    with suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().split()[2] != "Z"
    return False


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(ending):
    script = """if True:
        import contextlib, os, signal, time
        from archiver.cores import Cores
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with contextlib.closing(Cores(2)) as cores:
            workers = set()
            while len(workers) < 2:
                workers.update(cores.map(os.getpid, [()] * 4))
            waits = [cores.start(time.sleep, 100) for _ in range(4)]
            print(*workers, flush=True)
            waits[0]()
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        workers = parent.stdout.readline().decode().split()
        assert len(workers) == 2 and all(map(is_running, workers))
        parent.send_signal(ending)
        parent.wait(20)
    deadline = time.monotonic() + 20
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
def test_a_killed_worker_is_named_and_costs_only_its_call():
    with closing(Cores()) as cores:
        deadly, failing, sound = cores.submit(os._exit, 1), cores.submit(int, "x"), cores.submit(abs, -1)
        with pytest.raises(ArchiverError, match="worker process was killed"):
            deadly.result()
        assert isinstance(failing.exception(), ValueError) and sound.result() == 1
