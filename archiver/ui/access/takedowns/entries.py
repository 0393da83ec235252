"""From an address and a choice to an entry of a takedown list."""

from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from archiver.collection.takedowns import EXACT, cell_entries
from archiver.seeds.address import address_as_written
from archiver.seeds.pasted import replayed


class Extent(TextChoices):
    PAGE = "page", _("Only this page or file")
    FOLDER = "folder", _("The folder that it is in, with everything below")
    SITE = "site", _("The whole site")
    DOMAIN = "domain", _("The whole site, with its subdomains")


def entry_for(address: str, extent: str) -> str:
    """Raises ValueError. The address may be that of an archived copy, as a complaint often names."""
    if address.startswith(f"{settings.ORIGIN}/"):
        address = parse_qs(urlsplit(address).query).get("url", [address])[0]
    if extent == Extent.PAGE:  # the list itself takes it both for a copy's address and for a page's own
        return page_entry(address_as_written(address)[0])
    parts = urlsplit(address_as_written(replayed(address) or address)[0].replace("*", "%2A"))
    if extent == Extent.DOMAIN:
        return _checked(parts.hostname or "")
    folder = parts.path.rpartition("/")[0] if extent == Extent.FOLDER else ""
    return _checked(f"{parts.scheme}://{parts.netloc}{folder}/")


def page_entry(url: str) -> str:
    """In a list, * and a last $ or / have a meaning."""
    url = url.replace("*", "%2A")
    url = url.removesuffix("$") + "%24" * url.endswith("$")
    return _checked(url + "$" * (url.endswith("/") and "?" not in url))


def _checked(text: str) -> str:
    if text not in cell_entries(text):
        raise ValueError("it is not an address")
    return text


def extent_of(keys: list[str]) -> object:
    """In a word."""
    if all(key.endswith((EXACT, "?")) for key in keys):
        return _("Page")
    if any(key.endswith(")") for key in keys):
        return _("Site with subdomains") if any(key.endswith(",") for key in keys) else _("Site")
    return _("Folder")
