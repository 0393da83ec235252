"""LibreOffice's help as articles for focus_harvest. A page's category is the program that it describes.

python -m benchmarks.prepare.office_help /usr/share/libreoffice/help/nl dutch.jsonl.xz
"""

import argparse
import json
import lzma
from pathlib import Path

from lxml import html

from benchmarks.prepare.wikispeedia import TEXT_CHARACTERS


def articles(folder):
    files = sorted(folder.glob("text/*/**/*.html"))
    # Numbers, since a path would give the category away.
    names = {str(file.relative_to(folder.parent)): str(number) for number, file in enumerate(files)}
    for file, name in zip(files, names.values(), strict=True):
        page = html.parse(file).getroot()
        body = page.get_element_by_id("DisplayArea")
        targets = (href.partition("#")[0] for href in body.xpath(".//a/@href"))
        yield {
            "name": name,
            "title": " ".join(page.findtext(".//title").split()),
            "categories": [file.relative_to(folder).parts[1]],
            "links": [names[target] for target in targets if names.get(target, name) != name],
            "text": " ".join(body.text_content().split())[:TEXT_CHARACTERS],
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("folder", "out"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    lines = [json.dumps(one, ensure_ascii=False) + "\n" for one in articles(options.folder)]
    options.out.write_bytes(lzma.compress("".join(lines).encode()))
    print(f"{len(lines):,} articles")


if __name__ == "__main__":
    main()
