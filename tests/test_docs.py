"""The manual's links lead somewhere, and its commands use only what exists."""

import re
import shlex
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name

import pytest
from scrapy.settings import Settings, default_settings
from scrapy.spiderloader import SpiderLoader
from typer.main import get_command

from archiver import settings
from archiver.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"(?:^|/bin/)(?:archiver|scrapy(?= crawl)) (.*)", re.M)
PROJECT_FILE = re.compile(r"[` ]((?:archiver|benchmarks|deploy|tests)/[\w/]+(?:\.\w+)?)[`\s]")
ARCHIVER = get_command(app)
SPIDERS = SpiderLoader(Settings({"SPIDER_MODULES": settings.SPIDER_MODULES}))
ENVIRONMENT = {"ARCHIVER_SETTINGS", "ARCHIVER_SMTP", "ARCHIVER_MAIL_FROM", "ARCHIVER_VECTORS_DIR"}
SETTINGS = {*dir(settings), *dir(default_settings), *ENVIRONMENT}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page.resolve(), anchor


def commands(page):
    for language, block in FENCED.findall(page.read_text("utf-8")):
        if language in ("", "sh"):
            yield from COMMAND.findall(block.replace("\\\n", " "))


def unknown_in(line):
    """What a command line names that does not exist."""
    words, command = shlex.split(line, comments=True), ARCHIVER
    while hasattr(command, "commands") and not words[0].startswith("-"):
        if (name := words.pop(0)) not in command.commands:
            return [name]
        command = command.commands[name]
    pairs = [(flag, word.partition("=")[0]) for flag, word in pairwise(words)]
    unknown = [name for flag, name in pairs if flag == "-s" and name not in SETTINGS]
    if command.name != "crawl":
        options = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
    elif words[0] in SPIDERS.list():
        options, spider = {"-a", "-s"}, SPIDERS.load(words[0])
        unknown += [name for flag, name in pairs if flag == "-a" and not hasattr(spider, name)]
    else:
        return [words[0]]
    return unknown + [word for word in words if word[0] == "-" and word.partition("=")[0] not in options]


@each_page
def test_links_and_their_anchors_resolve(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), f"{path.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    reached = [PAGES[0].resolve()]
    for page in reached:
        reached += {path for path, _ in links(page) if path.suffix == ".md"} - set(reached)
    assert {page.resolve() for page in PAGES} <= set(reached)


@each_page
def test_commands_name_only_what_exists(page):
    assert {line: unknown for line in commands(page) if (unknown := unknown_in(line))} == {}


def test_every_command_has_an_example():
    shown = {line.split()[0] for page in PAGES for line in commands(page)}
    assert shown >= set(ARCHIVER.commands)


@each_page
def test_settings_in_the_text_exist(page):
    assert set(re.findall(r"\bARCHIVER_[A-Z_]+", page.read_text("utf-8"))) <= SETTINGS


@each_page
def test_the_projects_files_in_the_text_exist(page):
    named = PROJECT_FILE.findall(page.read_text("utf-8"))
    assert [path for path in named if not (ROOT / path).exists()] == []


@pytest.mark.parametrize(
    ("line", "unknown"),
    [
        ("graph draw edges.csv", ["draw"]),
        ("graph rank edges.csv --by=hits --best 5  # --remark", ["--best"]),
        ("crawl deep -a seeds=a.txt", ["deep"]),
        ("crawl seeds_deep -a seeds=a.txt -a tlds=nl -s DELAY=1 -s DEPTH_LIMIT=1", ["DELAY", "tlds"]),
    ],
)
def test_a_wrong_command_is_noticed(line, unknown):
    assert unknown_in(line) == unknown


@each_page
def test_python_names_can_be_imported(page):
    text = page.read_text("utf-8")
    for module, names in re.findall(r"^from (archiver\S*) import (.*)", text, re.M):
        assert all(hasattr(import_module(module), name) for name in names.split(", ")), module
    for name in re.findall(r"`(archiver\.\w+\.[\w.]+)", text):
        resolve_name(name)


@each_page
def test_python_names_are_promised_by_the_api_page(page):
    """So the manual shows no internal name, which would then have to stay."""
    api, text = (ROOT / "docs/api.md").read_text("utf-8"), page.read_text("utf-8")
    for module, names in re.findall(r"from (archiver\S*) import ([\w, ]+)", text):
        for name in names.split(", "):
            assert f"`{module}.{name}`" in api or re.search(rf"`{name}`.* in `{module}`", api), name
    assert [name for name in re.findall(r"`(archiver\.\w+\.[\w.]+)", text) if f"`{name}" not in api] == []
