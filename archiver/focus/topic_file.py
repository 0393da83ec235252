"""A topic as the curator writes it: keywords on the command line, a TOML file, or both."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError, did_you_mean
from archiver.focus.ontology import Ontology
from archiver.focus.providers import AnchorSearch, Backlinks
from archiver.focus.topic import Pattern, TaxonomyClass, Topic
from archiver.focus.topic_paths import find_crawl, find_examples, find_path, is_url, load_predicate, web_url
from archiver.inputs.toml import read_toml
from archiver.seeds.patterns import regex_options
from archiver.text.languages import language_name

KEYS = (
    "languages", "keywords", "patterns", "positive", "negative", "taxonomy", "ontology", "predicate",
    "earlier", "backlinks", "search",
)  # fmt: skip
CLASS_KEYS = ("examples", "good")
ONTOLOGY_KEYS = ("file", "entities", "measure")
MAX_LABELS_AS_KEYWORDS = 500

_SEPARATOR = re.compile(r"[,;\n]")
_QUOTED_OR_WORD = re.compile(r'["“„][^"“”]*["“”]|\S+')
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def read_topic(path: Path | None, keywords: str | None) -> Topic:
    """With neither, the topic is empty and the seeds are to be its examples."""
    topic = Topic()
    if path is not None:
        if path.exists() and not path.is_file():
            raise ArchiverError(f"the topic {path} must be a file, since a resume reads it again")
        document = read_toml(path)
        with _about(str(path)):
            _check_keys(document, KEYS)
            for key in (key for key in KEYS if key in document):
                with _about(f"key {key}"):
                    _read_key(topic, key, document[key], path.absolute().parent)
    if keywords is not None:
        topic.keywords = list(dict.fromkeys([*topic.keywords, *read_keywords(topic, keywords)]))
    if topic.ontology and not topic.keywords:  # so that the strategies that compare words can run too
        labels = (label for entity in topic.ontology.entities for label in topic.ontology.labels[entity])
        with _about(f"{path}: key ontology"):
            topic.keywords = _keywords(topic, islice(labels, MAX_LABELS_AS_KEYWORDS))
    if path is not None and topic.is_empty and not _adds_to_seeds(document):
        raise ArchiverError(
            f"{path}: the topic is empty: give keywords, patterns, positive examples, a taxonomy, "
            "an ontology or a predicate"
        )
    return topic


def read_keywords(topic: Topic, text: str) -> list[str]:
    """Those of the argument keywords= that count in the topic's languages."""
    with _about("keywords"):
        if not (keywords := _keywords(topic, split_keywords(text))):
            raise ArchiverError("the topic is empty: give some words, or leave keywords= out")
    return keywords


def split_keywords(text: str) -> list[str]:
    """Phrases between commas. Without a comma, each word or "quoted phrase" stands alone."""
    parts = _SEPARATOR.split(text) if _SEPARATOR.search(text) else _QUOTED_OR_WORD.findall(text)
    return [part.strip().strip('"“”„') for part in parts]


def _adds_to_seeds(document: dict[str, Any]) -> bool:
    """Whether the file does not try to describe the topic, and only says what helps a crawl from seeds."""
    aids = ("negative", "earlier", "backlinks", "search", "languages")
    return any(document.values()) and all(key in aids for key in document)


def _read_key(topic: Topic, key: str, value: Any, folder: Path) -> None:
    match key:
        case "languages":
            topic.languages = _languages(value)
        case "keywords":
            topic.keywords = _keywords(topic, split_keywords(value) if type(value) is str else _texts(value))
        case "patterns":
            topic.patterns = [_pattern(text) for text in _texts(value)]
        case "positive":
            topic.positive = find_examples(_texts(value), folder)
        case "negative":
            topic.negative = find_examples(_texts(value), folder)
            if both := set(topic.positive).intersection(topic.negative):
                raise ArchiverError(f"{min(map(str, both))} is also a positive example")
        case "taxonomy":
            topic.taxonomy = _taxonomy(value, folder)
        case "ontology":
            topic.ontology = _ontology(value, folder)
        case "predicate":
            topic.predicate = load_predicate(_text(value), folder)
        case "earlier":
            topic.earlier = find_crawl(_text(value), folder)
        case "backlinks" if is_url(_text(value)):
            if "{url}" not in value:
                raise ArchiverError("put {url} where the provider takes the page's URL")
            web_url(value)
            topic.backlinks_url = _text(value)
        case "backlinks":
            topic.backlinks = Backlinks(find_path(_text(value), folder))
        case "search" if is_url(_text(value)):
            topic.search_url = web_url(value)
        case "search":
            topic.search = AnchorSearch(find_path(_text(value), folder), topic.languages)


