"""The header fields of a request: those of a browser, and the operator's own."""

from collections.abc import Mapping

from archiver.frontier import keys
from archiver.frontier.entry import EMBED, PAGE, ROBOTS, Entry
from archiver.seeds import Seed
from archiver.web.http.credentials import is_secret
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

Fields = list[tuple[str, str]]

ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
ACCEPT_IMAGE = "image/*,*/*;q=0.8"  # naming WebP or AVIF would get a conversion in place of the original
_ACCEPT_BY_SUFFIX = {
    **dict.fromkeys(("html", "htm"), ACCEPT_PAGE),
    **dict.fromkeys(("avif", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp"), ACCEPT_IMAGE),
    "css": "text/css,*/*;q=0.1",
}


class RequestHeaders:
    def __init__(self, configured: Mapping[str, str], seeds: Mapping[str, Seed]) -> None:
        self._public = {name: value for name, value in configured.items() if not is_secret(name)}
        self._secret = {name: value for name, value in configured.items() if is_secret(name)}
        self._seeds = seeds

    def of(self, entry: Entry, url: str, own: Mapping[str, str]) -> tuple[Fields, Fields | None]:
        """The fields to send, and those for a server that cannot prove who it is, if they differ.

        `own` has the fields of this request alone, among them the site's cookies.
        """
        headers = dict(self._public)
        if cookies := entry.get(keys.SCRIPTED, {}).get("cookies"):
            own = {**own, "Cookie": _join_cookies(cookies, own.get("Cookie", ""))}
        headers.setdefault("Accept", _accept(entry))
        referer = entry.get(keys.REFERER, entry.via)
        if referer and entry.role != ROBOTS and not _is_downgrade(referer, url):
            headers["Referer"] = referer.partition("#")[0]
        public = list((headers | dict(own)).items())
        if not (self._secret and self._is_at_seed(url, entry.seed)):
            return public, None
        headers |= self._secret | dict(own)
        if "Cookie" in self._secret and "Cookie" in own:
            headers["Cookie"] = _join_cookies(self._secret["Cookie"], own["Cookie"])
        return list(headers.items()), public if entry.seed.startswith("https:") else None

    def _is_at_seed(self, url: str, seed_url: str) -> bool:
        """Whether `url` is on the seed's host or below it, and no less secure than the seed."""
        if not seed_url:
            return False
        host, site, seed = host_of(url), host_of(seed_url), self._seeds.get(seed_url)
        if domain_of(host) != domain_of(site) or (_is_downgrade(seed_url, url) and not (seed and seed.bare)):
            return False
        return f".{host}".endswith("." + site.removeprefix("www.")) or bool(seed and seed.scope == "domain")


def _accept(entry: Entry) -> str:
    """Image hosts answer a request for HTML with a page around the image, so only pages ask for it."""
    if entry.role == PAGE or entry.get(keys.FRAME):
        return ACCEPT_PAGE
    if entry.get(keys.STYLESHEET):
        return _ACCEPT_BY_SUFFIX["css"]
    suffix = entry.url.partition("?")[0].rpartition(".")[2].lower() if entry.role == EMBED else ""
    return _ACCEPT_BY_SUFFIX.get(suffix, "*/*")


def _is_downgrade(source: str, target: str) -> bool:
    return source.startswith("https:") and target.startswith("http:")


def _join_cookies(first: str, second: str) -> str:
    """Of two cookies with one name, that in `first` is sent."""
    pairs = [pair.strip() for pair in first.split(";") if pair.strip()]
    names = {pair.partition("=")[0] for pair in pairs}
    return "; ".join(
        pairs + [pair for pair in second.split("; ") if pair and pair.partition("=")[0] not in names]
    )
