"""Search and backlink providers that answer over HTTP. They block, so they are asked in a thread."""

import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import quote, urlsplit

import requests

from archiver.fetch.proxies import Proxies
from archiver.terminal import printable
from archiver.web.urls import normalize

TIMEOUT = 20.0  # for a whole answer
LARGEST_ANSWER = 5_000_000
RESULTS_KEPT = 200
LONGEST_CAUSE = 200
FAILURES_IN_A_ROW = 5  # then the provider is left alone
REST = 600.0  # for this long


class HttpProvider:
    """`address` gives the URL to ask. A failure is said, and counts as no results."""

    def __init__(
        self,
        address: Callable[[str], str],
        user_agent: str,
        pause: float,
        say: Callable[[str], None],
        proxies: Proxies,
    ) -> None:
        self._address, self._pause, self._say, self._proxies = address, pause, say, proxies
        self._headers = {"User-Agent": user_agent, "Accept": "application/json"}
        self._turn = threading.Lock()
        self._closed = threading.Event()
        self._due = self._resting_until = 0.0
        self._failures = 0

    def __call__(self, question: str) -> Sequence[str]:
        url = self._address(question)
        with self._turn:
            if time.monotonic() < self._resting_until or self._closed.wait(self._due - time.monotonic()):
                return []
            try:
                urls, self._failures = _urls_in(self._fetch(url)), 0
            except Exception as error:  # whatever goes wrong with a provider, the crawl goes on
                urls = []
                self._report(urlsplit(url).netloc.rpartition("@")[2], error)
            self._due = time.monotonic() + self._pause
        return urls

    def close(self) -> None:
        """Answer nothing from now on, so that no thread holds up the end of the run."""
        self._closed.set()

    def _fetch(self, url: str) -> bytes:
        deadline, body = time.monotonic() + TIMEOUT, bytearray()
        parts = urlsplit(url)
        proxy = self._proxies.to(parts.hostname or "", parts.scheme == "https")
        proxies = dict.fromkeys(("http", "https", "all"), proxy.secret_url if proxy else "")
        with requests.get(
            url, headers=self._headers, timeout=TIMEOUT, stream=True, allow_redirects=False, proxies=proxies
        ) as answer:
            if answer.status_code != 200:
                hint = "; is its JSON format turned on?" if answer.status_code == 403 else ""
                raise ValueError(f"it answers {answer.status_code}{hint}")
            while part := answer.raw.read1(65_536, decode_content=True):
                body += part
                if len(body) > LARGEST_ANSWER or time.monotonic() > deadline:
                    raise ValueError("its answer is too large or too slow")
        return bytes(body)

    def _report(self, name: str, error: Exception) -> None:
        self._failures += 1
        cause = error if type(error) is ValueError else type(error).__name__  # the URL may hold a key
        if self._failures == 1:
            self._say(f"The provider at {name} failed, and the crawl goes on without its answer: {cause}")
        elif self._failures >= FAILURES_IN_A_ROW:
            self._resting_until = time.monotonic() + REST
            self._say(f"The provider at {name} keeps failing, and is left alone for {REST / 60:.0f} minutes.")


def search_address(base: str, query: str) -> str:
    """SearXNG's JSON API, at an instance's address with or without /search."""
    path, _, options = base.partition("?")
    path = path.rstrip("/").removesuffix("/search")
    return f"{path}/search?{options}{'&' if options else ''}q={quote(query, safe='')}&format=json"


def backlinks_address(template: str, url: str) -> str:
    if "{url}" not in template:
        template += f"{'&' if '?' in template else '?'}url={{url}}"
    return template.replace("{url}", quote(url, safe=""))


def _urls_in(body: bytes) -> list[str]:
    """A list, alone or under "results" or "backlinks", of URLs or of objects with a "url"."""
    try:
        answer = json.loads(body)
    except ValueError:
        raise ValueError("its answer is not JSON") from None
    items = answer.get("results", answer.get("backlinks")) if isinstance(answer, Mapping) else answer
    if not isinstance(items, list):
        raise ValueError("its answer has no list of results")
    # SearXNG answers 200 also when the search engines behind it refuse.
    if not items and isinstance(answer, Mapping) and (engines := answer.get("unresponsive_engines")):
        raise ValueError(f"its search engines do not answer: {printable(str(engines))[:LONGEST_CAUSE]}")
    texts = (item.get("url") if isinstance(item, Mapping) else item for item in items)
    urls = (normalize(text) for text in texts if isinstance(text, str) and text.isprintable())
    return list(dict.fromkeys(filter(None, urls)))[:RESULTS_KEPT]
