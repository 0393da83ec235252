"""Joins the Wikispeedia files into one JSON object for each article, as focus_harvest reads them.

    python -m benchmarks.prepare.wikispeedia GRAPH_FOLDER TEXT_FOLDER articles.jsonl.xz

GRAPH_FOLDER has articles.tsv, categories.tsv and links.tsv. TEXT_FOLDER is plaintext_articles.
"""

import argparse
import json
import lzma
import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

TEXT_CHARACTERS = 6000
# The banner names the article's categories, which the crawler must find out for itself.
BANNER = re.compile(r"\A.*?Schools Wikipedia Selection\.\s+Related subjects:.*?\n\n", re.S)
FOOTER = re.compile(r'Retrieved from\s+".*', re.S)


def rows(path):
    lines = path.read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]


def by_article(path):
    values = defaultdict(list)
    for name, value in rows(path):
        values[name].append(value)
    return values


def articles(graph, texts):
    categories, links = by_article(graph / "categories.tsv"), by_article(graph / "links.tsv")
    for [name] in rows(graph / "articles.tsv"):
        text = FOOTER.sub("", BANNER.sub("", (texts / f"{name}.txt").read_text("utf-8")))
        yield {
            "name": name,
            "title": unquote(name).replace("_", " "),
            "categories": [category.removeprefix("subject.") for category in categories[name]],
            "links": links[name],
            "text": " ".join(text.split())[:TEXT_CHARACTERS],
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("graph", "texts", "out"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    lines = [json.dumps(one, ensure_ascii=False) + "\n" for one in articles(options.graph, options.texts)]
    options.out.write_bytes(lzma.compress("".join(lines).encode()))
    print(f"{len(lines):,} articles")


if __name__ == "__main__":
    main()
