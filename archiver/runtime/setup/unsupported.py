"""What Scrapy offers and this project does not. It is refused if ignoring it would leak, and else named."""

from collections.abc import Iterator

from scrapy.settings import BaseSettings, default_settings

from archiver.errors import ArchiverError

_DEFAULT_ADDRESS = "archiver connects from the machine's default address"
_ONE_PROXY = "a proxy and its login are set for the whole crawl, in ARCHIVER_PROXY"
REFUSED_META = {"proxy": _ONE_PROXY, "bindaddress": _DEFAULT_ADDRESS}
IGNORED_META = (
    *("dont_obey_robotstxt", "dont_retry", "max_retry_times", "download_slot"),
    *("download_maxsize", "download_timeout", "referrer_policy", "http_user"),
)

_TLS = "archiver takes any certificate and TLS version that gets it the page"
_REFUSED = {
    "DOWNLOAD_BIND_ADDRESS": _DEFAULT_ADDRESS,
    "DOWNLOAD_VERIFY_CERTIFICATES": _TLS,
    "DOWNLOAD_TLS_MIN_VERSION": _TLS,
}
_PAUSES = "a host gets one request at a time, paced by DOWNLOAD_DELAY and ARCHIVER_DELAY_FACTOR"
# How the names start, and what holds instead.
_IGNORED = {
    ("AUTOTHROTTLE_", "CONCURRENT_REQUESTS_PER_", "DOWNLOAD_SLOTS", "DOWNLOAD_DELAY_JITTER"): _PAUSES,
    ("RETRY_",): "a URL gets five retries, paced by ARCHIVER_RETRY_DELAY",
    ("REDIRECT_MAX_", "REDIRECT_PRIORITY_", "METAREFRESH_"): "archiver follows redirects by its own rules",
    ("HTTPAUTH_",): "set Authorization in DEFAULT_REQUEST_HEADERS, or on the request",
    ("HTTPCACHE_",): "an archive needs the server's own answer",
    ("HTTPPROXY_AUTH_",): _ONE_PROXY,
    ("COMPRESSION_",): "set Accept-Encoding in DEFAULT_REQUEST_HEADERS",
    ("REFERER_", "REFERRER_"): "the Referer is the page that had the link",
    ("ROBOTSTXT_PARSER", "ROBOTSTXT_USER_AGENT"): "archiver reads robots.txt itself",
    ("SCHEDULER_", "DEPTH_PRIORITY", "DUPEFILTER_DEBUG", "URLLENGTH_"): "the frontier keeps the queues",
    ("DNS_", "DNSCACHE_", "TWISTED_DNS_"): "archiver has its own resolver",
    ("DOWNLOADER_CLIENT", "DOWNLOAD_TLS_"): _TLS,
    ("DOWNLOAD_FAIL_ON_DATALOSS",): "a response that is cut short is kept, and marked",
    ("FILES_STORE", "IMAGES_STORE"): "media pipelines would bypass the pauses, so yield requests instead",
    (
        "MEMUSAGE_",
        "MEMDEBUG_",
        "PERIODIC_LOG_",
        "STATSMAILER_",
        "COOKIES_DEBUG",
    ): "that part of Scrapy is off",
}


def refuse_unsupported(settings: BaseSettings) -> None:
    for name, why in _REFUSED.items():
        if settings.get(name) not in (None, "", False, "False", "false", "0"):
            raise ArchiverError(f"setting {name} is not supported: {why}")


def without_effect(settings: BaseSettings) -> Iterator[str]:
    """A sentence for each thing that the user asked for and will not get."""
    changed = [
        name
        for name in map(str, settings)
        if settings.getpriority(name) and str(settings[name]) != str(vars(default_settings).get(name))
    ]
    for starts, instead in _IGNORED.items():
        if names := [name for name in changed if name.startswith(starts)]:
            yield f"Ignoring {', '.join(names)}: {instead}."
    if settings.get("JOBDIR"):
        yield "JOBDIR keeps only spider.state: the queues are in the collection, where a crawl resumes."
    if not str(settings["DUPEFILTER_CLASS"]).startswith("scrapy.dupefilters."):
        yield "Ignoring DUPEFILTER_CLASS: the frontier tells which requests are duplicates."
