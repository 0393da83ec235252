"""The triples of a text in Turtle, N-Triples, RDF/XML or JSON-LD. Nothing that it refers to is fetched."""

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.parsers import expat

from rdflib import Graph

from archiver.errors import ArchiverError

BASE = "file:///ontology"  # for relative IRIs
MAX_REASON_CHARS = 200

_XML = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s)")
_XML_DECLARATION = re.compile(r"\A(\s*)<\?xml\s[^>\n]*\?>")
_JSON = re.compile(r"\s*(?:\[\s*)?\{")


def parse_rdf(text: str) -> Graph:
    """The content tells the format: .owl and .rdf are used for all of them."""
    graph = Graph()
    if _XML.match(text):
        _parse_xml(_XML_DECLARATION.sub(r"\1", text), graph)  # the text is decoded already
    elif _JSON.match(text):
        _parse_json(text, graph)
    else:
        _parse_turtle(text, graph)  # of which N-Triples is a subset
    return graph


def _parse_turtle(text: str, graph: Graph) -> None:
    text = re.sub(r"\r\n?", "\n", text).rstrip() + "\n"
    try:
        graph.parse(data=text, format="turtle", publicID=BASE)
    except SyntaxError as error:
        *_, offset, reason = error.args  # its own count of lines runs ahead whenever it backtracks
        raise _malformed("Turtle", text.count("\n", 0, offset if offset >= 0 else -1) + 1, reason) from None
    except Exception:  # rdflib raises all kinds for bad input
        raise _malformed("Turtle", None, "a statement is unfinished or malformed") from None


def _parse_xml(text: str, graph: Graph) -> None:
    def check_entity(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise ArchiverError(
                f"line {checker.CurrentLineNumber}: the entity {name} is in another file, which is never read"
            )

    def check_root(name: str, _attributes: object) -> None:
        checker.StartElementHandler = None
        if name in ("html", "Ontology"):
            kind = "a web page" if name == "html" else "OWL/XML"
            raise ArchiverError(f"it is {kind}: save the ontology as RDF/XML or Turtle")

    # This first pass is in C, where expat also soon stops entities that multiply without end.
    checker = expat.ParserCreate()
    checker.EntityDeclHandler, checker.StartElementHandler = check_entity, check_root
    try:
        checker.Parse(text, True)
    except expat.ExpatError as error:
        raise _malformed("RDF/XML", error.lineno, expat.ErrorString(error.code)) from None
    try:
        graph.parse(data=text, format="xml", publicID=BASE)
    except Exception as error:
        place = re.search(r":(\d+):\d+: (.*)", str(error))
        raise _malformed("RDF/XML", *(place.groups() if place else (None, error))) from None


def _parse_json(text: str, graph: Graph) -> None:
    try:
        json.loads(text, object_hook=_self_contained)
        graph.parse(data=text, format="json-ld", publicID=BASE)
        for named in list(graph.store.contexts()):  # named graphs count too
            graph += list(named)
    except ArchiverError:
        raise
    except json.JSONDecodeError as error:
        raise _malformed("JSON-LD", error.lineno, error.msg) from None
    except Exception as error:
        raise _malformed("JSON-LD", None, error) from None


def _self_contained(node: dict[str, Any]) -> dict[str, Any]:
    """Sees every object, as a context may stand at any depth."""
    for address in _strings([node.get("@context"), node.get("@import")]):
        raise ArchiverError(f"its context {address!r} is never fetched: put that context in the file itself")
    return node


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def _malformed(syntax: str, line: object, reason: object) -> ArchiverError:
    place = f" at line {line}" if line else ""
    return ArchiverError(
        f"it is not valid {syntax}{place}: {' '.join(str(reason).split())[:MAX_REASON_CHARS]}"
    )
