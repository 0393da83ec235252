"""scrapyd's API."""

import os
from typing import Any

import requests

from archiver import __version__
from archiver.errors import ArchiverError
from archiver.schedule.decisions import Sighting, is_id_of
from archiver.schedule.egg import PROJECT, build_egg
from archiver.schedule.endings import brief, read_ending
from archiver.schedule.jobs import Job
from archiver.schedule.state import NodeJob, Run, Status

TIMEOUTS = (5, 60)  # to connect, and to answer: scrapyd starts Scrapy to list a project's spiders
LOG_TAIL = 1 << 20


class NodeError(ArchiverError):
    """The node said no, or said nothing."""


class Unreachable(NodeError):
    pass


class Node:
    def __init__(self, url: str, login: tuple[str, str] | None = None) -> None:
        """The login is the environment's by default."""
        self.url = url
        given = login or (os.environ.get(key, "") for key in ("SCRAPYD_USERNAME", "SCRAPYD_PASSWORD"))
        self._name, self._password = map(os.fsencode, given)

    def deploy(self) -> list[str]:
        """Returns the node's spiders."""
        self._call("POST", "addversion", {"version": __version__}, files={"egg": build_egg()})
        return list(self._call("GET", "listspiders")["spiders"])

    def look(self, job: Job, run: Run, worker: NodeJob) -> Sighting:
        if not self.is_deployed():
            return Sighting()
        listed, job_id = self._call("GET", "listjobs"), run.job_id(worker)
        active = {
            entry["id"]: status for status in (Status.PENDING, Status.RUNNING) for entry in listed[status]
        }
        if job_id in active:
            return Sighting(status=active[job_id])
        # A log outlives scrapyd's memory of its job.
        log = self._tail(f"logs/{PROJECT}/{worker.spider}/{job_id}.log")
        if log is not None or any(entry["id"] == job_id for entry in listed["finished"]):
            return Sighting(ending=read_ending(log or "", job.crawl or run.crawl))
        return Sighting(is_busy=any(is_id_of(job, other) for other in active))

    def start(self, job: Job, run: Run, worker: NodeJob) -> None:
        if not self.is_deployed():
            self.deploy()
        settings = [f"{name}={value}" for name, value in job.settings.items()]
        request = {
            "spider": worker.spider,
            "jobid": run.job_id(worker),
            "crawl": job.crawl or run.crawl,
            "setting": settings,
        }
        self._call("POST", "schedule", {**job.arguments, **request})

    def cancel(self, job_id: str) -> None:
        self._call("POST", "cancel", {"job": job_id, "signal": "TERM"})  # a second INT would end it at once

    def is_deployed(self) -> bool:
        return PROJECT in self._call("GET", "listprojects")["projects"]

    def _call(
        self, method: str, name: str, fields: dict[str, Any] | None = None, **more: Any
    ) -> dict[str, Any]:
        more["params" if method == "GET" else "data"] = {**(fields or {}), "project": PROJECT}
        response = self._request(method, f"{name}.json", **more)
        try:
            answer = dict(response.json())
            is_ok = answer["status"] == "ok" and "node_name" in answer
        except (ValueError, LookupError, TypeError):
            raise NodeError(
                f"{self.url} does not answer as scrapyd (status {response.status_code})"
            ) from None
        if not is_ok:
            raise NodeError(f"{self.url} refused: {brief(str(answer.get('message')))}")
        return answer

    def _tail(self, path: str) -> str | None:
        response = self._request("HEAD", path)
        if response.status_code == requests.codes.not_found:
            return None
        start = int(response.headers.get("Content-Length", 0)) - LOG_TAIL
        response = self._request("GET", path, headers={"Range": f"bytes={start}-"} if start > 0 else {})
        if response.status_code not in (requests.codes.ok, requests.codes.partial_content):
            raise NodeError(f"{self.url} answers {response.status_code} for {path}")
        return response.content.decode(errors="replace")

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        with requests.Session() as session:
            session.trust_env = False  # the password goes to the node, and to no proxy
            try:
                response = session.request(
                    method,
                    f"{self.url}/{path}",
                    auth=requests.auth.HTTPBasicAuth(self._name, self._password) if self._name else None,
                    verify=os.environ.get("REQUESTS_CA_BUNDLE") or True,
                    timeout=TIMEOUTS,
                    allow_redirects=False,
                    **options,
                )
            except OSError as error:
                raise Unreachable(f"{self.url} does not answer: {_root_cause(error)}") from None
        if response.status_code == requests.codes.unauthorized:
            raise NodeError(f"{self.url} refuses the login: check SCRAPYD_USERNAME and SCRAPYD_PASSWORD")
        return response


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return brief(getattr(error, "strerror", None) or str(error))
