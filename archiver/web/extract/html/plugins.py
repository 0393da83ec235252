"""What applets and Flash films load."""

from urllib.parse import parse_qsl

from archiver.web.extract.collector import LinkSource
from archiver.web.extract.elements import looks_like_url
from archiver.web.extract.scripts import literals
from archiver.web.link import OBJECT
from archiver.web.markup.tree import Element
from archiver.web.urls.suffixes import suffix_of

MAX_PARAMETERS = 200

_URL_PARAMETERS = ("movie", "src", "url", "filename")
_ATTRIBUTES = ("code", "codebase", "archive", "flashvars")


def find_links(node: Element, source: LinkSource) -> None:
    """Of an <applet>, <object> or <embed>, which take the same values as an attribute or as a <param>."""
    values = {name: node.attr(name) or "" for name in _ATTRIBUTES}
    for child in node.children:
        if isinstance(child, Element) and child.tag == "param" and len(values) < MAX_PARAMETERS:
            values[(child.attr("name") or "").lower()] = child.attr("value") or ""
    _add_java(values, source)
    if source.found.wants_guesses:
        film = node.attr("data") or node.attr("src") or values.get("movie", "")
        _guess_variables(values["flashvars"], film, source)
        if suffix_of(film) == "swf":
            _guess_variables(film.partition("?")[2], film, source)


def find_in_parameter(node: Element, source: LinkSource) -> None:
    name, value = (node.attr("name") or "").lower(), node.attr("value") or ""
    if name in _URL_PARAMETERS and looks_like_url(value):
        source.add(value, OBJECT)
    elif name == "flashvars":
        _guess_variables(value, "", source)
    elif name not in (*_ATTRIBUTES, "base"):
        literals.find_in_value(value, source)


def _add_java(values: dict[str, str], source: LinkSource) -> None:
    archives, code = values["archive"].replace(",", " ").split(), values["code"].strip()
    if (archives or code) and values["codebase"]:
        source = source.rebased(values["codebase"].rstrip("/") + "/")
    for archive in archives:
        source.add(archive, OBJECT)
    if code and not archives:
        source.add(code.removesuffix(".class").replace(".", "/") + ".class", OBJECT)


def _guess_variables(query: str, film: str, source: LinkSource) -> None:
    for _, value in source.found.metered(parse_qsl(query)):
        literals.find_in_value(value, source)
        if film and suffix_of(value) in ("flv", "f4v", "mp4"):  # Flash looks for a video beside the player
            literals.find_in_value(value, source.rebased(film))