def _languages(value: Any) -> tuple[str, ...]:
    codes = tuple(code.lower() for text in _texts(value) for code in text.replace(",", " ").split())
    if not list(map(language_name, codes)):
        raise ArchiverError('name at least one, like ["nl", "en"]')
    return codes


def _keywords(topic: Topic, given: Iterable[str]) -> list[str]:
    phrases = list(dict.fromkeys(" ".join(phrase.split()) for phrase in given if phrase.strip()))
    usable = [phrase for phrase in phrases if topic.analyzer.terms(phrase)]
    if phrases and not usable:
        raise ArchiverError(
            f"the topic is empty: {', '.join(phrases)!r} has only stop words, single letters and punctuation"
        )
    return usable


def _pattern(text: str) -> Pattern:
    import re2

    if _CONTROL.search(text):
        raise ArchiverError(f"{text!r} holds a control character: write \\b between single quotes")
    options = regex_options()
    options.case_sensitive = False
    try:
        pattern: Pattern = re2.compile(text, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")[:200]
        raise ArchiverError(f"{text!r} is not a regular expression that RE2 accepts ({reason})") from None
    if pattern.search(""):
        raise ArchiverError(f"{text!r} matches an empty text, so it says nothing about a page")
    return pattern


def _taxonomy(value: Any, folder: Path) -> dict[str, TaxonomyClass]:
    if not isinstance(value, dict):
        raise ArchiverError('give each class a table, like [taxonomy."science/birds"]')
    classes: dict[str, TaxonomyClass] = {}
    for name, table in _class_tables(value, ""):
        with _about(f"class {name}"):
            if name in classes:
                raise ArchiverError("it is given twice")
            if type(is_good := table.get("good", False)) is not bool:
                raise ArchiverError("good must be true or false, without quotes")
            classes[name] = TaxonomyClass(find_examples(_texts(table.get("examples", [])), folder), is_good)
    for name in classes:
        if not any(one.examples for path, one in classes.items() if f"{path}/".startswith(f"{name}/")):
            raise ArchiverError(f"class {name}: neither it nor a class under it has examples")
    if classes and not any(one.is_good for one in classes.values()):
        raise ArchiverError("mark the classes to collect with good = true")
    return classes


def _class_tables(tables: dict[str, Any], parent: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """[taxonomy.science.birds] and [taxonomy."science/birds"] are the same class."""
    for key, table in tables.items():
        name = "/".join(filter(None, map(str.strip, f"{parent}/{key}".split("/"))))
        if not isinstance(table, dict) or name == parent:
            _refuse_misplaced(key)
            raise ArchiverError(f"{key!r} must be a class: a named table with examples and good")
        own = {key: value for key, value in table.items() if not isinstance(value, dict)}
        with _about(f"class {name}"):
            _check_keys(own, CLASS_KEYS)
        if own or not table:
            yield name, own
        yield from _class_tables({key: table[key] for key in table if key not in own}, name)


def _ontology(value: Any, folder: Path) -> Ontology:
    from archiver.focus.ontology_file import read_ontology

    table = value if isinstance(value, dict) else {"file": value}
    _check_keys(table, ONTOLOGY_KEYS)
    if "file" not in table:
        raise ArchiverError('name its file, like file = "water.ttl"')
    path, entities = find_path(_text(table["file"]), folder), _texts(table.get("entities", []))
    return read_ontology(path, entities, _text(table.get("measure", "relational")).lower())


def _check_keys(table: dict[str, Any], known: tuple[str, ...]) -> None:
    for key in (key for key in table if key not in known):
        _refuse_misplaced(key)
        raise ArchiverError(f"there is no key {key!r}{did_you_mean(key.lower(), known)}")


def _refuse_misplaced(key: str) -> None:
    if key in KEYS:
        raise ArchiverError(f"move {key} to the top of the file, above the first [table]")


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ArchiverError("it must be one text in quotes, and not an empty one")
    return value.strip()


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(one, str) for one in values):
        raise ArchiverError('it must be a list of texts in quotes, like ["one", "two"]')
    return [one for one in values if one.strip()]


@contextmanager
def _about(place: str) -> Iterator[None]:
    try:
        yield
    except ArchiverError as error:
        raise ArchiverError(f"{place}: {error}") from None
    except OSError as error:
        raise ArchiverError(f"{place}: cannot read {error.filename}: {error.strerror}") from None
