"""Anchor text has the words that a reader sees."""

import pytest

from archiver.web.extract import extract_links
from archiver.web.http.head import Head

TEXTS = {
    "Anne<br>Frank": "Anne Frank",
    "<span>Anne<BR clear=all />Frank</span>": "Anne Frank",
    "<h3>Anne</h3><p>Frank</p>Huis": "Anne Frank Huis",
    'Anne<div style="background:url(/a.png)">Frank</div>Huis': "Anne Frank Huis",
    "<ul><li>Anne<li>Frank</ul>": "Anne Frank",
    "<b>A</b>nne Fr<wbr>ank": "Anne Frank",
    '<div><img src=/a.png alt="Anne Frank"></div>': "Anne Frank",
}


@pytest.mark.parametrize("tags", [0, 21_000], ids=["parsed", "flattened"])
def test_breaks_and_blocks_part_words(tags):
    page = "<i></i>" * tags + "".join(f"<a href=/{n}>{markup}</a>" for n, markup in enumerate(TEXTS))
    links = extract_links("http://a.nl/", Head(200, {"content-type": ["text/html"]}), page.encode()).links
    assert [link.text for link in links if link.kind == "a"] == list(TEXTS.values())
