"""An ontology from SKOS, RDFS or OWL. Import this only when there is one: rdflib is slow to load."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from urllib.parse import unquote

from rdflib import OWL, RDF, RDFS, SKOS, XSD, BNode, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from archiver.errors import ArchiverError
from archiver.focus.ontology import Ontology, local_name
from archiver.focus.rdf import parse_rdf
from archiver.inputs.files import opened
from archiver.inputs.text import read_document
from archiver.web.markup.charset import decode_xml

MAX_CHARACTERS = 256 << 20

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_LABELS = (
    SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel, RDFS.label,
    _XL.prefLabel / _XL.literalForm, _XL.altLabel / _XL.literalForm, _XL.hiddenLabel / _XL.literalForm,
)  # fmt: skip
_UP = {SKOS.broader, SKOS.broaderTransitive, SKOS.broadMatch, RDFS.subClassOf, RDF.type}
_DOWN = {SKOS.narrower, SKOS.narrowerTransitive, SKOS.narrowMatch}
_SAME = {SKOS.exactMatch, OWL.equivalentClass, OWL.sameAs}
_UNLIKE = {OWL.disjointWith, OWL.differentFrom, OWL.complementOf}
_FILLERS = OWL.someValuesFrom | OWL.allValuesFrom | OWL.hasValue | OWL.onClass
_ENTITY_TYPES = (SKOS.Concept, RDFS.Class, OWL.Class, OWL.NamedIndividual)
_OTHER_TYPES = (
    SKOS.ConceptScheme, SKOS.Collection, _XL.Label, OWL.Ontology, RDF.Property,
    OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty,
)  # fmt: skip
_BUILT_IN = tuple(map(str, (RDF, RDFS, OWL, SKOS, XSD, _XL)))
_OTHER_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf)""", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")


def read_ontology(path: Path, entities: Iterable[str] = (), measure: str = "relational") -> Ontology:
    text = _read_text(path)
    try:
        return parse_ontology(text, entities, measure)
    except ArchiverError as error:
        raise ArchiverError(f"{path}: {error}") from None


def parse_ontology(text: str, entities: Iterable[str] = (), measure: str = "relational") -> Ontology:
    graph = parse_rdf(text.removeprefix("\ufeff"))
    labels = _labels(graph)
    broader, related, same = [], [], []
    for one, relation, other in _relations(graph):
        if isinstance(other, Literal) or str(one) not in labels or str(other) not in labels:
            continue
        pair = str(one), str(other)
        if relation in _UP or relation in _DOWN:
            broader.append(pair if relation in _UP else pair[::-1])
        elif relation in _SAME:
            same += [pair, pair[::-1]]
        elif relation not in _UNLIKE:
            related.append(pair)
    named = {entity: set(names) for entity, names in labels.items()}
    for entity, twin in same:
        named[entity] |= labels[twin]
    ordered = {entity: sorted(named[entity]) for entity in sorted(named)}
    return Ontology(ordered, broader + same, related, entities, measure)


def _read_text(path: Path) -> str:
    with opened(path) as file:
        if not _OTHER_ENCODING.match(file.peek(100)):
            return read_document(file, path, MAX_CHARACTERS)
        if len(data := file.read(MAX_CHARACTERS + 1)) > MAX_CHARACTERS:
            raise ArchiverError(f"{path} has more than {MAX_CHARACTERS:,} characters")
        return decode_xml(data, "").data.decode(errors="replace")


def _labels(graph: Graph) -> dict[str, set[str]]:
    """In every language. An entity without a label is known by the end of its IRI."""
    labels: dict[Node, set[str]] = defaultdict(set)
    for relation in _LABELS:
        for entity, label in graph.subject_objects(relation):
            if isinstance(label, Literal) and label.strip():
                labels[entity].add(" ".join(label.split()))
    declared = {entity for kind in _ENTITY_TYPES for entity in graph.subjects(RDF.type, kind)}
    for relation in (RDFS.subClassOf, SKOS.broader, SKOS.narrower, SKOS.related):
        declared.update(*graph.subject_objects(relation))
    declared.update([one for one, kind in graph.subject_objects(RDF.type) if kind in declared])
    for entity in declared - labels.keys():
        if isinstance(entity, URIRef):
            labels[entity].add(_WORD_BREAK.sub(" ", unquote(local_name(entity))))
    others = {one for kind in _OTHER_TYPES for one in graph.subjects(RDF.type, kind)}
    kept = (one for one in labels if one not in others and not str(one).startswith(_BUILT_IN))
    return {str(entity): labels[entity] for entity in kept}


def _relations(graph: Graph) -> Iterator[tuple[Node, Node, Node]]:
    """The triples, and those that a property's domain and range or an OWL restriction imply."""
    yield from graph
    for relation in graph.subjects(RDFS.domain, unique=True):
        for one, other in product(graph.objects(relation, RDFS.domain), graph.objects(relation, RDFS.range)):
            yield one, relation, other
    for one, restriction in graph.subject_objects(RDFS.subClassOf | OWL.equivalentClass):
        if isinstance(restriction, BNode):
            yield from ((one, SKOS.related, other) for other in graph.objects(restriction, _FILLERS))
