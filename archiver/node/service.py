"""scrapyd, with a login that is required, and crawls that stop when it does."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from scrapyd import app, launcher, webservice
from scrapyd.exceptions import ConfigError
from scrapyd.interfaces import IPoller
from scrapyd.utils import get_file_path
from twisted.internet import reactor
from twisted.internet.defer import Deferred, DeferredList
from twisted.internet.error import ProcessExitedAlready
from twisted.internet.task import LoopingCall

from archiver.files import is_locked
from archiver.schedule.endings import CANCELLED_LINE, mark
from archiver.schedule.local import WANTED

STOP_PATIENCE = 240  # seconds, and less than the systemd unit's TimeoutStopSec


def application(config: Any) -> Any:
    if not (os.environ.get("SCRAPYD_USERNAME") and os.environ.get("SCRAPYD_PASSWORD")):
        raise ConfigError("scrapyd runs any code that it is sent: set SCRAPYD_USERNAME and SCRAPYD_PASSWORD")
    service = app.application(config)
    del os.environ["SCRAPYD_PASSWORD"]  # crawls inherit the environment
    return service


class Launcher(launcher.Launcher):  # type: ignore[misc]
    def startService(self) -> None:
        super().startService()
        if lock := os.environ.pop(WANTED, None):
            self._watch = LoopingCall(self._stop_if_unwanted, Path(lock))
            self._watch.start(1, now=False)

    def _stop_if_unwanted(self, lock: Path) -> None:
        queues = self.app.getComponent(IPoller).queues.values()
        if not (self.processes or is_locked(lock) or any(queue.count() for queue in queues)):
            self._watch.stop()
            os.kill(os.getpid(), signal.SIGTERM)

    def stopService(self) -> Deferred[Any]:
        super().stopService()
        processes = list(self.processes.values())
        for process in processes:
            process.transport.closeStdin()  # see archiver.node.runner
        clock: Any = reactor
        clock.callLater(STOP_PATIENCE, self._kill)
        return DeferredList([process.deferred for process in processes])

    def _kill(self) -> None:
        for process in self.processes.values():
            with suppress(ProcessExitedAlready):
                process.transport.signalProcess("KILL")


class Schedule(webservice.Schedule):  # type: ignore[misc]
    """Takes a job id that is queued or running only once, even from two timers at the same moment."""

    def render_POST(self, request: Any) -> Any:
        project, job = _field(request, b"project"), _field(request, b"jobid")
        return {"jobid": job} if _spiders_of(self.root, project, job) else super().render_POST(request)


class Cancel(webservice.Cancel):  # type: ignore[misc]
    """Says so in the job's log, since a job that has hardly begun, or is killed, writes no summary."""

    def render_POST(self, request: Any) -> Any:
        project, job = _field(request, b"project"), _field(request, b"job")
        for spider in _spiders_of(self.root, project, job):
            with suppress(OSError):  # a full disk must not keep a job from being cancelled
                mark(
                    Path(get_file_path(self.root.logs_dir, project, spider, f"{job}.log").path),
                    CANCELLED_LINE,
                )
        return super().render_POST(request)


def _field(request: Any, name: bytes) -> str:
    return str(request.args.get(name, [b""])[0], errors="replace")


def _spiders_of(root: Any, project: str, job: str) -> set[str]:
    """Empty unless the job is queued or running."""
    queue = root.poller.queues.get(project)
    queued = {message["name"] for message in (queue.list() if queue else ()) if message["_job"] == job}
    processes = root.launcher.processes.values()
    return queued | {
        process.spider for process in processes if (process.project, process.job) == (project, job)
    }
