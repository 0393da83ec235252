"""Links in SVG files. SVG inside a page is read with the page."""

from archiver.web.extract import css
from archiver.web.extract.collector import LinkSource, collapse
from archiver.web.extract.elements import SVG_KINDS
from archiver.web.extract.xml.scanner import Scanner
from archiver.web.link import ANCHOR, Link

_TAGS = Scanner(rb"[\w.-]++")


def find_links(data: bytes, source: LinkSource) -> None:
    for tag in _TAGS.scan(data, source.found):
        if tag.name == "style":
            css.find_links(tag.text.encode(), source)
        if b"href" not in tag.raw_attributes and b"url(" not in tag.raw_attributes:
            continue
        attributes = tag.attributes
        prefixed = (value for name, value in attributes.items() if name.endswith(":href"))
        reference = attributes.get("href") or next(prefixed, None)
        if tag.name in SVG_KINDS:
            source.add(reference, SVG_KINDS[tag.name])
        elif tag.name == "a" and reference and (url := source.target(reference)):
            source.found.links.append(Link(url, ANCHOR, collapse(tag.text)))
        for value in attributes.values():  # style, but also fill, filter, mask and their like
            if "url(" in value:
                css.find_links(value.encode(), source)
