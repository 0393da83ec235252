"""From the focused spider's arguments to its crawl."""

from functools import partial
from typing import Any

from archiver.errors import ArchiverError
from archiver.focus.judges import good_examples
from archiver.focus.topic import Topic
from archiver.focus.topic_file import read_keywords, read_topic
from archiver.inputs.units import parse_duration
from archiver.modes.focused.mode import FocusedMode
from archiver.modes.focused.rules import OpenScope
from archiver.modes.focused.terms import Arguments, checked_strategy
from archiver.runtime.setup.options import parse_argument, parse_setting
from archiver.runtime.setup.plan import CrawlPlan
from archiver.runtime.setup.stores import redis_settings
from archiver.runtime.setup.values import parse_path


def read_arguments(spider: Any) -> Arguments:
    settings = spider.settings
    if spider.off_topic not in ("keep", "drop"):
        raise ArchiverError(f"argument off_topic: {spider.off_topic!r} is neither keep nor drop")
    if spider.order:
        raise ArchiverError("focused takes no order=: its strategy= decides the order")
    if spider.keywords is not None:  # a topic file may name other languages, with other stop words
        read_keywords(Topic(languages=()) if spider.topic else Topic(), spider.keywords)
    is_on_redis = bool(redis_settings(settings))
    if spider.strategy and "." not in spider.strategy:  # a user's own may exist only where the crawl runs
        checked_strategy(spider.strategy, is_on_redis or str(settings["ARCHIVER_PROCESSES"]).strip() != "1")
    return Arguments(
        topic_file=parse_argument(spider, "topic", parse_path),
        keywords=spider.keywords,
        strategy=spider.strategy,
        drops=spider.off_topic == "drop",
        example_wait=parse_setting(settings, "ARCHIVER_EXAMPLE_WAIT", parse_duration),
        is_on_redis=is_on_redis,
    )


def make_plan(spider: Any) -> CrawlPlan:
    arguments = read_arguments(spider)
    file = arguments.topic_file
    topic = read_topic(file, arguments.keywords)
    has_urls = any(isinstance(example, str) for example in good_examples(topic))
    return CrawlPlan(
        mode=partial(FocusedMode, arguments, topic),
        scope=OpenScope,
        order="focus",
        terms=(f"off_topic={spider.off_topic}",),
        job={"topic": str(file.resolve()) if file else "", "keywords": arguments.keywords or ""},
        needs_seeds=bool(spider.seeds) or not (has_urls or topic.search or topic.search_url or topic.earlier),
        reads_text=True,
    )
