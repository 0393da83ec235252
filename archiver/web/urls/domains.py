"""Pay-level domains, by the copy of the Public Suffix List that ships with tldextract."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract

CACHED_HOSTS = 65_536
RENDER_MARK = "#"  # before a host's name, which cannot have it: the frontier's queue of its renders


@lru_cache(maxsize=CACHED_HOSTS)
def domain_of(host: str) -> str:
    """The name that someone registered: "kb.nl" for "www.kb.nl", "jan.github.io" for itself.

    An address, a public suffix and a name under an unknown suffix are their own domain.
    """
    host = host.removeprefix(RENDER_MARK)
    name = host.rstrip(".") or host
    if name.count(".") == 1:  # its own domain, whatever the list says
        return name
    return _suffix_list()(name).top_domain_under_public_suffix or name


def is_public_suffix(host: str) -> bool:
    """Whether unrelated parties hold names directly under `host`, as under any top-level name."""
    name = host.rstrip(".")
    return "." not in name or _suffix_list()(name).suffix == name


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
