"""Links that lead to a file by what the page says of them, though their address does not show it."""

from archiver.web.extract.collector import LinkSource
from archiver.web.markup.tree import Element, ParsedPage
from archiver.web.urls import origin_of, target_of
from archiver.web.urls.suffixes import suffix_of

_FILE_TYPES = ("application/", "image/", "audio/", "video/", "text/csv")
_NO_FILE_TYPES = ("application/xhtml", "application/rss", "application/atom")


def find_downloads(page: ParsedPage, source: LinkSource) -> None:
    """Anchors that are marked for download, or have the type of a file."""
    if not (page.mentions("download") or page.mentions("type=")):
        return
    for anchor in source.found.metered(page.tree.select("a[download], a[type]")):
        mime = (anchor.attr("type") or "").strip().lower()
        is_file = "download" in anchor.attrs or (
            mime.startswith(_FILE_TYPES) and not mime.startswith(_NO_FILE_TYPES)
        )
        if is_file and (url := source.resolve(anchor.attr("href") or "")):
            source.found.files.add(url)


def find_full_size(image: Element, source: LinkSource) -> None:
    """An image service gives each size an address of the same form. A logo's link has another form."""
    reference = image.attr("src") or ""
    if "//" not in reference or suffix_of(reference):
        return
    anchor = image.closest("a[href]")
    if anchor is None:
        return
    small, large = source.resolve(reference), source.resolve(anchor.attr("href") or "")
    if small and large and origin_of(small) == origin_of(large) and not suffix_of(large):
        one, other = (target_of(url).partition("?")[0].split("/") for url in (small, large))
        if len(one) == len(other) and _is_same_image(one, other):
            source.found.files.add(large)


def _is_same_image(one: list[str], other: list[str]) -> bool:
    """The paths are alike but for a size: "s320" and "s1600", or "id=w200" and "id=s0"."""
    pairs = [(a.partition("=")[0], b.partition("=")[0]) for a, b in zip(one, other, strict=True)]
    different = [pair for pair in pairs if pair[0] != pair[1]]
    is_size = all(any(map(str.isdigit, a)) for a, _ in different)
    return bool(other[-1]) and is_size and len(different) <= (len(pairs) > 2)
