"""Links in files of JavaScript and JSON. Guesses are relative to the `document` that loads the file."""

import orjson

from archiver.web.extract.collector import LinkSource
from archiver.web.extract.scripts import literals, modules
from archiver.web.link import IMAGE, RELATED
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of
from archiver.web.urls.suffixes import suffix_of

MAX_MANIFEST_BYTES = 1024 * 1024


def find_in_script(code: bytes, document: str, source: LinkSource) -> None:
    modules.find_links(code, source)
    if source.found.wants_guesses:
        _guess_in_script(code, source, LinkSource(source.found, document))


def find_in_json(data: bytes, document: str, source: LinkSource) -> None:
    if not _search_manifest(data, source):
        for base in dict.fromkeys((document, source.base)):  # only its script knows which
            literals.find_in_json(data, LinkSource(source.found, base))


def _guess_in_script(code: bytes, own: LinkSource, document: LinkSource) -> None:
    is_foreign = domain_of(host_of(own.base)) != domain_of(host_of(document.base))
    for reference in literals.references_in(code):
        suffix = suffix_of(reference)
        if suffix in ("js", "css", "wasm") and reference.startswith("./"):  # a bundle's other parts
            own.guess(reference)
        elif suffix or not is_foreign:  # the paths that another party names are those of its own service
            document.guess(reference)


def _search_manifest(data: bytes, source: LinkSource) -> bool:
    """False if this JSON is no web app manifest. Many are served as plain JSON, so their members tell."""
    if len(data) > MAX_MANIFEST_BYTES or not (b'"icons"' in data or b'"start_url"' in data):
        return False
    try:
        manifest = orjson.loads(data)
    except orjson.JSONDecodeError:
        return False
    shortcuts = _objects(manifest, "shortcuts")
    images = [*_objects(manifest, "icons"), *_objects(manifest, "screenshots")]
    images += [icon for shortcut in shortcuts for icon in _objects(shortcut, "icons")]
    references = [
        *((_text(image, "src"), IMAGE) for image in images),
        (_text(manifest, "start_url"), RELATED),
        *((_text(shortcut, "url"), RELATED) for shortcut in shortcuts),
    ]
    for reference, kind in references:
        source.add(reference, kind)
    return any(reference for reference, _ in references)


def _objects(owner: object, name: str) -> list[object]:
    members = owner.get(name) if isinstance(owner, dict) else None
    return members if isinstance(members, list) else []


def _text(owner: object, name: str) -> str:
    value = owner.get(name) if isinstance(owner, dict) else None
    return value if isinstance(value, str) else ""
