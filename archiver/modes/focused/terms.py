"""What all runs and all workers of a focused crawl must agree on: its strategy, topic and word vectors."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from archiver.errors import ArchiverError
from archiver.focus.parts import Strategy
from archiver.focus.strategies import DEFAULT, load_strategy
from archiver.focus.topic import Topic
from archiver.modes.focused.vectors import open_vectors

Terms = Mapping[str, Any]
STORED_TERMS = "focus/terms"


class Arguments(NamedTuple):
    topic_file: Path | None
    keywords: str | None
    strategy: str | None
    drops: bool  # pages that are off the topic
    example_wait: float
    is_on_redis: bool


def topic_digest(arguments: Arguments, topic: Topic) -> str:
    """On Redis without the examples: machines differ in their seed lists, and in the paths of their files."""
    file, examples = arguments.topic_file, [] if arguments.is_on_redis else list(map(str, topic.positive))
    return hashlib.sha256(
        repr((arguments.keywords, file and file.read_bytes(), examples)).encode()
    ).hexdigest()[:16]


def checked_strategy(name: str, is_divided: bool) -> Strategy:
    strategy = load_strategy(name)
    if strategy.needs_graph and is_divided:
        raise ArchiverError(
            f"strategy={name} needs the whole graph in one process, so it cannot be used with "
            "ARCHIVER_PROCESSES or REDIS_URL: use another, such as the default"
        )
    return strategy


def next_terms(
    before: Terms, arguments: Arguments, digest: str, crawl: str, say: Callable[[str], None]
) -> Terms:
    """Those of this run. `before` is empty for a new crawl."""
    has_topic = bool(arguments.topic_file or arguments.keywords)
    strategy = before.get("strategy", arguments.strategy or DEFAULT)
    advice = "continue it that way, or start another with crawl=NAME"
    if arguments.strategy and arguments.strategy != strategy:
        raise ArchiverError(f"the crawl {crawl} was started with strategy={strategy}: {advice}")
    if before.get("has_topic") and not has_topic:
        raise ArchiverError(f"the crawl {crawl} was started with topic= or keywords=: {advice}")
    if before.get("topic", digest) != digest:
        say("The topic differs from the last run's, so the model starts anew.")
    terms = {"strategy": strategy, "topic": digest, "has_topic": has_topic}
    if strategy == DEFAULT and (source := open_vectors(before, say)[0]):
        terms["vectors"] = source._asdict()
    return terms


def refuse_other_topic(running: Terms, digest: str, crawl: str) -> None:
    if running.get("topic", digest) != digest:
        raise ArchiverError(
            f"the workers of the crawl {crawl} have another topic: "
            "join with the same topic= and keywords=, or stop them first"
        )
