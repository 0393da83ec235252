"""Links in a web app manifest."""

import orjson

from archiver.web.extract.collector import LinkSource
from archiver.web.link import IMAGE, RELATED

MAX_MANIFEST_BYTES = 1024 * 1024


def find_links(data: bytes, source: LinkSource) -> bool:
    """False if this JSON is no manifest. Many are served as plain JSON, so their members tell."""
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
